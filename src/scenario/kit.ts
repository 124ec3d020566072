// Shorthand for the WebGPU calls that every compute program repeats. All that it returns is plain WebGPU.
import { readFileSync } from 'node:fs';
import { getOrCreate } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { unknownName } from '../base/suggest.js';
import { readRanges } from '../reduce/buffers.js';

/** Work that can be added to a pass: a kit's dispatch, or a prepared reduction. */
export interface Recordable {
  record(pass: GPUComputePassEncoder): void;
}

/** A dispatch of one entry point. `bindings` holds every buffer that it uses, under its name in the shader. */
export type Dispatcher = (
  entryPoint: string,
  workgroups: number | readonly number[],
  bindings: Record<string, GPUBuffer>,
) => Recordable;

export interface Kit {
  /** A storage or uniform buffer that holds `contents`, or that many 4-byte words of zero. */
  buffer(label: string, contents: number | ArrayBufferView): GPUBuffer;
  /** Compiles a shader whose resources are all in group 0. Each pipeline is labelled `label.entryPoint`. */
  shader(label: string, code: string): Dispatcher;
  /** Runs the work in order, in one pass and one submit. */
  submit(...work: Recordable[]): void;
  /** A buffer's bytes, after all work submitted so far. */
  read(buffer: GPUBuffer): Promise<ArrayBuffer>;
}

/** Joins WGSL files that lie beside `base` (pass `import.meta.url`), and declares each constant after them. */
export function readWgsl(
  base: string | URL,
  files: readonly string[],
  constants: Record<string, number | boolean> = {},
): string {
  const declarations = Object.entries(constants).map(([name, value]) => {
    const literal = typeof value === 'number' && !Number.isSafeInteger(value) ? value.toExponential() : value;
    return `const ${name} = ${literal};`;
  });
  // The decoder drops a byte-order mark, which WebGPU refuses.
  const texts = files.map((file) => new TextDecoder().decode(readFileSync(new URL(file, base))));
  return [...texts, ...declarations].join('\n');
}

function bindingNumbers(code: string): Map<string, number> {
  const declarations = code
    .replace(/\/\/.*|\/\*[\s\S]*?\*\//g, '')
    .matchAll(/@binding\(\s*(\d+)[^;]*?\bvar\s*<[^>]*>\s*(\p{XID_Continue}+)/gu);
  return new Map(Array.from(declarations, ([, binding, name = '']) => [name, Number(binding)]));
}

function createDispatcher(device: GPUDevice, shaderLabel: string, code: string): Dispatcher {
  const module = device.createShaderModule({ label: shaderLabel, code });
  const numbers = bindingNumbers(code);
  const pipelines = new Map<string, GPUComputePipeline>();

  return (entryPoint, workgroups, bindings) => {
    const label = `${shaderLabel}.${entryPoint}`;
    const pipeline = getOrCreate(pipelines, entryPoint, () =>
      device.createComputePipeline({ label, layout: 'auto', compute: { module, entryPoint } }),
    );

    const entries = Object.entries(bindings).map(([name, buffer]) => {
      const binding = numbers.get(name);
      if (binding === undefined) throw new InputError(`${label}: ${unknownName('buffer', name, [...numbers.keys()])}`);
      return { binding, resource: { buffer } };
    });
    const group = device.createBindGroup({ label, layout: pipeline.getBindGroupLayout(0), entries });
    const [x = 1, y = 1, z = 1] = [workgroups].flat();
    return {
      record(pass) {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        pass.dispatchWorkgroups(x, y, z);
      },
    };
  };
}

export function createKit(device: GPUDevice): Kit {
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
  return {
    buffer(label, contents) {
      const size = typeof contents === 'number' ? 4 * contents : contents.byteLength;
      const buffer = device.createBuffer({ label, size, usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST });
      if (typeof contents !== 'number') device.queue.writeBuffer(buffer, 0, contents.buffer, contents.byteOffset, size);
      return buffer;
    },

    shader: (label, code) => createDispatcher(device, label, code),

    submit(...work) {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      for (const item of work) item.record(pass);
      pass.end();
      device.queue.submit([encoder.finish()]);
    },

    read: (buffer) => readRanges(device, `${buffer.label} read-back`, [{ buffer, offset: 0, size: buffer.size }]),
  };
}
