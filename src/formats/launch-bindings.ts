// One entry of a launch file's `bindings`: its schema, and the buffer or texture that it describes.
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod';
import { InputError, UnsupportedError } from '../base/errors.js';
import type { BufferResource, Size3, TextureResource } from '../base/launch.js';
import { randomStream } from '../base/random.js';
import { roundUp } from '../numeric/multiples.js';
import { texelFormat } from '../numeric/texel.js';
import type { Variable } from '../wgsl/tree.js';
import { type TextureType, type Type, typeName } from '../wgsl/types.js';
import { accessing } from './file-errors.js';
import { fillSchema, fillValue, runtimeArrayOf, storeTypeOf, ValueWriter } from './launch-values.js';

const LARGEST_BINDING_BYTES = 2 ** 30;

/** A number, or up to three. Those left out are 1. */
export function sizeSchema(extent: z.ZodNumber): z.ZodType<Size3> {
  return z
    .union([extent, z.array(extent).min(1).max(3)], {
      error: 'Give a positive whole number, or a list of up to three.',
    })
    .transform((size): Size3 => {
      const [x, y = 1, z = 1] = [size].flat();
      return [x, y, z];
    });
}

export const bindingSchema = z.strictObject({
  /** Raw little-endian bytes; for a texture, one file for each mip level. */
  file: z.union([z.string(), z.array(z.string()).min(1)]).optional(),
  length: z.int().positive().optional(),
  fill: fillSchema.optional(),
  values: z.unknown().optional(),
  size: sizeSchema(z.int().positive()).optional(),
  format: z.string().optional(),
});
export type BindingEntry = z.output<typeof bindingSchema>;

/** `where` names the entry in errors, and files are looked for from `folder`. */
interface Source {
  entry: BindingEntry;
  variable: Variable;
  where: string;
  folder: string;
}

function refuse({ entry, where }: Source, keys: (keyof BindingEntry)[], reason: string): void {
  const key = keys.find((name) => entry[name] !== undefined);
  if (key) throw new InputError(`${where}: "${key}" ${reason}.`);
}

function withinLimit({ where }: Source, byteLength: number): number {
  if (byteLength <= LARGEST_BINDING_BYTES) return byteLength;
  throw new UnsupportedError(`${where}: ${byteLength} bytes is more than the 1 GiB that one binding may hold.`);
}

function readBytes(source: Source, file: string): Uint8Array {
  const path = resolve(source.folder, file);
  if (/\.np[yz]$/i.test(path)) {
    throw new InputError(`${source.where}: ${file} has a NumPy header. Save raw bytes with array.tofile(…).`);
  }
  return accessing('read', path, () => {
    withinLimit(source, statSync(path).size);
    return new Uint8Array(readFileSync(path));
  });
}

/** The size that `length` or `values` gives. */
function typedByteLength(source: Source, type: Type): number {
  const { entry, where } = source;
  const runtime = runtimeArrayOf(type);
  if (!runtime) {
    refuse(source, ['length'], `does not apply: ${typeName(type)} has a fixed size`);
    return type.size;
  }
  const listed = runtime.member ? (entry.values as Record<string, unknown> | null)?.[runtime.member] : entry.values;
  const length = entry.length ?? (Array.isArray(listed) ? listed.length : 0);
  if (length === 0) throw new InputError(`${where}: give the array's "length", its "values" or a "file".`);
  return runtime.byteOffset + length * runtime.array.stride;
}

function readBuffer(source: Source): BufferResource {
  const { entry, variable, where } = source;
  const type = storeTypeOf(variable.type);
  refuse(source, ['size', 'format'], 'is for textures; a buffer has a "length"');
  let bytes: Uint8Array;
  if (entry.file === undefined) {
    bytes = new Uint8Array(withinLimit(source, roundUp(typedByteLength(source, type), 4)));
  } else {
    refuse(source, ['length', 'fill'], 'cannot go with "file"');
    if (Array.isArray(entry.file)) throw new InputError(`${where}: a buffer is read from one file.`);
    bytes = readBytes(source, entry.file);
    const runtime = runtimeArrayOf(type);
    const least = runtime ? runtime.byteOffset + runtime.array.stride : type.size;
    if (bytes.length < least || (variable.space === 'storage' && bytes.length % 4 !== 0)) {
      const needs = `${typeName(type)} needs at least ${least}, and a multiple of 4`;
      throw new InputError(`${where}: ${entry.file} holds ${bytes.length} bytes, but ${needs}.`);
    }
  }
  const writer = new ValueWriter(bytes, where);
  if (entry.fill) writer.fill(type, entry.fill, randomStream(variable.name, 'fill'));
  if (entry.values !== undefined) writer.values(type, entry.values);
  return { kind: 'buffer', bytes };
}

function defaultFormat({ format, flavor, channel }: TextureType): string {
  if (flavor === 'depth') return 'depth16unorm';
  if (format) return format;
  if (channel.scalar === 'u32') return 'rgba32uint';
  return channel.scalar === 'i32' ? 'rgba32sint' : 'rgba32float';
}

function readTexture(source: Source, type: TextureType): TextureResource {
  const { entry, variable, where } = source;
  refuse(source, ['length', 'values'], 'is for buffers; a texture has a "size", and a "fill" or a "file"');
  if (entry.file) refuse(source, ['fill'], 'cannot go with "file"');
  const format = (entry.format ?? defaultFormat(type)) as GPUTextureFormat;
  const texels = texelFormat(format);
  if (!texels) throw new InputError(`${where}: "${format}" is not a texture format that detcheck can read.`);
  const { size: fullSize, fill } = entry;
  if (!fullSize) throw new InputError(`${where}: give the texture's "size", such as [64, 64].`);

  const levels = [entry.file].flat().map((file, level) => {
    const shrinks = (axis: number): boolean => axis < 2 || type.dimension === '3d';
    const size = fullSize.map((extent, axis) => (shrinks(axis) ? Math.max(1, extent >> level) : extent)) as Size3;
    const byteLength = withinLimit(source, size[0] * size[1] * size[2] * texels.byteLength);
    const bytes = file === undefined ? new Uint8Array(byteLength) : readBytes(source, file);
    if (bytes.length === byteLength) return { size, bytes };
    const needs = `${size.join(' x ')} texels of ${format} take ${byteLength}`;
    throw new InputError(`${where}: ${file} holds ${bytes.length} bytes, but ${needs}.`);
  });
  const random = randomStream(variable.name, 'fill');
  const rgba = [0, 0, 0, 0];
  for (let at = 0; fill && at < levels[0].bytes.length; at += texels.byteLength) {
    for (const channel of rgba.keys()) rgba[channel] = fillValue(fill, texels.kind, at / texels.byteLength, random);
    texels.encode(levels[0].bytes, at, rgba);
  }
  return { kind: 'texture', format, levels };
}

export function readResource(source: Source): BufferResource | TextureResource {
  const { name, type } = source.variable;
  if (type.kind === 'sampler') throw new UnsupportedError(`${name} is a sampler, which a launch cannot hold.`);
  return type.kind === 'texture' ? readTexture(source, type) : readBuffer(source);
}
