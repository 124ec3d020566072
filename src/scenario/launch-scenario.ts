// The scenario behind `detcheck check`: it uploads a launch file's bindings, dispatches once, and returns what is writable.

import { getOrCreate } from '../base/collections.js';
import type { BufferResource, TextureResource } from '../base/launch.js';
import { type Binding, bindingAt } from '../base/launch.js';
import { readLaunchFile } from '../formats/launch-file.js';
import { roundUp } from '../numeric/multiples.js';
import { ROW_ALIGNMENT_BYTES, texelFormat } from '../numeric/texel.js';
import type { BoundVariable } from '../wgsl/tree.js';
import type { TextureType } from '../wgsl/types.js';
import { defineScenario } from './types.js';

interface Bound {
  resource: GPUBindingResource;
  /** Records whatever it takes to have the contents in a buffer. */
  output(encoder: GPUCommandEncoder): GPUBuffer;
}

const launchFiles = new Map<string, ReturnType<typeof readLaunchFile>>();

function launchAt(path: string): ReturnType<typeof readLaunchFile> {
  return getOrCreate(launchFiles, path, () => readLaunchFile(path));
}

function isWritable({ type, space, access }: BoundVariable): boolean {
  return type.kind === 'texture'
    ? type.flavor === 'storage' && type.access !== 'read'
    : space === 'storage' && access !== 'read';
}

function bindBuffer(device: GPUDevice, { name, space }: BoundVariable, { bytes }: BufferResource): Bound {
  const usage = GPUBufferUsage.COPY_SRC | (space === 'uniform' ? GPUBufferUsage.UNIFORM : GPUBufferUsage.STORAGE);
  const buffer = device.createBuffer({ label: name, size: roundUp(bytes.length, 4), usage, mappedAtCreation: true });
  new Uint8Array(buffer.getMappedRange()).set(bytes);
  buffer.unmap();
  return { resource: { buffer }, output: () => buffer };
}

function bindTexture(device: GPUDevice, name: string, type: TextureType, { format, levels }: TextureResource): Bound {
  const binding = type.flavor === 'storage' ? GPUTextureUsage.STORAGE_BINDING : GPUTextureUsage.TEXTURE_BINDING;
  const texture = device.createTexture({
    label: name,
    format,
    size: levels[0].size,
    mipLevelCount: levels.length,
    dimension: type.dimension === '1d' || type.dimension === '3d' ? type.dimension : '2d',
    usage: binding | GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST,
  });
  const rowBytes = (width: number): number => width * (texelFormat(format)?.byteLength ?? 0);
  for (const [mipLevel, { size, bytes }] of levels.entries()) {
    const layout = { bytesPerRow: rowBytes(size[0]), rowsPerImage: size[1] };
    device.queue.writeTexture({ texture, mipLevel }, bytes as GPUAllowSharedBufferSource, layout, size);
  }
  return {
    resource: texture.createView({ dimension: type.dimension.replace('_', '-') as GPUTextureViewDimension }),
    output(encoder) {
      const [width, height, depth] = levels[0].size;
      const bytesPerRow = roundUp(rowBytes(width), ROW_ALIGNMENT_BYTES);
      const usage = GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
      const buffer = device.createBuffer({ label: name, size: bytesPerRow * height * depth, usage });
      encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow, rowsPerImage: height }, levels[0].size);
      return buffer;
    },
  };
}

export default defineScenario({
  params: { launch: { default: '', description: 'The path of the launch file' } },

  // A kernel alone has no say in what its results should be, and a reproducer's inputs may already hold NaN.
  outputs: ({ launch }) =>
    Object.fromEntries(
      launchAt(launch)
        .program.bindings.filter(isWritable)
        .map(({ name }) => [name, { allowNaN: true }]),
    ),

  run({ device, params }) {
    const { launch, program } = launchAt(params.launch);
    const { code, file, entryPoint, constants, workgroups, immediates } = launch;
    const module = device.createShaderModule({ label: file, code });
    const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module, entryPoint, constants } });
    const bound = program.bindings.map((variable) => {
      const { resource } = bindingAt(launch.bindings, variable) as Binding;
      if (resource.kind === 'buffer') return { variable, ...bindBuffer(device, variable, resource) };
      return { variable, ...bindTexture(device, variable.name, variable.type as TextureType, resource) };
    });

    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    for (const group of new Set(program.bindings.map((variable) => variable.group))) {
      const entries = bound.flatMap(({ variable, resource }) =>
        variable.group === group ? { binding: variable.binding, resource } : [],
      );
      pass.setBindGroup(group, device.createBindGroup({ layout: pipeline.getBindGroupLayout(group), entries }));
    }
    if (immediates) pass.setImmediates(0, immediates as GPUAllowSharedBufferSource);
    pass.dispatchWorkgroups(...workgroups);
    pass.end();
    const outputs = bound.flatMap(({ variable, output }) =>
      isWritable(variable) ? [[variable.name, output(encoder)]] : [],
    );
    device.queue.submit([encoder.finish()]);
    return Object.fromEntries(outputs);
  },
});
