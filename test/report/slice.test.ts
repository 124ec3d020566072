import { expect, test } from 'vitest';
import { compareFieldSets } from '../../src/compare/fields.js';
import { sliceOfWidest } from '../../src/compare/slice.js';
import { fieldOf } from '../../src/numeric/elements.js';

const decoded = (text) => [...new Float32Array(Uint8Array.from(Buffer.from(text, 'base64')).buffer)];

/** Slices the numbers 0, 1, 2… against the same with one element changed. */
function sliced(length, layout, index, value) {
  const values = Float32Array.from({ length }, (_, at) => at);
  const [actual, expected] = [[fieldOf('u', values.with(index, value), layout)], [fieldOf('u', values)]];
  const slice = sliceOfWidest(compareFieldSets(actual, expected), actual, expected);
  return slice && { ...slice, values: decoded(slice.values), differences: decoded(slice.differences) };
}

test.each([
  [false, 21, [17, 19, 21, 23]],
  [true, 22, [20, 21, 22, 23]],
])('takes the plane and component of the worst element (planar: %s)', (planar, index, values) => {
  const slice = sliced(24, { shape: [2, 2, 3], components: ['a', 'b'], planar }, index, index + 0.5);
  expect(slice).toMatchObject({ name: 'u.b', at: [2], cells: [2, 2], values, differences: [0, 0, 0.5, 0] });
});

test('folds one dimension into rows, and shows a NaN', () => {
  const { NaN: nan } = Number;
  expect(sliced(6, {}, 5, nan)).toMatchObject({
    folded: true,
    cells: [4, 2],
    values: [0, 1, 2, 3, 4, 5, nan, nan],
    differences: [0, 0, 0, 0, 0, nan, 0, 0],
  });
});

test('a large plane is thinned without losing its one difference', () => {
  const { pixels, differences } = sliced(1000 * 300, { shape: [1000, 300] }, 200_500, 0);
  expect(pixels).toEqual([128, 128]);
  expect(differences.filter(Boolean)).toEqual([-200_500]);
});

test('equal fields and lone numbers have no slice', () => {
  expect([sliced(16, {}, 3, 3), sliced(1, {}, 0, 5)]).toEqual([undefined, undefined]);
});

test('a difference too small for f32 still shows', () => {
  const [actual, expected] = [1e-300, 0].map((first) => [fieldOf('u', Float64Array.of(first, 1, 2, 3))]);
  const { differences } = sliceOfWidest(compareFieldSets(actual, expected), actual, expected);
  expect(decoded(differences).map(Boolean)).toEqual([true, false, false, false]);
});
