import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compareFieldSets, compareFields } from '../../src/compare/fields.js';
import { fieldOf } from '../../src/numeric/elements.js';
import { ulpDistance } from '../../src/numeric/floats.js';
import { comparisonTable, describeComparison } from '../../src/report/comparison.js';

const compare = (actual, expected, tolerance) =>
  compareFields(fieldOf('x', actual), fieldOf('x', expected), tolerance)[0];
const wave = Float32Array.from({ length: 5000 }, (_, index) => 2 + Math.sin(index));

test('norms, counts and zones', () => {
  const result = compare([1, 5, 3, 0], [1, 2, 3, 4], { absolute: 3 });
  expect(result).toMatchObject({ passed: false, differing: 2, mismatches: 1, absolute: { l1: 7, l2: 5, linf: 4 } });
  expect(result.relative).toEqual({ l1: 0.7, l2: 5 / Math.sqrt(30), linf: 1 });
  expect(result.first).toEqual({ index: 3, label: 'x[3]', actual: '0', expected: '4' });
});

test('agrees with a plain loop over the elements, across blocks and types', () => {
  const special = fc.constantFrom(0, -0, NaN, Infinity, -Infinity, 1e-42, -1e-44);
  const edit = fc.tuple(fc.nat(4999), fc.oneof(special, fc.float(), fc.double({ min: 1, max: 3 })));
  const bound = (max) => fc.double({ min: 0, max, noNaN: true });
  const tolerances = fc.record(
    { absolute: bound(1), relative: bound(0.5), ulps: fc.nat(1e7), allowNaN: fc.boolean() },
    { requiredKeys: [] },
  );
  const edits = fc.array(edit, { maxLength: 8 });
  const property = fc.property(
    edits,
    edits,
    edits,
    fc.boolean(),
    tolerances,
    (ofActual, ofExpected, ofBoth, wide, tolerance) => {
      const [actual, expected] = [wave.slice(), (wide ? Float64Array : Float32Array).from(wave)];
      for (const [index, value] of [...ofActual, ...ofBoth]) actual[index] = value;
      for (const [index, value] of [...ofExpected, ...ofBoth]) expected[index] = value;
      const { absolute, relative, ulps, allowNaN } = tolerance;
      const passes = (a, e) => {
        if (!Number.isFinite(a - e)) return a === e || (allowNaN && Number.isNaN(a) && Number.isNaN(e));
        if ((absolute ?? relative ?? ulps) === undefined) return Object.is(a, Math.fround(e));
        return Math.abs(a - e) <= (absolute ?? 0) + (relative ?? 0) * Math.abs(e) || ulpDistance(a, e, 'f32') <= ulps;
      };
      const gap = (index) =>
        Number.isFinite(actual[index] - expected[index]) ? Math.abs(actual[index] - expected[index]) : Infinity;
      const failing = [...actual.keys()].filter((index) => !passes(actual[index], expected[index]));
      const result = compare(actual, expected, tolerance);
      expect([result.mismatches, result.passed]).toEqual([failing.length, failing.length === 0]);
      if (failing.length > 0)
        expect([result.first.index, gap(result.worst.index)]).toEqual([failing[0], Math.max(...failing.map(gap))]);
      const distances = [...actual].map((a, index) =>
        Number.isNaN(a - expected[index]) ? 0 : ulpDistance(a, expected[index], 'f32'),
      );
      expect(result.maxUlps).toBe(Math.min(Math.max(...distances), Number.MAX_VALUE));
      expect(JSON.parse(JSON.stringify(result))).toEqual(result);
    },
  );
  fc.assert(property, { seed: 6, numRuns: 300 });
});

describe('nothing passes by accident', () => {
  const generous = [
    undefined,
    { absolute: 1e300, relative: 1e300, ulps: 1e300 },
    { norm: 'l2', absolute: Number.MAX_VALUE, relative: 1 },
  ];
  test.each([
    [NaN, 1],
    [1, NaN],
    [NaN, NaN],
    [Infinity, 1],
    [1, Infinity],
    [Infinity, -Infinity],
  ])('%d against %d', (actual, expected) => {
    for (const tolerance of generous) expect(compare([7, actual], [7, expected], tolerance).passed).toBe(false);
  });

  test.each([1e-200, 1e200])('the L2 norm of values near %d', (scale) => {
    const result = compare([3 * scale, 8 * scale], [3 * scale, 4 * scale], { norm: 'l2', relative: 0.1 });
    expect(result.passed).toBe(false);
    expect(result.relative.l2).toBeCloseTo(0.8);
  });

  test('64-bit integers that are one double', () => {
    const result = compare(BigInt64Array.of(2n ** 62n + 1n), BigInt64Array.of(2n ** 62n));
    expect(result).toMatchObject({ passed: false, maxUlps: 1, worst: { actual: '4611686018427387905' } });
  });

  test('a zero reference, whose relative error is infinite', () => {
    expect(compare([1e-30], [0], { norm: 'linf', relative: 1e300 }).passed).toBe(false);
    expect(compare([1e-30], [0], { norm: 'linf', absolute: 1e-30 }).passed).toBe(true);
  });
});

