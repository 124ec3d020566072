import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { randomStream } from '../../src/base/random.js';
import { createReducer, digestBytes, mergePartials, roundPartial } from '../../src/reduce/index.js';
import { DATA_KINDS, expected, F32_MAX, hardData, LEAST, shuffled } from './reference.js';
import { bothResults, bufferOf, describeEngines } from './support.js';

const OPERATIONS = ['sum', 'dot', 'norm1', 'norm2', 'sumMax', 'min', 'max', 'maxAbs'];

const cases = fc.record({
  kind: fc.constantFrom(...DATA_KINDS),
  count: fc.oneof(fc.integer({ min: 0, max: 9 }), fc.integer({ min: 10, max: 2600 })),
  seed: fc.nat(),
});

describeEngines('exact reductions', (open) => {
  let device: GPUDevice;
  let reducer: ReturnType<typeof createReducer>;
  beforeAll(async () => {
    device = await open();
    reducer = createReducer(device, { mode: 'exact' });
  });

  const on = (operation, values, others = values) => ({
    operation,
    input: bufferOf(device, values),
    other: bufferOf(device, others),
  });
  const results = (...args) => bothResults(device, reducer, on(...args));

  async function expectExact(operation, values, others) {
    const [f32, f64] = ['f32', 'f64'].map((format) => expected(operation, values, others, format));
    expect(await results(operation, values, others)).toEqual({ f32, f64 });
  }

  test.each(OPERATIONS)('%s is correctly rounded on hard data', async (operation) => {
    const property = fc.asyncProperty(cases, fc.boolean(), ({ kind, count, seed }, byOnes) => {
      const others = byOnes ? new Float32Array(count).fill(1) : hardData(kind, count, seed + 1);
      return expectExact(operation, hardData(kind, count, seed), others);
    });
    await fc.assert(property, { seed: 3, numRuns: ['sum', 'dot', 'norm2'].includes(operation) ? 150 : 25 });
  });

  test.each(['sum', 'dot', 'norm2'])('%s is correctly rounded in large workgroups', async (operation) => {
    await expectExact(operation, hardData('cancellation', 70_001, 1), hardData('uniform', 70_001, 2));
  });

  test.each(OPERATIONS)('%s is unchanged by permutation and partition', async (operation) => {
    const property = fc.asyncProperty(
      cases,
      fc.array(fc.nat(2600), { maxLength: 4 }),
      async ({ kind, count, seed }, cuts) => {
        const pair = [seed, seed + 1].map((each) => hardData(kind, count, each));
        const whole = await results(operation, ...pair);
        const [values, others] = pair.map((each) => shuffled(each, randomStream(seed)));
        expect(await results(operation, values, others)).toEqual(whole);

        const edges = [0, ...cuts.map((cut) => cut % (count + 1)).sort((a, b) => a - b), count];
        const parts = await Promise.all(
          edges
            .slice(1)
            .map((end, index) =>
              reducer.partial(on(operation, values.slice(edges[index], end), others.slice(edges[index], end))),
            ),
        );
        const merged = mergePartials(structuredClone(parts).reverse());
        expect({ f32: roundPartial(merged, 'f32'), f64: roundPartial(merged) }).toEqual(whole);
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 12 });
  });

  test.each([
    ['sum', [], undefined, 0, 0],
    ['sum', [-0, -0], undefined, 0, 0],
    ['sum', [LEAST, LEAST, LEAST], undefined, 3 * LEAST, 3 * LEAST],
    ['sum', [F32_MAX, F32_MAX, -F32_MAX], undefined, F32_MAX, F32_MAX],
    ['sum', [F32_MAX, 2 ** 103], undefined, Infinity, F32_MAX + 2 ** 103],
    ['sum', [-F32_MAX, -(2 ** 103), LEAST], undefined, -F32_MAX, -F32_MAX - 2 ** 103],
    ['sum', [1, Infinity, -F32_MAX, -F32_MAX], undefined, Infinity, Infinity],
    ['sum', [1, -Infinity], undefined, -Infinity, -Infinity],
    ['sum', [Infinity, -Infinity], undefined, NaN, NaN],
    ['sum', [1, 2, 3, 4, NaN], undefined, NaN, NaN],
    ['norm1', [-Infinity, Infinity], undefined, Infinity, Infinity],
    ['norm2', [3 * LEAST, -4 * LEAST], undefined, 5 * LEAST, 5 * LEAST],
    ['norm2', [3 * 2 ** 125, 4 * 2 ** 125], undefined, 5 * 2 ** 125, 5 * 2 ** 125],
    // The root is 1 + 2^-24, a tie in f32; then a hair more.
    ['norm2', [1, 2 ** -12, 2 ** -12, 2 ** -24], undefined, 1, 1 + 2 ** -24],
    ['norm2', [1, 2 ** -12, 2 ** -12, 2 ** -24, LEAST], undefined, 1 + 2 ** -23, 1 + 2 ** -24],
    ['norm2', [-Infinity], undefined, Infinity, Infinity],
    ['dot', [Infinity], [0], NaN, NaN],
    ['dot', [Infinity], [-LEAST], -Infinity, -Infinity],
    ['dot', [F32_MAX, F32_MAX, 2], [F32_MAX, -F32_MAX, 3], 6, 6],
    ['dot', [LEAST], [-LEAST], -0, -(2 ** -298)],
    ['dot', [LEAST], [0.5], 0, 2 ** -150],
    ['dot', [LEAST, LEAST], [0.5, LEAST], LEAST, 2 ** -150],
    ['max', [], undefined, -Infinity, -Infinity],
    ['min', [], undefined, Infinity, Infinity],
    ['maxAbs', [], undefined, 0, 0],
    ['max', [-0, 0, -0], undefined, 0, 0],
    ['min', [0, -0, 0], undefined, -0, -0],
    ['max', [1, NaN, Infinity], undefined, NaN, NaN],
    ['min', [1, NaN, -Infinity], undefined, NaN, NaN],
    ['maxAbs', [1, -Infinity], undefined, Infinity, Infinity],
  ])('%s of %j and %j has its documented result', async (operation, values, others, f32, f64) => {
    expect(await results(operation, values, others)).toEqual({ f32: [f32], f64: [f64] });
  });

  test('infinities in different parts merge to NaN', async () => {
    const parts = await Promise.all(
      [[Infinity], [1], [-Infinity]].map((values) => reducer.partial(on('sumMax', values))),
    );
    expect(roundPartial(mergePartials(parts.slice(0, 2)))).toEqual([Infinity, Infinity]);
    expect(roundPartial(mergePartials(parts))).toEqual([NaN, Infinity]);
  });

  test('every adapter gives these bits', async () => {
    const all = [];
    for (const operation of OPERATIONS) {
      for (const kind of DATA_KINDS) {
        const { f32, f64 } = await results(operation, hardData(kind, 2049, 7), hardData('uniform', 2049, 8));
        all.push(...f32, ...f64);
      }
    }
    expect(digestBytes(new Uint8Array(Float64Array.from(all).buffer))).toMatchInlineSnapshot(
      `"8271cf44558aff24d11bd36594ee1599"`,
    );
  });
});
