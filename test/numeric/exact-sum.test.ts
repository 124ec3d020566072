import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exactSum } from '../../src/numeric/exact-sum.js';
import { DATA_KINDS, expected, hardData } from '../reduce/reference.js';

test.each(['f32', 'f64'])("the host's sum is correctly rounded to %s", (format) => {
  const property = fc.property(fc.constantFrom(...DATA_KINDS), fc.nat(300), fc.nat(), (kind, count, seed) => {
    const values = hardData(kind, count, seed);
    expect([exactSum(values, format)]).toEqual(expected('sum', values, [], format));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('infinities and NaN override the finite terms', () => {
  const sums = [
    [1, Infinity],
    [Infinity, -Infinity],
    [NaN, 1],
  ].map((values) => exactSum(Float32Array.from(values)));
  expect(sums).toEqual([Infinity, NaN, NaN]);
});
