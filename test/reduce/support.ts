// Runs the reductions' tests on Dawn and on the CPU engine.
import { describe } from 'vitest';
import { openDevice } from '../../src/device/open.js';
import { dawnDevice, describeDawn, download, upload, validated } from '../support/dawn.js';

let cpu: Promise<GPUDevice> | undefined;

export function cpuDevice() {
  cpu ??= openDevice({ engine: 'cpu' }).then(({ device }) => device);
  return cpu;
}

/** `define` gets a function that opens the device. */
export function describeEngines(name, define) {
  describeDawn(`${name} on Dawn`, () => define(dawnDevice));
  describe(`${name} on the CPU engine`, () => define(cpuDevice));
}

export const bufferOf = (device, values) => upload(device, Float32Array.from(values));

export function submit(device, record) {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
}

/** A reduction's results as the device stores them, and as the host reads them. */
export function bothResults(device, reducer, reduction) {
  return validated(device, async () => {
    const prepared = reducer.prepare(reduction);
    submit(device, prepared.record);
    const results = { f32: [...new Float32Array(await download(device, prepared.result))], f64: await prepared.read() };
    prepared.destroy();
    return results;
  });
}

/** The same device with a lower limit on storage bindings, which it enforces. */
export function withBindingLimit(device, maxStorageBufferBindingSize) {
  const createBindGroup = (descriptor) => {
    if (
      descriptor.entries.some(({ binding, resource }) => binding < 4 && resource.size > maxStorageBufferBindingSize)
    ) {
      throw new Error('A binding is over the limit.');
    }
    return device.createBindGroup(descriptor);
  };
  const limits = { maxStorageBufferBindingSize, maxComputeInvocationsPerWorkgroup: 256, maxComputeWorkgroupSizeX: 256 };
  const overrides = { createBindGroup, limits };
  return new Proxy(overrides, {
    get: (_, key) => overrides[key] ?? (typeof device[key] === 'function' ? device[key].bind(device) : device[key]),
  });
}
