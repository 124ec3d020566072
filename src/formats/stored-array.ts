// An array on disk, in a NumPy file or a raw dump, that is read in order and a stretch at a time.
import { UnsupportedError } from '../base/errors.js';
import { copyStrided } from '../numeric/elements.js';
import { ELEMENT_BYTES, type ElementType, product } from '../numeric/field.js';
import { BinaryFile, MAX_LOADED_BYTES, swapBytes } from './binary-file.js';

/** One number of each item: a record's field, half of a complex number, or the whole item if `name` is empty. */
export interface Column {
  name: string;
  type: ElementType;
  bigEndian: boolean;
  byteOffset: number;
}

export interface ItemType {
  columns: Column[];
  itemBytes: number;
}

export interface ArrayLayout extends ItemType {
  /** As NumPy gives it. */
  shape: number[];
  /** True if the first index runs fastest; otherwise the last does. */
  fortranOrder: boolean;
}

export interface ByteReader {
  /** Fills `target` with the next bytes. */
  read(target: Uint8Array): void | Promise<void>;
  close(): void;
}

export interface StoredArray extends ArrayLayout {
  /** Names the array's file in messages. */
  source: string;
  open(): ByteReader | Promise<ByteReader>;
}

/** `state.density` for a record's field, or just the name of a plain array. */
export function columnName(arrayName: string, { name }: Column): string {
  return name ? `${arrayName}.${name}` : arrayName;
}

export function fileReader(path: string, start: number): ByteReader {
  const file = new BinaryFile(path);
  let position = start;
  return {
    read(target) {
      position += file.readInto(target, position).length;
    },
    close: () => file.close(),
  };
}

export function memoryReader(bytes: Uint8Array): ByteReader {
  let rest = bytes;
  return {
    read(target) {
      target.set(rest.subarray(0, target.length));
      rest = rest.subarray(target.length);
    },
    close() {},
  };
}

/** One column of some items, aligned and little-endian. A plain array's bytes are used, and swapped, in place. */
export function columnBytes(items: Uint8Array, itemBytes: number, column: Column, scratch?: Uint8Array): Uint8Array {
  const size = ELEMENT_BYTES[column.type];
  const count = items.length / itemBytes;
  let bytes = items;
  if (itemBytes !== size) {
    bytes = scratch?.subarray(0, count * size) ?? new Uint8Array(count * size);
    const from = { bytes: items, byteOffset: column.byteOffset, byteStride: itemBytes };
    copyStrided(from, { bytes, byteOffset: 0, byteStride: size }, size, count);
  }
  if (column.bigEndian) swapBytes(bytes, size);
  return bytes;
}

/** All items, with the last index fastest. */
export async function loadItems(array: StoredArray): Promise<Uint8Array> {
  const { shape, itemBytes } = array;
  const byteLength = product(shape) * itemBytes;
  if (byteLength > MAX_LOADED_BYTES) {
    throw new UnsupportedError(
      `${array.source} would have to be loaded whole, and is over the limit of 2 GiB for that.`,
    );
  }
  const stored = new Uint8Array(byteLength);
  const reader = await array.open();
  try {
    await reader.read(stored);
  } finally {
    reader.close();
  }
  return array.fortranOrder ? transposed(stored, shape, itemBytes) : stored;
}

function transposed(stored: Uint8Array, shape: readonly number[], itemBytes: number): Uint8Array {
  const bytes = new Uint8Array(stored.length);
  const last = shape.length - 1;
  let written = 0;
  const copyAxis = (axis: number, byteOffset: number, byteStride: number): void => {
    if (axis === last) {
      copyStrided(
        { bytes: stored, byteOffset, byteStride },
        { bytes, byteOffset: written, byteStride: itemBytes },
        itemBytes,
        shape[last],
      );
      written += shape[last] * itemBytes;
      return;
    }
    for (let index = 0; index < shape[axis]; index++) {
      copyAxis(axis + 1, byteOffset + index * byteStride, byteStride * shape[axis]);
    }
  };
  copyAxis(0, 0, itemBytes);
  return bytes;
}

/** The same array with the last index fastest, which takes loading it unless it is stored so. */
export function inCOrder(array: StoredArray): StoredArray {
  if (!array.fortranOrder) return array;
  return { ...array, fortranOrder: false, open: async () => memoryReader(await loadItems(array)) };
}
