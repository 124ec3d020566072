// The options that describe a raw dump, which `compare` and `exec` share.
import { type Command, InvalidArgumentError } from 'commander';
import { InputError } from '../base/errors.js';
import type { RawLayout } from '../formats/raw-dump.js';

export type RawDumpFlags = Partial<RawLayout>;

export function addRawDumpOptions(command: Command): Command {
  return command
    .option('--dtype <type>', 'of raw dumps: f32, float64, complex64, or ">f4" for big-endian')
    .option('--shape <extents>', 'of raw dumps: such as 4096,24, last index fastest', parseShape);
}

export function rawLayoutOf({ dtype, shape }: RawDumpFlags): RawLayout | undefined {
  if (shape && dtype === undefined) throw new InputError('--shape needs --dtype.');
  return dtype === undefined ? undefined : { dtype, shape };
}

function parseShape(text: string): number[] {
  const extents = text.replace(/^\(|,?\)$/g, '').split(/[,x]/);
  if (!extents.every((extent) => /^\s*\d+\s*$/.test(extent))) {
    throw new InvalidArgumentError('Give extents such as 64,64,32.');
  }
  return extents.map(Number);
}