test('bitwise tells the zeros apart, and rounds a wider reference once', () => {
  expect(compare([-0], [0]).passed).toBe(false);
  expect(compare([-0], [0], { absolute: 0 }).passed).toBe(true);
  expect(compare(Float32Array.of(1), [1 + 2 ** -24]).passed).toBe(true);
  expect(compare(Float32Array.of(1), [1 + 2 ** -24], { relative: 1e-9 }).passed).toBe(false);
  expect(compare(Uint32Array.of(0, 3), [-0, 3]).passed).toBe(true);
  expect(compare(Uint32Array.of(3), [3.25]).passed).toBe(false);
});

test.each([
  ['identical', wave],
  ['last-bit', wave.map((value) => value * (1 + 2 ** -22))],
  ['round-off', wave.map((value) => value * (1 + 2e-5))],
  ['small', wave.map((value) => value * (1 + 6e-4))],
  ['outliers', wave.map((value) => value * (1 + 2 ** -22)).with(4321, 9)],
  ['widespread', wave.map((value) => value * 1.1)],
  ['permuted', wave.toReversed()],
  ['zeros', wave.map(() => 0)],
  ['junk', wave.with(7, 3e30)],
  ['non-finite', wave.with(7, NaN)],
])('reads the pattern %s', (pattern, actual) => expect(compare(actual, wave).pattern).toBe(pattern));

test('two constant fields are not taken for a permutation, however many zones they have', () => {
  const constant = (value) => new Float32Array(2 ** 17).fill(value);
  for (let ulps = 1; ulps <= 40; ulps++) {
    expect(compare(constant(3000 + ulps * 2 ** -12), constant(3000)).pattern).toBe(
      ulps <= 8 ? 'last-bit' : 'round-off',
    );
  }
});

test('integers with the same sum are not taken for a permutation', () => {
  const property = fc.property(fc.array(fc.nat(40), { minLength: 2, maxLength: 30 }), (values) => {
    const moved = Int32Array.from(values, (value, index) => value + ([1, -1][index] ?? 0));
    expect(compare(moved, Int32Array.from(values)).pattern === 'permuted').toBe(values[1] === values[0] + 1);
  });
  fc.assert(property, { seed: 6, numRuns: 500 });
});

describe('sets of fields', () => {
  const state = fieldOf('state', Float32Array.of(1, 1e-30, 2, 2e-30), { shape: [2], components: ['rho', 'D'] });

  test('a flat reference takes the layout of the output, and each component its own tolerance', () => {
    const tolerances = { default: { relative: 0.01 }, fields: { 'state.D': { absolute: 1e-20 } } };
    const results = compareFieldSets([state], [fieldOf('state', [1, 5e-29, 2.5, 0])], tolerances);
    expect(results[0].worst.index).toBe(2);
    expect(describeComparison(results[0])).toBe(
      'state.rho: 1 of 2 zones grossly wrong; worst: state.rho[1] is 2, expected 2.5',
    );
    expect(comparisonTable(results).rows[1]).toEqual([
      'state.D',
      '-',
      '-',
      '-',
      '4.90e-29',
      '-',
      '0',
      'ok, negligible',
    ]);
  });

  test('trace fields share one row', () => {
    const results = compareFields(state, fieldOf('state', [3, 1, 1, 1]), { absolute: 10 });
    expect(comparisonTable(results).rows.map(([name]) => name)).toEqual(['2 trace fields']);
  });

  test('a misspelt name or a wrong size is an error', () => {
    expect(() => compareFieldSets([state], [fieldOf('state.roh', [1, 2])])).toThrow('Did you mean "state.rho"?');
    expect(() => compareFieldSets([state], [state], { fields: { stat: {} } })).toThrow('Did you mean "state"?');
    expect(() => compareFields(state, fieldOf('state', [1, 2]))).toThrow('holds 4 values, but 2 are expected');
    const grid = (shape) => fieldOf('x', new Float32Array(6), { shape });
    expect(() => compareFields(grid([2, 3]), grid([3, 2]))).toThrow('has the shape 2 × 3');
  });
});
