// Runs a shader on the engine, with typed arrays as the buffers of group 0.
import { compileKernel } from '../../src/engine/kernel.js';
import { parseShader, specialize } from '../../src/wgsl/shader.js';

export const compile = (code, options = {}) =>
  compileKernel(specialize(parseShader(code, 'test.wgsl'), undefined, {}), options);

export const bindingsOf = (resources) =>
  resources.map((resource, binding) => ({
    group: 0,
    binding,
    resource: ArrayBuffer.isView(resource) ? { kind: 'buffer', bytes: new Uint8Array(resource.buffer) } : resource,
  }));

/** Changes the resources in place. */
export const dispatch = (kernel, resources, count = 1, settings = {}) =>
  kernel.run({ workgroups: [count, 1, 1], bindings: bindingsOf(resources), ...settings });

/** A shader with `out: array<TYPE>` at binding 0, in whose body `g`, `l` and `w` are the global, local and group index. */
export const shader = (body, { size = 1, type = 'u32', header = '', enable = '' } = {}) => `${enable}
@group(0) @binding(0) var<storage, read_write> out: array<${type}>; ${header}
@compute @workgroup_size(${size}) fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) l: u32, @builtin(workgroup_id) group: vec3u) { let g = id.x; let w = group.x;
${body} }`;

/** The contents of `out` after the kernel has run on a copy of `initial`, or on that many zeros. */
export function output(kernel, initial, count = 1, settings = {}) {
  const out = typeof initial === 'number' ? new Uint32Array(initial) : initial.slice();
  dispatch(kernel, [out], count, settings);
  return [...out];
}

export const range = (length, valueAt = (index) => index) => Array.from({ length }, (_, index) => valueAt(index));
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const textAt = (code, span) => code.slice(span.start, span.end);

/** Hooks that make each statement so long that the kernel is cut before it. */
export const CUT_EVERYWHERE = { statement: () => `/*${' '.repeat(13_000)}*/` };
