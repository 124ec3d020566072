import { join } from 'node:path';
import { expect, test } from 'vitest';
import { detcheck, root, scratch } from '../support/cli.js';
import { testDawn } from '../support/dawn.js';

const cases = join(root, 'test/fixtures/races');
const STRESS = ['--stress', '--workers=1', '--repeat=12'];

const runCase = (name, ...flags) =>
  detcheck(['run', join(cases, 'scenario.mjs'), ...flags], { env: { CASE: join(cases, `${name}.wgsl`) } });

testDawn('a race changes the bits under stress, and is blamed on its own lines', async () => {
  const { code, stdout } = await runCase('scratch-reused', ...STRESS, '--engine=gpu', '--json=-');
  const [{ verdict, stressed, variants, findings }] = JSON.parse(stdout).scenarios;
  expect([code, verdict, stressed]).toEqual([1, 'race', true]);
  expect(variants[0].distinct).toBeGreaterThan(1);
  expect(findings[0].sites.map(({ text }) => text.trim().slice(0, 10)).sort()).toEqual(['partial[l]', 'return par']);
});

testDawn('a correct program passes, with immediates of its own and a reduction', async () => {
  const cwd = scratch({
    'own.mjs': `export default {
      reference: () => ({ sum: 3 * 256 * 7 }),
      async run({ device, reduce }) {
        const module = device.createShaderModule({ code: \`
          var<immediate> amount: f32;
          @group(0) @binding(0) var<storage, read_write> values: array<f32>;
          @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { values[id.x] += amount; }\` });
        const pipeline = await device.createComputePipelineAsync({ layout: 'auto', compute: { module } });
        const buffer = device.createBuffer({ size: 1024, usage: GPUBufferUsage.STORAGE });
        const entries = [{ binding: 0, resource: { buffer } }];
        const encoder = device.createCommandEncoder();
        const pass = encoder.beginComputePass();
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
        pass.setImmediates(0, Float32Array.of(7));
        for (let round = 0; round < 3; round++) pass.dispatchWorkgroups(4);
        pass.end();
        device.queue.submit([encoder.finish()]);
        return { sum: await reduce.sum(buffer) };
      },
    };`,
  });
  const { code, stdout } = await detcheck(['run', 'own.mjs', ...STRESS, '--engine=gpu', '--reduction=tree'], { cwd });
  expect(stdout).toContain('under stress');
  expect(code, stdout).toBe(0);
});

test.each([
  ['--engine=cpu', '--stress needs a GPU'],
  ['--baseline=base.json', 'no baseline'],
])('with %s it is refused', async (flag, message) => {
  const { code, stdout, stderr } = await runCase('tree', ...STRESS, flag);
  expect(code).toBe(2);
  expect(stdout + stderr).toContain(message);
});
