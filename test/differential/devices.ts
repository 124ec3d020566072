// Runs one shader on Dawn and on the CPU engine.
import { openDevice } from '../../src/device/open.js';
import { dawnDevice, download, upload, validated } from '../support/dawn.js';

export const { device: cpuDevice } = await openDevice({ engine: 'cpu' });

/** Binds each typed array in order, and returns the last one's contents afterwards. */
export function runOn(device, code, buffers, workgroups = 1) {
  return validated(device, () => {
    const module = device.createShaderModule({ code });
    const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
    const entries = buffers.map((data, binding) => ({ binding, resource: { buffer: upload(device, data) } }));
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(workgroups);
    pass.end();
    device.queue.submit([encoder.finish()]);
    return download(device, entries.at(-1).resource.buffer);
  });
}

/** The last buffer after each has run, in its own kind of typed array. */
export async function runOnBoth(code, buffers, workgroups = 1) {
  const Output = buffers.at(-1).constructor;
  return {
    dawn: new Output(await runOn(await dawnDevice(), code, buffers, workgroups)),
    cpu: new Output(await runOn(cpuDevice, code, buffers, workgroups)),
  };
}
