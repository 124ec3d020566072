import { expect, test } from 'vitest';
import { detcheck, root, scratch } from '../support/cli.js';

const EVERY_KERNEL = `
import { createAccumulator, createDigestBatch, createKit } from 'detcheck';

export default {
  async run({ device, reduce, random }) {
    const kit = createKit(device);
    const buffer = kit.buffer('values', Float32Array.from({ length: 70001 }, () => (random() - 0.5) * 2 ** (40 * random())));
    const box = { buffer, shape: [13, 11, 29], ghost: 1, start: 3 };
    const declaration = '@group(0) @binding(0) var<storage> v: array<f32>;';
    const terms = Array.from({ length: 13 }, (_, term) => 'v[i + ' + term + ']');
    const expression = (wgsl, count) => ({ wgsl: declaration + wgsl, count, terms: terms.length, bindings: [buffer] });

    const accumulator = createAccumulator({ binding: 1 });
    const cells = kit.buffer('cells', accumulator.bytesPerCell);
    const scatter = kit.shader('scatter', accumulator.wgsl + declaration +
      '@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { accumulate_add(id.x % 4, v[id.x]); }');
    const batch = createDigestBatch(device);
    kit.submit(scatter('main', 4, { v: buffer, accumulate_cells: cells }), { record: (pass) => batch.add(pass, buffer, 16, 40004) });

    const results = [
      ...Object.values(await reduce.sumMax({ buffer, start: 1 })),
      await reduce.sum({ buffer, start: 70000 }),
      await reduce.sum({ buffer, count: 0 }),
      await reduce.norm2({ buffer, count: 999 }),
      await reduce.dot(box, { buffer, start: 70001 - 2673 }),
      await reduce.min(expression('fn term(i: u32) -> f32 { return v[i]; }', 1003)),
      ...(await reduce.sums(expression('fn terms(i: u32) -> array<f32, 13> { return array(' + terms + '); }', 16400))),
    ];
    return { results: Float64Array.from(results), cells };
  },
};`;

async function run(scenario, ...options) {
  const { code, stdout, stderr } = await detcheck([
    'run',
    scenario,
    '--engine',
    'cpu',
    '--repeat',
    '3',
    '--workers',
    '1',
    '--json',
    '-',
    ...options,
  ]);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout).scenarios[0];
}

test('detcheck finds nothing in its own kernels', async () => {
  const { findings, coverage } = await run(
    `${scratch({ 'scenario.js': EVERY_KERNEL })}/scenario.js`,
    '--reduction',
    'tree,exact',
    '--races',
    'all',
  );
  expect(findings).toEqual([]);
  expect(coverage.checked).toBeGreaterThanOrEqual(2 * 12);
});

test('the MAC scenario passes, with naive as its control', async () => {
  const { variants } = await run(`${root}/scenarios/mac`);
  expect(variants.filter(({ reduction }) => reduction !== 'naive')).toMatchObject([{ distinct: 1 }, { distinct: 1 }]);
});
