import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.js';
import { dawnInstance } from '../../src/device/dawn.js';
import { createReducer, mergePartials, NUMERICS_VERSION, REDUCTION_MODES } from '../../src/reduce/index.js';
import { download, testDawn, upload, validated } from '../support/dawn.js';
import { expected, hardData } from './reference.js';
import { bothResults, bufferOf, cpuDevice, describeEngines, submit, withBindingLimit } from './support.js';

/** Small whole numbers add exactly in f32, so every mode must give one answer. */
const wholeNumbers = (count) =>
  Float32Array.from({ length: count }, (_, index) => Math.imul(index + 1, 0x9e3779b1) >> 27 || 7);

const triple = (min, max) => fc.tuple(...Array(3).fill(fc.integer({ min, max })));
const placings = fc.record({ origin: triple(0, 3), after: triple(0, 3), start: fc.nat(70), spare: fc.nat(3) });

/** The values as a box in a buffer that is NaN everywhere else. */
function boxOf(device, values, extent, { origin, after, start, spare }) {
  const shape = extent.map((length, axis) => origin[axis] + length + after[axis]);
  const all = new Float32Array(start + shape[0] * shape[1] * shape[2] + spare).fill(NaN);
  values.forEach((value, index) => {
    const [x, y, z] = [
      index % extent[0],
      Math.floor(index / extent[0]) % extent[1],
      Math.floor(index / extent[0] / extent[1]),
    ];
    all[start + origin[0] + x + shape[0] * (origin[1] + y + shape[1] * (origin[2] + z))] = value;
  });
  return { buffer: upload(device, all), shape, origin, extent, start };
}

function rangeOf(device, values, { start, spare }) {
  const all = new Float32Array(start + values.length + spare).fill(NaN);
  all.set(values, start);
  return { buffer: upload(device, all), start, count: values.length };
}

const VALUES = '@group(0) @binding(0) var<storage> values: array<f32>;';

/** Term `t` of index `i` is `values[i + t]`. */
const slidingTerms = (buffer, count, terms) => ({
  wgsl: `${VALUES} fn terms(index: u32) -> array<f32, ${terms}> {
    var result = array<f32, ${terms}>();
    for (var term = 0u; term < ${terms}; term++) { result[term] = values[index + term]; }
    return result;
  }`,
  count,
  terms,
  bindings: [buffer],
});

