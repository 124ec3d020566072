// What the benchmarks do with a device of their own.
import { createKit, type Launch } from 'detcheck';

export interface BoundLaunch {
  /** In the order of the launch's bindings. */
  buffers: GPUBuffer[];
  record(pass: GPUComputePassEncoder, times?: number): void;
}

/** Invalid work is skipped in silence, and would be timed as very fast. */
export function throwOnErrors(device: GPUDevice): void {
  device.addEventListener('uncapturederror', (event) => {
    throw new Error((event as GPUUncapturedErrorEvent).error.message);
  });
}

/** Compiles and uploads a launch whose bindings are all buffers in group 0. */
export function bindLaunch(
  device: GPUDevice,
  { code, entryPoint, workgroups, bindings }: Launch,
  module = device.createShaderModule({ code }),
): BoundLaunch {
  const kit = createKit(device);
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module, entryPoint } });
  const entries = bindings.flatMap(({ binding, resource }) =>
    resource.kind === 'buffer' ? [{ binding, resource: { buffer: kit.buffer(`${binding}`, resource.bytes) } }] : [],
  );
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  return {
    buffers: entries.map(({ resource }) => resource.buffer),
    record(pass, times = 1) {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      for (let round = 0; round < times; round++) pass.dispatchWorkgroups(...workgroups);
    },
  };
}
