// For tests that need Dawn and an adapter. They skip visibly where there is none, but fail in CI.
import { describe, test } from 'vitest';
import { dawnInstance, installGlobals } from '../../src/device/dawn.js';
import { openDevice } from '../../src/device/open.js';

installGlobals();

export const hasAdapter = (await dawnInstance().requestAdapter()) !== null;
const skip = !hasAdapter && !process.env.CI;

export const describeDawn = describe.skipIf(skip);
export const testDawn = test.skipIf(skip);

let shared: Promise<GPUDevice> | undefined;

/** One Dawn device for the whole test file, with every feature and limit. Do not destroy it. */
export function dawnDevice(): Promise<GPUDevice> {
  shared ??= openDevice({ engine: 'gpu' }).then(({ device }) => device);
  return shared;
}

/** The result of `work`; throws if it caused a validation error, which WebGPU would pass over in silence. */
export async function validated(device, work) {
  device.pushErrorScope('validation');
  const [outcome] = await Promise.allSettled([(async () => work())()]);
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}

/** A storage buffer holding a copy of a typed array. */
export function upload(device, data, usage = GPUBufferUsage.STORAGE) {
  const buffer = device.createBuffer({
    size: data.byteLength,
    usage: usage | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST,
  });
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

/** A copy of the buffer's contents after all work submitted so far. */
export async function download(device, buffer): Promise<ArrayBuffer> {
  const staging = device.createBuffer({ size: buffer.size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const contents = staging.getMappedRange().slice(0);
  staging.destroy();
  return contents;
}