describeEngines('inputs', (open) => {
  let device: GPUDevice;
  beforeAll(async () => {
    device = await open();
  });

  test.each([...REDUCTION_MODES.map((mode) => [mode, 2 ** 27]), ['tree', 1024], ['exact', 512]])(
    '%s reads ranges and boxes and nothing else, with bindings of %i bytes',
    async (mode, limit) => {
      const reducer = createReducer(withBindingLimit(device, limit), { mode });
      const extents = fc.oneof(
        triple(0, 13),
        fc.tuple(fc.nat(3000), fc.constant(1), fc.constant(1)),
        fc.tuple(fc.nat(9), fc.nat(2), fc.nat(90)),
      );
      const property = fc.asyncProperty(extents, placings, placings, fc.nat(3), async (extent, here, there, forms) => {
        const values = wholeNumbers(extent[0] * extent[1] * extent[2]).map((value) => -Math.abs(value));
        const others = wholeNumbers(values.length).reverse();
        const input = forms & 1 ? boxOf(device, values, extent, here) : rangeOf(device, values, here);
        const other = forms & 2 ? boxOf(device, others, extent, there) : rangeOf(device, others, there);
        const { sum, max } = await reducer.sumMax(input);
        expect([sum, max]).toEqual(expected('sumMax', values, others, 'f64'));
        expect([await reducer.dot(input, other)]).toEqual(expected('dot', values, others, 'f64'));
      });
      await fc.assert(property, { seed: 11, numRuns: 80 });
    },
  );

  test.each(REDUCTION_MODES)('%s has every operation, on an expression too', async (mode) => {
    const reducer = createReducer(device, { mode });
    const values = wholeNumbers(70_001);
    const buffer = bufferOf(device, values);
    const wgsl = `${VALUES} fn term(index: u32) -> f32 { return values[index] + 20; }`;
    const shifted = values.map((value) => value + 20);
    for (const operation of ['sum', 'min', 'norm1']) {
      const result = await reducer[operation]({ wgsl, count: values.length, bindings: [buffer] });
      expect([result]).toEqual(expected(operation, shifted, [], 'f64'));
    }
    expect([await reducer.max(buffer), await reducer.maxAbs(buffer)]).toEqual([15, 16]);
    expect((await reducer.norm2(buffer)) / expected('norm2', values, [], 'f64')[0]).toBeCloseTo(1, 6);
    expect(await reducer.sum({ wgsl, count: 0, bindings: [buffer] })).toBe(0);
  });

  test.each([
    ...REDUCTION_MODES.flatMap((mode) => [
      [mode, 9, 4096],
      [mode, 81, 333],
      [mode, 15, 16_500],
    ]),
    ['exact', 1, 5],
    ['exact', 112, 16_385],
  ])('%s adds %i terms of %i indices', async (mode, terms, count) => {
    const values =
      mode === 'exact' ? hardData('one band of exponents', count + terms, terms) : wholeNumbers(count + terms);
    // Only the last term sees this.
    if (mode === 'exact') values[count + terms - 2] = -Infinity;
    const input = slidingTerms(bufferOf(device, values), count, terms);
    const { f32 } = await bothResults(device, createReducer(device, { mode }), { operation: 'sums', input });
    const sums = f32.map((_, term) => {
      return mode === 'exact' && term === terms - 1
        ? -Infinity
        : expected('sum', values.subarray(term, term + count), [], 'f32')[0];
    });
    expect(f32).toEqual(sums);
    expect(f32).toHaveLength(terms);
  });

  test.each(REDUCTION_MODES)('%s can be recorded again and again, with its result on the device', async (mode) => {
    const buffer = bufferOf(device, wholeNumbers(3000));
    const target = bufferOf(device, Array(68).fill(-1));
    const result = { buffer: target, byteOffset: 256 };
    const prepared = createReducer(device, { mode }).prepare({ operation: 'sumMax', input: buffer, result });
    await validated(device, () => {
      submit(device, prepared.record);
      device.queue.writeBuffer(buffer, 0, new Float32Array(3000).fill(-2));
      submit(device, (encoder) => {
        const pass = encoder.beginComputePass();
        prepared.record(pass);
        prepared.record(pass);
        pass.end();
      });
    });
    expect([...new Float32Array(await download(device, target)).subarray(63)]).toEqual([-1, -6000, -2, -1, -1]);
    expect(await prepared.read()).toEqual([-6000, -2]);
  });

  test('the result may go into the buffer that is read', async () => {
    const buffer = bufferOf(device, [1, 2, 3]);
    const { f32 } = await bothResults(device, createReducer(device), {
      operation: 'sum',
      input: buffer,
      result: buffer,
    });
    expect(f32).toEqual([6, 2, 3]);
  });

  test('a tree sum is accurate, and repeats its bits', async () => {
    const reducer = createReducer(device, { mode: 'tree' });
    const values = hardData('uniform', 200_000, 1).map(Math.abs);
    const buffer = bufferOf(device, values);
    const sums = await Promise.all([1, 2, 3, 4].map(() => reducer.sum(buffer)));
    expect(new Set(sums).size).toBe(1);
    expect(Math.abs(sums[0] / expected('sum', values, [], 'f64')[0] - 1)).toBeLessThan(5e-7);
  });

  test('a faulty expression is an error that gives its own line, not a sum of zero', async () => {
    const wgsl = 'fn term(index: u32) -> f32 {\n  return densty;\n}';
    await expect(createReducer(device).sum({ wgsl, count: 4 })).rejects.toThrow(/:2:10[\s\S]*densty/);
  });
});

