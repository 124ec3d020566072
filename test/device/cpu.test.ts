// What only the CPU engine's device does: seeded runs, controls, large buffers and refusals.
import { expect, test } from 'vitest';
import { UnsupportedError } from '../../src/base/errors.js';
import { cpuControls } from '../../src/device/cpu/controls.js';
import { openDevice } from '../../src/device/open.js';
import { DeadlineError } from '../../src/engine/types.js';
import { dispatch, pipelineOf, submit } from '../support/commands.js';
import { upload, validated } from '../support/dawn.js';

const { device } = await openDevice({ engine: 'cpu' });
const controls = cpuControls(device);
const wordsOf = (buffer) => new Uint32Array(controls.bytesOf(buffer).buffer);

const TICKETS = `struct Queue { next: atomic<u32>, order: array<u32> }
  @group(0) @binding(0) var<storage, read_write> queue: Queue;
  @compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
    queue.order[atomicAdd(&queue.next, 1)] = id.x;
  }`;

test('one seed replays, while other seeds and later dispatches take other orders', () => {
  const pipeline = pipelineOf(device, TICKETS);
  const orders = (seed) => {
    controls.beginRun({ seed });
    const queues = [0, 1].map(() => upload(device, new Uint32Array(33)));
    submit(device, (pass) => {
      for (const queue of queues) dispatch(device, pass, pipeline, [queue], 4);
    });
    return queues.map((queue) => wordsOf(queue).join());
  };
  expect(orders(7)).toEqual(orders(7));
  expect(new Set([...orders(7), ...orders(8)]).size).toBe(4);
});

test('a callback runs between two dispatches', () => {
  const queue = upload(device, new Uint32Array(17));
  const seen = [];
  submit(device, (pass) => {
    dispatch(device, pass, pipelineOf(device, TICKETS), [queue]);
    controls.call(pass, () => seen.push(wordsOf(queue)[0]));
    pass.dispatchWorkgroups(1);
  });
  expect([...seen, wordsOf(queue)[0]]).toEqual([8, 16]);
});

test('a time-out is thrown from submit, even inside an error scope', async () => {
  const code = `@group(0) @binding(0) var<storage, read_write> count: u32;
    @compute @workgroup_size(1) fn main() { loop { count += 2; if (count == 1) { break; } } }`;
  controls.beginRun({ seed: 0, deadline: Date.now() + 20 });
  const spin = (pass) => dispatch(device, pass, pipelineOf(device, code), [upload(device, new Uint32Array(1))]);
  await expect(validated(device, () => submit(device, spin))).rejects.toBeInstanceOf(DeadlineError);
  controls.beginRun({ seed: 0 });
});

test('binds 1 GiB, and refuses more', async () => {
  const code = `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @compute @workgroup_size(1) fn main() { data[arrayLength(&data) - 1] = arrayLength(&data); }`;
  const buffer = device.createBuffer({ size: 2 ** 30 + 256, usage: GPUBufferUsage.STORAGE });
  const run = (range) =>
    validated(device, () => submit(device, (pass) => dispatch(device, pass, pipelineOf(device, code), [range])));
  await run({ buffer, offset: 256 });
  expect(wordsOf(buffer).at(-1)).toBe(2 ** 28);
  await expect(run({ buffer })).rejects.toThrow('maxStorageBufferBindingSize');
});

test.each([
  ['@workgroup_size(32, 33)', 1, 'maxComputeInvocationsPerWorkgroup'],
  ['@workgroup_size(1, 1, 65)', 1, 'maxComputeWorkgroupSizeZ'],
  ['@workgroup_size(1024)', 12289, 'maxComputeWorkgroupStorageSize'],
])('%s with %i words of workgroup memory is past %s', async (size, words, limit) => {
  const code = `var<workgroup> tile: array<u32, ${words}>; @compute ${size} fn main() { tile[0] = 1; }`;
  await expect(validated(device, () => pipelineOf(device, code))).rejects.toThrow(limit);
});

test('refuses by name what it leaves out', () => {
  expect(() => device.createCommandEncoder().beginRenderPass({})).toThrow(/render passes/);
  expect(() => device.createRenderPipeline({})).toThrow(UnsupportedError);
  const texture = device.createTexture({ size: [1], format: 'rgb9e5ufloat', usage: GPUTextureUsage.COPY_DST });
  expect(() => device.queue.writeTexture({ texture }, new Uint32Array(1), {}, [1])).toThrow(/rgb9e5ufloat/);
});
