import { expect, test } from 'vitest';
import { randomStream } from '../../src/base/random.js';
import { FREEDOMS } from '../../src/engine/variation.js';
import { compile, dispatch, output, range, shader, sum, textAt } from './launch.js';

const COUNT = 256;
const random = randomStream(1);
const inputs = Float32Array.from({ length: COUNT }, () => 0.5 + 8 * random());
const code = (body) => shader(body, { type: 'f32' });
const varied = (body, initial, freedoms, { seed = 1, lines = undefined } = {}) =>
  output(compile(code(body), { variable: true }), initial, initial.length, { variation: { seed, freedoms, lines } });
const lastPlace = (value) => 2 ** (Math.floor(Math.log2(Math.abs(value))) - 23);

test('with no freedom, or on other lines, the bits are the plain ones', () => {
  const body = 'let x = out[g]; out[g] = fma(x, x, -0.3) + pow(x, 1.7) / sqrt(x) - sin(x) * x;';
  const plain = output(compile(code(body)), inputs, COUNT);
  expect(varied(body, inputs, [])).toEqual(plain);
  expect(varied(body, inputs, FREEDOMS, { lines: new Set([3]) })).toEqual(plain);
  expect(varied(body, inputs, FREEDOMS, { lines: new Set([4]) })).not.toEqual(plain);
});

test('rounding picks either neighbour about equally often, by the seed', () => {
  const body = 'out[g] *= out[g];';
  const results = varied(body, inputs, ['rounding']);
  const errors = results.map((value, index) => (value - inputs[index] ** 2) / lastPlace(value));
  expect(Math.max(...errors.map(Math.abs))).toBeLessThan(1);
  expect(sum(errors.map((error) => (error > 0 ? 1 : 0))) / COUNT).toBeCloseTo(0.5, 0.7);
  expect(sum(errors.map((error) => (Math.abs(error) > 0.5 ? 1 : 0))) / COUNT).toBeCloseTo(0.5, 0.7);
  expect(varied(body, inputs, ['rounding'], { seed: 2 })).not.toEqual(results);
  expect(varied(body, inputs, ['rounding'], { seed: 0 }).filter((value, index) => value === results[index])).toEqual(
    [],
  );
});

test('exact results stay exact, and mirror images stay so', () => {
  const exact = Float32Array.of(1, 2, -4, 3, 0, -0, 2 ** -140, Infinity, 0.75);
  for (const seed of range(8)) {
    expect(varied('out[g] = out[g] * 2 / 2;', exact, ['rounding', 'builtins'], { seed })).toEqual([...exact]);
  }
  const body = 'let x = out[g]; out[g] = x * 0.1 + x / 3;';
  const negated = inputs.map((x) => -x);
  expect(varied(body, negated, FREEDOMS).map((x) => -x)).toEqual(varied(body, inputs, FREEDOMS));
});

test('fusion keeps a product unrounded', () => {
  const x = Float32Array.of(1 + 2 ** -13);
  expect(varied('out[g] = out[g] * out[g] - 1;', x, [])).toEqual([2 ** -12]);
  expect(varied('out[g] = out[g] * out[g] - 1;', x, ['fusion'])).toEqual([2 ** -12 + 2 ** -26]);
});

test('flushing zeroes subnormal results and factors', () => {
  const tiny = Float32Array.of(2 ** -126, -(2 ** -126), 2 ** -125);
  expect(varied('out[g] *= 0.5;', tiny, ['flush'])).toEqual([0, 0, 2 ** -126]);
  expect(varied('out[g] *= 1e30;', Float32Array.of(2 ** -140), ['flush'])).toEqual([0]);
});

test('built-ins stay within their bounds', () => {
  const errors = varied('out[g] = exp(out[g]);', inputs, ['builtins']).map(
    (value, index) => Math.abs(value - Math.exp(inputs[index])) / lastPlace(value),
  );
  expect(errors.every((error, index) => error > 0.5 && error <= 3 + 2 * inputs[index])).toBe(true);
});

test('comparisons and sums are tallied', () => {
  const source = code('if (g < 9 && out[g] > 2) { out[g] = out[g] - 3.5; }');
  const kernel = compile(source, { variable: true });
  const variation = { seed: 0, freedoms: [], tally: true };
  expect([...dispatch(kernel, [Float32Array.of(1, 3, 4)], 3, { variation }).tallies]).toEqual([3, 2, 7, 1]);
  expect(kernel.floatSites.tallied.map(({ span }) => textAt(source, span))).toEqual(['out[g] > 2', 'out[g] - 3.5']);
});
