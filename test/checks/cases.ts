// The race cases as launches, and a short way to write a launch in a test.
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Binding, Launch } from '../../src/base/launch.js';
import { bytesOf } from '../../src/numeric/elements.js';
// @ts-expect-error The cases' loader is plain JavaScript, as a user's scenario may be.
import { caseBindings, caseDispatches, header, markedLines } from '../fixtures/races/case.mjs';

export const CASES_FOLDER = fileURLToPath(new URL('../fixtures/races/', import.meta.url));

const bufferBinding = (binding: number, data: ArrayBufferView): Binding => ({
  group: 0,
  binding,
  resource: { kind: 'buffer', bytes: bytesOf(data) },
});

export function launchOf(code: string, workgroups: number, ...buffers: ArrayBufferView[]): Launch {
  const bindings = buffers.map((data, index) => bufferBinding(index, data));
  return { code, file: 'test.wgsl', entryPoint: 'main', constants: {}, workgroups: [workgroups, 1, 1], bindings };
}

/** A kernel of 64 lanes whose body starts on line 3, with a binding for each `name: type`. */
export function kernel(bindings: string[], body: string, head = '') {
  const declared = bindings.map((text, index) => `@group(0) @binding(${index}) var<storage, read_write> ${text};`);
  const inputs = '@builtin(global_invocation_id) g: vec3u, @builtin(local_invocation_index) l: u32';
  return `${head} ${declared.join(' ')}\n@compute @workgroup_size(64) fn main(${inputs}) {\n${body}\n}`;
}

export const words = (count: number) => new Uint32Array(count);
export const waves = (count: number) => Float32Array.from({ length: count }, (_, index) => Math.sin(index + 1));

/** The launches share their bindings, so each must be run in place before the next is checked. */
export function readCase(name: string) {
  const code = readFileSync(`${CASES_FOLDER}${name}.wgsl`, 'utf8');
  const bindings: Binding[] = caseBindings(code).map(({ data, format, size }: never, index: number) => {
    const plain = bufferBinding(index, data);
    return format
      ? { ...plain, resource: { kind: 'texture', format, levels: [{ size, bytes: bytesOf(data) }] } }
      : plain;
  });
  const launches: Launch[] = caseDispatches(code).map((dispatch: object) => ({
    ...dispatch,
    code,
    file: `${name}.wgsl`,
    constants: {},
    bindings,
  }));
  return { launches, expected: header(code, 'expect') as string, lines: markedLines(code) as number[] };
}

export const CASE_NAMES = readdirSync(CASES_FOLDER)
  .filter((file) => file.endsWith('.wgsl'))
  .map((file) => file.slice(0, -'.wgsl'.length));
