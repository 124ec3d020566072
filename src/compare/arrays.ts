// Compares two arrays on disk, a stretch at a time.
import { CHUNK_BYTES } from '../formats/binary-file.js';
import {
  type ByteReader,
  type Column,
  columnBytes,
  columnName,
  inCOrder,
  type StoredArray,
} from '../formats/stored-array.js';
import { cellIndices, product } from '../numeric/field.js';
import { Comparator, type Locate } from './comparator.js';
import type { FieldComparison } from './comparison.js';
import { type CompareOptions, type Discrepancy, matchNames, withoutIgnored } from './file-comparison.js';
import { toleranceFor } from './tolerances.js';

/** Room for the largest record. */
const BUFFER_BYTES = 4 * CHUNK_BYTES;

/** Reused from array to array, of which a folder can hold thousands. */
export class ArrayBuffers {
  readonly items = [0, 1].map(() => new Uint8Array(BUFFER_BYTES));
  readonly columns = [0, 1].map(() => new Uint8Array(BUFFER_BYTES));
}

export function columnsByName(name: string, { columns }: StoredArray): Map<string, Column> {
  return new Map(columns.map((column) => [columnName(name, column), column]));
}

/** One comparison for each column that both have. Indices in labels are NumPy's. */
export async function compareArrays(
  name: string,
  stored: StoredArray[],
  options: CompareOptions,
  discrepancies: Discrepancy[],
  buffers: ArrayBuffers,
): Promise<FieldComparison[]> {
  const arrays = stored[0].fortranOrder === stored[1].fortranOrder ? stored : stored.map(inCOrder);
  const [a, b] = arrays;
  if (a.shape.join() !== b.shape.join()) {
    discrepancies.push({ kind: 'shape', name, a: a.shape, b: b.shape, allowed: false });
    return [];
  }
  const columns = arrays.map((array) => columnsByName(name, array));
  const names = columns.map((byName) => withoutIgnored(byName.keys(), options));
  const pairs = matchNames('array', names, options, discrepancies).map((label) => {
    const sides = columns.flatMap((byName) => byName.get(label) ?? []);
    return {
      label,
      sides,
      comparator: new Comparator(label, sides[1].type, sides[0].type, toleranceFor(options.tolerances, label)),
    };
  });

  const total = product(a.shape);
  const itemsPerChunk = Math.ceil(CHUNK_BYTES / Math.max(a.itemBytes, b.itemBytes));
  const readers: ByteReader[] = [];
  try {
    for (const array of arrays) readers.push(await array.open());
    for (let start = 0; start < total; start += itemsPerChunk) {
      const items = arrays.map(({ itemBytes }, side) =>
        buffers.items[side].subarray(0, Math.min(itemsPerChunk, total - start) * itemBytes),
      );
      await Promise.all(readers.map(async (reader, side) => reader.read(items[side])));
      for (const { label, sides, comparator } of pairs) {
        const [expected, actual] = sides.map((column, side) =>
          columnBytes(items[side], arrays[side].itemBytes, column, buffers.columns[side]),
        );
        comparator.add(actual, expected, locator(label, a, start));
      }
    }
  } finally {
    for (const reader of readers) reader.close();
  }
  return pairs.map(({ comparator }) => comparator.result());
}

function locator(name: string, { shape, fortranOrder }: StoredArray, start: number): Locate {
  return (offset) => {
    const index = start + offset;
    const cell = fortranOrder ? cellIndices(shape, index) : cellIndices(shape.toReversed(), index).reverse();
    return { index, label: cell.length > 0 ? `${name}[${cell.join(', ')}]` : name, cell };
  };
}
