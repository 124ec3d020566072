import { expect, test } from 'vitest';
import { InvariantChecker, invariantsSchema } from '../../src/compare/invariants.js';
import { parseWith } from '../../src/formats/text-file.js';
import { fieldOf } from '../../src/numeric/elements.js';
import { describeViolation } from '../../src/report/comparison.js';

/** Each step gives the two cells of `X`, which has the components `C` and `O`. */
function violations(invariant, ...steps) {
  const checker = new InvariantChecker(parseWith(invariantsSchema, [invariant], 'invariants'));
  for (const [index, values] of steps.entries())
    checker.check(index + 1, [fieldOf('X', Float32Array.from(values), { components: ['C', 'O'] })]);
  return checker.finish().map(describeViolation);
}

const start = [0.25, 0.75, 0.5, 0.5];

test.each([
  [
    { kind: 'range', field: 'X', min: 0, max: 1 },
    [0, 1, 1, 0],
    [0, 1, -0.5, 2],
    'X leaves its range at step 3: X.C[1] is -0.5, expected ≥ 0',
  ],
  [
    { kind: 'range', field: 'X.O', max: 0.8 },
    [9, 0.8, 9, 0],
    [0, 0, 0, NaN],
    'X.O leaves its range at step 3: X.O[1] is NaN, expected ≤ 0.8',
  ],
  [
    { kind: 'conserved', field: 'X', relative: 0.1 },
    [2.125, 0, 0, 0],
    [2.25, 0, 0, 0],
    'X is not conserved at step 3: the sum is 2.25, expected 2',
  ],
  [
    { kind: 'conserved', field: ['X.C', 'X.O'], value: 1, perCell: true },
    [1, 0, 0, 1],
    [1, 0, 1, 1],
    'X.C + X.O is not conserved at step 3: X.C + X.O[1] is 2, expected 1',
  ],
  [
    { kind: 'unchanged', field: 'X.O' },
    [0, 0.75, 0, 0.5],
    [0, 0.75, 0, 0.6],
    'X.O has changed at step 3: X.O[1] is 0.6, expected 0.5',
  ],
  [
    { kind: 'unchanged', field: 'X', values: start },
    start,
    [0.25, 0, 0, 0.5],
    'X has changed at step 3: X.O[0] is 0, expected 0.75',
  ],
  [
    { kind: 'custom', name: 'no ash', fields: ['X.C'], check: (values) => values['X.C'].indexOf(0) },
    start,
    [1, 0, 0, 1],
    'no ash does not hold at step 3: X.C[1] is 0',
  ],
])('%j names the first step and element that break it', (invariant, good, bad, message) => {
  expect(violations(invariant, start, good)).toEqual([]);
  expect(violations(invariant, start, good, bad, [9, 9, 9, 9])).toEqual([message]);
});

test('a NaN is not conserved', () => {
  expect(violations({ kind: 'conserved', field: 'X', absolute: 1 }, [NaN, 0, 0, 0], [NaN, 0, 0, 0])).toHaveLength(1);
});

test.each([
  [{ kind: 'range', field: 'X.c', min: 0 }, 'Did you mean "X.C"?'],
  [{ kind: 'range', field: 'X' }, 'needs "min" or "max"'],
  [{ kind: 'conserved', field: 'X' }, 'Only one step has it'],
  [{ kind: 'unchanged', field: 'X' }, 'Only one step has it'],
  [{ kind: 'custom', name: 'silent', fields: ['X'], check() {} }, 'returned undefined'],
])('%j could never fail, so it is an error', (invariant, message) => {
  expect(() => violations(invariant, start)).toThrow(message);
});

test('says which fields it needs', () => {
  const checker = new InvariantChecker([{ kind: 'range', field: 'state.rho', min: 0 }]);
  expect(['state', 'stat', 'rho'].map((name) => checker.needs(name))).toEqual([true, false, false]);
});
