// Turns a launch file's fills and field values into bytes, laid out as WGSL lays out the variable's type.
import { setFloat16 } from '@petamoriken/float16';
import * as z from 'zod';
import { InputError } from '../base/errors.js';
import type { Random } from '../base/random.js';
import { unknownName } from '../base/suggest.js';
import { dataViewOf } from '../numeric/elements.js';
import { FLOAT_FORMATS } from '../numeric/floats.js';
import { type ArrayType, arrayOf, type ScalarKind, scalarSlots, type Type, typeName, U32 } from '../wgsl/types.js';

export const fillSchema = z.union(
  [
    z.number(),
    z.enum(['random', 'index']),
    z.strictObject({ min: z.number(), max: z.number() }).refine(({ min, max }) => min <= max, 'min is above max'),
  ],
  { error: 'A fill is a number, "random", "index" or { "min": …, "max": … }.' },
);
export type Fill = z.output<typeof fillSchema>;

const INTEGER_RANGES: Partial<Record<ScalarKind, [number, number]>> = {
  u32: [0, 2 ** 32 - 1],
  i32: [-(2 ** 31), 2 ** 31 - 1],
};

/** Untyped bytes are filled and given values as an array of words. */
export function storeTypeOf(type: Type): Type {
  return type.kind === 'buffer' ? arrayOf(U32, type.size / 4 || undefined) : type;
}

/** The runtime-sized array that a type is or ends in. */
export function runtimeArrayOf(type: Type): { array: ArrayType; byteOffset: number; member?: string } | undefined {
  const last = type.kind === 'struct' ? type.members.at(-1) : undefined;
  const array = last?.type ?? type;
  if (array.kind !== 'array' || array.count !== undefined) return undefined;
  return { array, byteOffset: last?.offset ?? 0, member: last?.name };
}

/** The value of each scalar of a fill. `index` is that of the array element, or of the texel, that holds it. */
export function fillValue(fill: Fill, kind: ScalarKind, index: number, random: Random): number {
  if (typeof fill === 'number') return fill;
  if (fill === 'index') return index;
  const integer = kind in INTEGER_RANGES;
  const randomRange = integer ? { min: 0, max: 255 } : { min: -1, max: 1 };
  const { min, max } = fill === 'random' ? randomRange : fill;
  if (!integer) return min + random() * (max - min);
  return Math.ceil(min) + Math.floor(random() * (Math.floor(max) - Math.ceil(min) + 1));
}

/** Writes into one binding's bytes. `where` names the binding in errors. */
export class ValueWriter {
  private readonly view: DataView;
  private readonly where: string;

  constructor(bytes: Uint8Array, where: string) {
    this.view = dataViewOf(bytes);
    this.where = where;
  }

  fill(type: Type, fill: Fill, random: Random): void {
    const fillOne = (slots: ReturnType<typeof scalarSlots>, byteOffset: number, index: number): void => {
      for (const { type: scalar, offset } of slots) {
        this.scalar(scalar.scalar, byteOffset + offset, fillValue(fill, scalar.scalar, index, random), '.fill');
      }
    };
    for (const { type: part, offset } of type.kind === 'struct' ? type.members : [{ type, offset: 0 }]) {
      const slots = scalarSlots(part.kind === 'array' ? part.element : part);
      if (part.kind !== 'array') fillOne(slots, offset, 0);
      else {
        const count = this.countOf(part, offset);
        for (let index = 0; index < count; index++) fillOne(slots, offset + index * part.stride, index);
      }
    }
  }

  /** Members and trailing array elements that `value` leaves out keep what they held. */
  values(type: Type, value: unknown, byteOffset = 0, path = '.values'): void {
    const wrong = (wanted: string): InputError =>
      new InputError(`${this.where}${path}: ${typeName(type)} takes ${wanted}.`);
    if (type.kind === 'scalar' || type.kind === 'atomic') {
      if (typeof value !== 'number') throw wrong('a number');
      this.scalar((type.kind === 'scalar' ? type : type.element).scalar, byteOffset, value, path);
    } else if (type.kind === 'struct') {
      const names = type.members.map(({ name }) => name);
      if (typeof value !== 'object' || value === null || Array.isArray(value)) {
        throw wrong(`an object with the keys ${names.join(', ')}`);
      }
      for (const [name, inner] of Object.entries(value)) {
        const member = type.members[names.indexOf(name)];
        if (!member) throw new InputError(`${this.where}${path}: ${unknownName('member', name, names)}`);
        this.values(member.type, inner, byteOffset + member.offset, `${path}.${name}`);
      }
    } else if ('stride' in type) {
      const count = type.kind === 'array' ? this.countOf(type, byteOffset) : type.count;
      if (!Array.isArray(value) || value.length > count || (type.kind !== 'array' && value.length < count)) {
        throw wrong(`a list of ${type.kind === 'array' ? 'at most ' : ''}${count}`);
      }
      for (const [index, inner] of value.entries()) {
        this.values(type.element, inner, byteOffset + index * type.stride, `${path}[${index}]`);
      }
    }
  }

  private countOf(array: ArrayType, byteOffset: number): number {
    return array.count ?? Math.floor((this.view.byteLength - byteOffset) / array.stride);
  }

  private scalar(kind: ScalarKind, byteOffset: number, value: number, path: string): void {
    const range = INTEGER_RANGES[kind];
    const fits = range
      ? Number.isInteger(value) && value >= range[0] && value <= range[1]
      : Number.isFinite(FLOAT_FORMATS[kind === 'f16' ? kind : 'f32'].round(value));
    if (!fits) throw new InputError(`${this.where}${path}: ${kind} cannot hold ${value}.`);
    if (range) this.view.setUint32(byteOffset, value, true);
    else if (kind === 'f16') setFloat16(this.view, byteOffset, value, true);
    else this.view.setFloat32(byteOffset, value, true);
  }
}
