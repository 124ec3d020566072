// A plane through a field and its differences from another, small enough to go into a report and be drawn.
import { bytesOf, numbersOf, splitComponents } from '../numeric/elements.js';
import { cellIndices, componentNames, ELEMENT_BYTES, elementCount, type Field } from '../numeric/field.js';
import type { FieldComparison } from './comparison.js';
import { laidOutLike } from './fields.js';

const MOST_PIXELS_A_SIDE = 128;
const LEAST_CELLS = 4;
const LEAST_F32 = 2 ** -149;

/** The plane of a field's first two axes that holds its worst element. */
export interface Slice {
  name: string;
  /** The plane's indices along any further axes. */
  at: number[];
  /** True for a field of one dimension, which is cut into rows. */
  folded: boolean;
  /** Cells along each side. */
  cells: [number, number];
  /** Pixels along each side. One that covers several cells shows the cell that differs most. */
  pixels: [number, number];
  /** The expected values: little-endian f32 in base64, first index fastest. */
  values: string;
  /** Actual minus expected, in the same form. NaN where only one side is NaN. */
  differences: string;
}

/** Of the compared fields that differ, slices the one with most to show. `actual` is what gave the comparisons. */
export function sliceOfWidest(
  comparisons: readonly FieldComparison[],
  actual: readonly Field[],
  expected: readonly Field[],
): Slice | undefined {
  const owners = new Map(actual.flatMap((field) => componentNames(field).map((name) => [name, field])));
  const isGrid = ({ name }: FieldComparison): number => Number((owners.get(name)?.shape?.length ?? 0) > 1);
  const [widest] = comparisons
    .filter(({ worst, count }) => worst && count >= LEAST_CELLS)
    .sort((a, b) => isGrid(b) - isGrid(a) || b.relative.linf - a.relative.linf);
  const owner = owners.get(widest?.name);
  if (!owner || !widest.worst) return undefined;

  const partOf = (fields: readonly Field[]): Field =>
    fields.flatMap(splitComponents).filter(({ name }) => name === widest.name)[0];
  const counterparts = expected
    .filter(({ name }) => name === owner.name || name === widest.name)
    .map((field) => (field.name === owner.name ? laidOutLike(owner, field) : field));
  const { index } = widest.worst;
  const cell = owner.planar ? index % widest.count : Math.floor(index / (owner.components?.length ?? 1));
  return sliceAt(partOf([owner]), partOf(counterparts), cell);
}

function sliceAt(actual: Field, expected: Field, cell: number): Slice {
  const count = elementCount(actual);
  const { shape = [] } = actual;
  const folded = shape.length < 2;
  const width = folded ? 2 ** Math.ceil(Math.log2(count) / 2) : shape[0];
  const height = folded ? Math.ceil(count / width) : shape[1];
  const [columns, rows] = [width, height].map((cells) => Math.min(cells, MOST_PIXELS_A_SIDE));
  const values = new Float32Array(columns * rows).fill(Number.NaN);
  const differences = new Float32Array(columns * rows);
  const planeStart = cell - (cell % (width * height));

  for (let y = 0; y < height; y++) {
    const [got, wanted] = [actual, expected].map((field) => rowOf(field, planeStart + y * width, width));
    const rowStart = Math.floor((y * rows) / height) * columns;
    for (let x = 0; x < got.length; x++) {
      const pixel = rowStart + Math.floor((x * columns) / width);
      const difference = Object.is(got[x], wanted[x]) ? 0 : got[x] - wanted[x];
      if (Number.isNaN(differences[pixel]) || Math.abs(difference) < Math.abs(differences[pixel])) continue;
      values[pixel] = wanted[x];
      // A difference below the range of f32 must not pass for none.
      differences[pixel] = Math.fround(difference) || Math.sign(difference) * LEAST_F32;
    }
  }
  return {
    name: actual.name,
    at: folded ? [] : cellIndices(shape, cell).slice(2),
    folded,
    cells: [width, height],
    pixels: [columns, rows],
    values: Buffer.from(bytesOf(values)).toString('base64'),
    differences: Buffer.from(bytesOf(differences)).toString('base64'),
  };
}

function rowOf({ type, bytes }: Field, firstCell: number, cells: number): Float64Array {
  const size = ELEMENT_BYTES[type];
  return numbersOf({ type, bytes: bytes.subarray(firstCell * size, (firstCell + cells) * size) });
}
