// A scenario is ordinary WebGPU code. detcheck reruns it, compares every bit that it returns, and looks for races.
import { createKit, defineScenario, readWgsl } from 'detcheck';

export default defineScenario({
  params: { workgroups: { default: 256, integer: true, min: 1, max: 65535 } },

  run({ device, params: { workgroups }, random }) {
    // The kit is only shorthand: `device` is a GPUDevice, which you can hand to your own code.
    const kit = createKit(device);
    const input = Float32Array.from({ length: 64 * workgroups }, () => random());
    const values = kit.buffer('values', input);
    const sums = kit.buffer('sums', workgroups);
    const shader = kit.shader('sum', readWgsl(import.meta.url, ['sum.wgsl']));
    kit.submit(shader('main', workgroups, { values, sums }));
    return { sums };
  },
});