testDawn('full bins carry, past one binding of a device with default limits', async () => {
  const device = await (await dawnInstance().requestAdapter()).requestDevice();
  const reducer = createReducer(device);
  // Both limbs of this value are nearly all ones, and there are enough of them to fill every workgroup.
  const value = (2 ** 24 - 1) * 2 ** -21;
  const count = 2 ** 26 - 3;
  const buffer = upload(device, new Float32Array(count).fill(value));
  expect(await reducer.sum(buffer)).toBe(value * count);
  device.destroy();
});

test('stored tree sums stay valid until NUMERICS_VERSION changes', async () => {
  const device = await cpuDevice();
  const reducer = createReducer(device, { mode: 'tree' });
  const buffer = bufferOf(device, hardData('uniform', 70_001, 1));
  const sums = [await reducer.sum(buffer), await reducer.sum({ buffer, shape: [24, 20, 16], ghost: 2 })];
  expect([NUMERICS_VERSION, ...sums, ...(await reducer.sums(slidingTerms(buffer, 4096, 2)))]).toMatchInlineSnapshot(`
    [
      1,
      150.31874084472656,
      24.627656936645508,
      71.35205841064453,
      71.61109924316406,
    ]
  `);
});

test('bad input is refused with its reason', async () => {
  const device = await cpuDevice();
  const reducer = createReducer(device);
  const buffer = bufferOf(device, Array(27).fill(1));
  const unusable = device.createBuffer({ label: 'state', size: 16, usage: GPUBufferUsage.UNIFORM });
  const [sum, max] = await Promise.all(
    ['sum', 'max'].map((operation) => reducer.partial({ operation, input: buffer })),
  );
  for (const [attempt, message] of [
    [() => createReducer(device, { mode: 'kahan' }), 'naive, tree, exact'],
    [() => reducer.prepare({ operation: 'mean', input: buffer }), 'no reduction "mean"'],
    [() => reducer.sum(undefined), 'must be a GPUBuffer'],
    [() => reducer.sum(new Float32Array(4)), 'must be a GPUBuffer'],
    [() => reducer.sum(unusable), 'STORAGE usage on the buffer "state"'],
    [() => reducer.sum({ buffer, start: 20, count: 8 }), '`count` must be a whole number from 0 to 7, not 8'],
    [() => reducer.sum({ buffer, start: 0.5 }), '`start`'],
    [() => reducer.sum({ buffer, shape: [3, 3, 4] }), '3 × 3 × 4 array'],
    [() => reducer.sum({ buffer, shape: [3, 9] }), '`shape[2]`'],
    [() => reducer.sum({ buffer, shape: [3, 3, 3], ghost: 2 }), '`ghost[0]`'],
    [() => reducer.sum({ buffer, shape: [3, 3, 3], ghost: 1, origin: [0, 0, 0] }), 'not both'],
    [() => reducer.sum({ buffer, ghost: 1 }), 'needs a `shape`'],
    [() => reducer.dot(buffer, { buffer, count: 26 }), '27 and 26'],
    [() => reducer.sums(slidingTerms(buffer, 1, 113)), 'from 1 to 112'],
    [() => reducer.sums(buffer), 'need an expression'],
    [() => reducer.prepare({ operation: 'sum', input: buffer, result: { buffer, byteOffset: 4 } }), 'multiple of 256'],
    [() => reducer.prepare({ operation: 'sum', input: buffer }).read(), 'before reading it'],
    [() => createReducer(device, { mode: 'tree' }).partial({ operation: 'sum', input: buffer }), 'Only exact'],
    [() => mergePartials([sum, max]), 'sum and max'],
  ]) {
    const error = await (async () => attempt())().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
  }
});
