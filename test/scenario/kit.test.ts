import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { openDevice } from '../../src/device/open.js';
import { createKit, readWgsl } from '../../src/scenario/kit.js';
import { scratch } from '../support/cli.js';

const SCALE = `
// @group(0) @binding(7) var<storage> values: array<f32>;
@binding(2) @group(0)
var<storage, read_write> values: array<f32>;
@group(0) @binding(5) var<uniform> größe: f32;
@compute @workgroup_size(1)
fn scale(@builtin(global_invocation_id) id: vec3u) { values[id.x + 2 * id.y] *= größe; }`;

async function cpuKit() {
  return createKit((await openDevice({ engine: 'cpu' })).device);
}

test('binds buffers by name, and runs work in order', async () => {
  const kit = await cpuKit();
  const values = kit.buffer('values', Float32Array.of(9, 1, 2, 3, 4).subarray(1));
  const bindings = { größe: kit.buffer('factor', Float32Array.of(10)), values };
  const shader = kit.shader('test', SCALE);
  kit.submit(shader('scale', [2, 2], bindings), shader('scale', 1, bindings));
  expect([...new Float32Array(await kit.read(values))]).toEqual([100, 20, 30, 40]);
});

test('names a buffer that the shader lacks', async () => {
  const kit = await cpuKit();
  expect(() => kit.shader('test', SCALE)('scale', 1, { value: kit.buffer('values', 4) })).toThrow(
    'test.scale: Unknown buffer "value". Did you mean "values"?',
  );
});

test('declares constants after the files, so that their line numbers hold, and drops byte-order marks', () => {
  const base = pathToFileURL(join(scratch({ 'a.wgsl': '// a', 'b.wgsl': '\ufeff// b' }), 'scenario.ts'));
  expect(readWgsl(base, ['a.wgsl', 'b.wgsl'], { N: 16, BIG: 1e20, ON: true })).toBe(
    '// a\n// b\nconst N = 16;\nconst BIG = 1e+20;\nconst ON = true;',
  );
});
