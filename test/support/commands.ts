// Shorthand for the WebGPU calls that the device tests repeat.

export function pipelineOf(device, code, { layout = 'auto' } = {}) {
  return device.createComputePipeline({ layout, compute: { module: device.createShaderModule({ code }) } });
}

export function storageLayout(device, length, buffer = {}) {
  const entry = (_, binding) => ({
    binding,
    visibility: GPUShaderStage.COMPUTE,
    buffer: { type: 'storage', ...buffer },
  });
  return device.createBindGroupLayout({ entries: Array.from({ length }, entry) });
}

export function bindGroup(device, layout, resources) {
  return device.createBindGroup({ layout, entries: resources.map((resource, binding) => ({ binding, resource })) });
}

export function dispatch(device, pass, pipeline, resources, workgroups = 1) {
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, bindGroup(device, pipeline.getBindGroupLayout(0), resources));
  pass.dispatchWorkgroups(workgroups);
}

/** Submits one compute pass. */
export function submit(device, record) {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  record(pass);
  pass.end();
  device.queue.submit([encoder.finish()]);
}
