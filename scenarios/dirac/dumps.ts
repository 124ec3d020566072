// Reads a folder of raw memory dumps from openQCD. Each file's name ends in the lattice's four extents.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, readRawDump } from 'detcheck';
import { addToDiagonal, type Fields } from './fields.ts';

export interface Dumps {
  volume: number;
  /** With a `diagonal` other than 0, that multiple of the identity takes the place of `sp-m`. */
  fields(diagonal: number): Fields;
  /** openQCD's own result. */
  result(): Float32Array;
}

export function openDumps(folder: string): Dumps {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) {
    throw new InputError(`${folder} is not a folder. Set dumps to a folder of openQCD dumps.`);
  }
  const suffixes = readdirSync(folder).flatMap((name) => name.match(/^sp-s((?:-\d+){4})$/)?.[1] ?? []);
  if (suffixes.length !== 1) {
    throw new InputError(`${folder} must hold one file named like sp-s-8-8-8-8, but it holds ${suffixes.length}.`);
  }
  const [suffix] = suffixes;
  const extents = suffix.slice(1).split('-').map(Number);
  if (extents.some((extent) => extent === 0 || extent % 2 !== 0)) {
    throw new InputError(`${join(folder, `sp-s${suffix}`)}: each extent of the lattice must be even and above 0.`);
  }
  const volume = extents.reduce((product, extent) => product * extent);
  const pathOf = (name: string): string => join(folder, name + suffix);
  const floats = (name: string, count: number): Float32Array => readRawDump(pathOf(name), 'f32', count);

  /** Each direction must pair every odd site with an even site of its own. */
  function neighbours(name: string): Int32Array {
    const table = readRawDump(pathOf(name), 'i32', 2 * volume);
    const taken = new Uint8Array(table.length);
    for (const [entry, site] of table.entries()) {
      if (site < 0 || site >= volume / 2 || taken[4 * site + (entry % 4)]++) {
        throw new InputError(
          `${pathOf(name)}: entry ${entry} is ${site}, which is no even site or is used twice. Dump a one-process run.`,
        );
      }
    }
    return table;
  }

  return {
    volume,
    fields: (diagonal) => ({
      spinors: floats('sp-s', 24 * volume),
      links: floats('sp-u', 72 * volume),
      clover: diagonal ? addToDiagonal(new Float32Array(72 * volume), diagonal) : floats('sp-m', 72 * volume),
      piup: neighbours('piup'),
      pidn: neighbours('pidn'),
      twistedMass: floats('mu', 1)[0],
    }),
    result: () => floats('sp-r', 24 * volume),
  };
}
