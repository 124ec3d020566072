import { InputError } from 'detcheck';
import { expect, test } from 'vitest';
import { freeFields, freeFieldValue, randomFields } from '../../scenarios/dirac/fields.js';
import { applyOnHost } from '../../scenarios/dirac/reference.js';
import dirac from '../../scenarios/dirac/scenario.js';
import { randomStream } from '../../src/base/random.js';
import { scratch } from '../support/cli.js';
import { describeDawn } from '../support/dawn.js';
import { largestDifference, referenceOf, runOnce } from './support.js';

const normSquared = (values) => values.reduce((sum, value) => sum + value * value, 0);

function dumpFolder(change = (files) => files) {
  const fields = randomFields(4, randomStream('dumps'));
  const files = change({
    'sp-s': fields.spinors,
    'sp-u': fields.links,
    'sp-m': fields.clover,
    'sp-r': Float32Array.from(applyOnHost(fields)),
    piup: fields.piup,
    pidn: fields.pidn,
    mu: Float32Array.of(fields.twistedMass),
  });
  return scratch(Object.fromEntries(Object.entries(files).map(([name, values]) => [`${name}-4-4-4-4`, values])));
}

test('the reference gives the known free-field value', () => {
  const fields = freeFields(8);
  expect(freeFieldValue(8)).toBeCloseTo(11.61, 10);
  expect(normSquared(applyOnHost(fields)) / normSquared(fields.spinors)).toBeCloseTo(11.61, 4);
});

test('random links are unitary, with determinant 1', () => {
  const { links } = randomFields(4, randomStream(1));
  const times = ([a, b], [c, d]) => [a * c - b * d, a * d + b * c];
  const sum = (terms) => terms.reduce(([a, b], [c, d]) => [a + c, b + d]);
  for (let at = 0; at < 18 * 50; at += 18) {
    const u = (row, column, sign = 1) => times([sign, 0], links.subarray(at + 6 * row + 2 * (column % 3)));
    const conjugate = ([re, im]) => [re, -im];
    for (const [i, j] of [0, 1, 2].flatMap((i) => [0, 1, 2].map((j) => [i, j]))) {
      const product = sum([0, 1, 2].map((c) => times(u(i, c), conjugate(u(j, c)))));
      expect(largestDifference(product, [Number(i === j), 0])).toBeLessThan(1e-5);
    }
    const minor = (c) => sum([times(u(1, c + 1), u(2, c + 2)), times(u(1, c + 2, -1), u(2, c + 1))]);
    expect(largestDifference(sum([0, 1, 2].map((c) => times(u(0, c), minor(c)))), [1, 0])).toBeLessThan(1e-5);
  }
});

describeDawn('dirac', () => {
  test.each(['gather', 'atomic'])('matches the reference in the %s form', async (form) => {
    const [actual, expected] = [await runOnce(dirac, { form, size: 6 }), await referenceOf(dirac, { size: 6 })];
    expect(largestDifference(expected.even, actual.even)).toBeLessThan(4e-6);
    expect(largestDifference(expected.odd, actual.odd)).toBeLessThan(4e-6);
    expect(actual.hermiticity).toBeCloseTo(1, 6);
    expect(actual.freeField).toBeCloseTo(expected.freeField, 5);
  });

  test('reproduces the result in a folder of dumps', async () => {
    const params = { dumps: dumpFolder(), size: 4 };
    const [actual, expected] = [await runOnce(dirac, params), await referenceOf(dirac, params)];
    expect(expected.even).toHaveLength(24 * 128);
    expect(largestDifference(expected.even, actual.even)).toBeLessThan(4e-6);
    expect(largestDifference(expected.odd, actual.odd)).toBeLessThan(4e-6);
  });

  test.each([
    ['a half-length clover term', (files) => ({ ...files, 'sp-m': files['sp-m'].subarray(36 * 256) }), /sp-m-4-4-4-4/],
    [
      'a neighbour outside the lattice',
      (files) => ({ ...files, piup: files.piup.with(5, 128) }),
      /piup-4-4-4-4: entry 5/,
    ],
    [
      'a repeated neighbour',
      (files) => ({ ...files, pidn: files.pidn.with(4, files.pidn[0]) }),
      /pidn-4-4-4-4: entry 4/,
    ],
    ['a missing file', ({ mu, ...files }) => files, /mu-4-4-4-4/],
    ['no dumps', () => ({}), /must hold one file named like sp-s/],
  ])('refuses a folder with %s', async (_, change, message) => {
    const run = runOnce(dirac, { dumps: dumpFolder(change), size: 4 });
    await expect(run).rejects.toThrow(InputError);
    await expect(run).rejects.toThrow(message);
  });
});
