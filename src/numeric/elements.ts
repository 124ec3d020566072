// Moving numbers into and out of a field's bytes.
import { getFloat16, setFloat16 } from '@petamoriken/float16';
import { InputError } from '../base/errors.js';
import {
  cellCount,
  checkLayout,
  componentNames,
  ELEMENT_BYTES,
  type ElementType,
  elementCount,
  elementIndexOf,
  type Field,
  type FieldLayout,
} from './field.js';

/** Halves are viewed as their bits: Node 20 has no `Float16Array`. */
const ARRAYS = {
  f16: Uint16Array,
  f32: Float32Array,
  f64: Float64Array,
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
};

/** By name, because an array from another realm fails `instanceof`. */
const TYPE_OF_ARRAY: Record<string, ElementType | undefined> = {
  ...Object.fromEntries(Object.entries(ARRAYS).map(([type, array]) => [array.name, type as ElementType])),
  Float16Array: 'f16',
  Uint8ClampedArray: 'u8',
};

type Elements = Pick<Field, 'type' | 'bytes'>;

export function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

export function dataViewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function viewOf<Type extends ElementType>(type: Type, bytes: Uint8Array): InstanceType<(typeof ARRAYS)[Type]> {
  const length = Math.floor(bytes.length / ELEMENT_BYTES[type]);
  const view = new ARRAYS[type](bytes.buffer as ArrayBuffer, bytes.byteOffset, length);
  return view as InstanceType<(typeof ARRAYS)[Type]>;
}

/**
 * Wraps values as a field. A typed array keeps its bytes and, unless `layout.type` reads them otherwise, its type.
 * Plain numbers are stored as `layout.type`, by default f64.
 */
export function fieldOf(
  name: string,
  values: ArrayBufferView | number | ArrayLike<number>,
  layout: Partial<FieldLayout> = {},
): Field {
  const { shape, components, planar } = layout;
  const { type, bytes } = ArrayBuffer.isView(values)
    ? {
        type: layout.type ?? TYPE_OF_ARRAY[Object.prototype.toString.call(values).slice(8, -1)] ?? 'u8',
        bytes: bytesOf(values),
      }
    : encode(name, typeof values === 'number' ? [values] : values, layout.type ?? 'f64');
  const size = ELEMENT_BYTES[type];
  if (bytes.length % size !== 0) {
    throw new InputError(`"${name}" holds ${bytes.length} bytes, which is no whole number of ${type} values.`);
  }
  checkLayout(name, layout, bytes.length / size);
  return { name, type, shape, components, planar, bytes: bytes.byteOffset % size === 0 ? bytes : bytes.slice() };
}

function encode(name: string, values: ArrayLike<number>, type: ElementType): Elements {
  if (typeof values?.length !== 'number' || Array.prototype.some.call(values, (value) => typeof value !== 'number')) {
    throw new InputError(`"${name}" must be a number, a flat array of numbers or a typed array.`);
  }
  const bytes = new Uint8Array(values.length * ELEMENT_BYTES[type]);
  if (type === 'f16') {
    const halves = new DataView(bytes.buffer);
    for (let index = 0; index < values.length; index++) setFloat16(halves, 2 * index, values[index], true);
  } else if (type === 'i64' || type === 'u64') {
    viewOf(type, bytes).set(Array.from(values, BigInt));
  } else {
    viewOf(type, bytes).set(values);
  }
  return { type, bytes };
}

let halfValues: Float32Array | undefined;

/** The elements as doubles: f64 data is viewed in place, and the rest is converted, into `scratch` if given. */
export function numbersOf({ type, bytes }: Elements, scratch?: Float64Array): Float64Array {
  if (type === 'f64') return viewOf(type, bytes);
  const count = Math.floor(bytes.length / ELEMENT_BYTES[type]);
  const numbers = scratch?.subarray(0, count) ?? new Float64Array(count);
  if (type === 'f16') {
    halfValues ??= tabulateHalves();
    const bits = viewOf(type, bytes);
    for (let index = 0; index < count; index++) numbers[index] = halfValues[bits[index]];
  } else if (type === 'i64' || type === 'u64') {
    const integers = viewOf(type, bytes);
    for (let index = 0; index < count; index++) numbers[index] = Number(integers[index]);
  } else {
    numbers.set(viewOf(type, bytes));
  }
  return numbers;
}

function tabulateHalves(): Float32Array {
  const bits = new DataView(Uint16Array.from({ length: 2 ** 16 }, (_, index) => index).buffer);
  return Float32Array.from({ length: 2 ** 16 }, (_, index) => getFloat16(bits, 2 * index, true));
}

/** One element, exactly: 64-bit integers come as `bigint`. */
export function elementAt({ type, bytes }: Elements, elementIndex: number): number | bigint {
  if (type !== 'f16') return viewOf(type, bytes)[elementIndex];
  return getFloat16(dataViewOf(bytes), 2 * elementIndex, true);
}

/** Where evenly spaced items lie, in bytes. */
export interface Strided {
  bytes: Uint8Array;
  byteOffset: number;
  byteStride: number;
}

/** Copies `count` items of `itemBytes` each, bit for bit, in the widest words that their alignment allows. */
export function copyStrided(from: Strided, to: Strided, itemBytes: number, count: number): void {
  const alignment = [from, to].reduce(
    (bits, side) => bits | side.bytes.byteOffset | side.byteOffset | side.byteStride,
    itemBytes,
  );
  const word = alignment % 4 === 0 ? 'i32' : 'u8';
  const size = ELEMENT_BYTES[word];
  const [source, target] = [viewOf(word, from.bytes), viewOf(word, to.bytes)];
  const [words, sourceStride, targetStride] = [itemBytes / size, from.byteStride / size, to.byteStride / size];
  for (let item = 0, read = from.byteOffset / size, write = to.byteOffset / size; item < count; item++) {
    for (let part = 0; part < words; part++) target[write + part] = source[read + part];
    read += sourceStride;
    write += targetStride;
  }
}

/** One field per component, named `field.component`. */
export function splitComponents(field: Field): Field[] {
  if (!field.components) return [field];
  const { type, shape, components, planar } = field;
  const size = ELEMENT_BYTES[type];
  checkLayout(field.name, field, elementCount(field));
  const cells = cellCount(field);
  return componentNames(field).map((name, component) => {
    const byteOffset = elementIndexOf(field, component, 0) * size;
    if (planar) return { name, type, shape, bytes: field.bytes.subarray(byteOffset, byteOffset + cells * size) };
    const bytes = new Uint8Array(cells * size);
    const from = { bytes: field.bytes, byteOffset, byteStride: components.length * size };
    copyStrided(from, { bytes, byteOffset: 0, byteStride: size }, size, cells);
    return { name, type, shape, bytes };
  });
}
