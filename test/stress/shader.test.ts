// The rewritten shader does what the original does, under every seed. It runs here on the CPU engine.
import { expect, test } from 'vitest';
import { UnsupportedError } from '../../src/base/errors.js';
import { deriveSeed } from '../../src/base/random.js';
import { stressShader } from '../../src/stress/shader.js';
import { choicesFor, range } from '../differential/choices.js';
import { INPUT_WORDS, OUTPUT_WORDS, randomProgram, WORKGROUPS } from '../differential/random-program.js';
import { bindingsOf, compile, shader } from '../engine/launch.js';
import { dawnDevice, testDawn, validated } from '../support/dawn.js';

const LIMITS = { maxComputeWorkgroupStorageSize: 16384, maxImmediateSize: 64 };
const stressed = (code, entryPoint?) => stressShader({ code, file: 'a.wgsl', entryPoint, constants: {} }, LIMITS);

/** The last buffer after one dispatch. */
function resultOf(kernel, buffers, workgroups, seed = 0) {
  const copies = buffers.map((data) => data.slice());
  const immediates = new Uint8Array(Uint32Array.of(deriveSeed(seed)).buffer);
  kernel.run({ workgroups, bindings: bindingsOf(copies), immediates });
  return [...copies.at(-1)];
}

const resultsUnderSeeds = (code, words, workgroups = [1, 1, 1]) => {
  const kernel = compile(stressed(code).code);
  return range(16).map((seed) => resultOf(kernel, [new Uint32Array(words)], workgroups, seed));
};
const distinct = (results) => new Set(results.map(String)).size;

test.each(range(8))('random program %i keeps its result', (seed) => {
  const code = randomProgram(seed);
  const buffers = [Uint32Array.from({ length: INPUT_WORDS }, choicesFor(seed).word), new Uint32Array(OUTPUT_WORDS)];
  const [plain, rewritten] = [code, stressed(code).code].map((each) => compile(each));
  const expected = resultOf(plain, buffers, [WORKGROUPS, 1, 1]);
  for (const run of range(4)) expect(resultOf(rewritten, buffers, [WORKGROUPS, 1, 1], run)).toEqual(expected);
});

test.each([
  ['3, 2, 2', [5, 3, 2]],
  ['64', [7, 1, 1]],
  ['1', [1, 1031, 1]],
])('with workgroups of %s every invocation runs once, and its ids agree', (size, workgroups) => {
  const code = `
    struct Ids { @builtin(local_invocation_id) local: vec3u, @builtin(workgroup_id) group: vec3u }
    @group(0) @binding(0) var<storage, read_write> out: array<array<vec4u, 3>>;
    @compute @workgroup_size(${size}) fn main(
      ids: Ids, @builtin(global_invocation_id) global: vec3u, @builtin(global_invocation_index) at: u32,
      @builtin(local_invocation_index) lane: u32, @builtin(workgroup_index) group: u32, @builtin(num_workgroups) count: vec3u,
    ) {
      out[at][0] += vec4(ids.local, lane);
      out[at][1] += vec4(ids.group, group);
      out[at][2] += vec4(global, count.y);
    }`;
  const words = 12 * 1031;
  const expected = resultOf(compile(code), [new Uint32Array(words)], workgroups);
  expect(distinct([expected, ...resultsUnderSeeds(code, words, workgroups)])).toBe(1);
});

test('the order of lanes and of workgroups follows the seed', () => {
  expect(distinct(resultsUnderSeeds(shader('out[0] = l;', { size: 64 }), 1))).toBeGreaterThan(8);
  expect(distinct(resultsUnderSeeds(shader('out[0] = w;'), 1, [64, 1, 1]))).toBeGreaterThan(8);
});

test('lanes stay in place beside subgroup operations, and workgroups too where a loop may be waiting', () => {
  const lanes = shader('out[l] = subgroupInclusiveAdd(l);', { size: 64, enable: 'enable subgroups;' });
  expect(distinct(resultsUnderSeeds(lanes, 64))).toBe(1);
  const waiting = shader('while (atomicLoad(&turn) > 0) {} out[0] = g;', {
    size: 8,
    header: 'var<workgroup> turn: atomic<u32>;',
  });
  expect(resultsUnderSeeds(waiting, 1, [8, 1, 1]).flat()).toEqual(range(16).map(() => 63));
});

test('a stray store lands in varying places', () => {
  expect(distinct(resultsUnderSeeds(shader('out[l + 11] = 1;'), 8))).toBeGreaterThan(1);
});

test('a pause comes between the load and the store of an update, and stays out of a loop that only reads', () => {
  const { code } = stressed(shader('out[0]++; var sum = 0u; for (var i = 0; i < 9; i++) { sum += out[1]; }'));
  expect(code.replaceAll('stress_', '')).toContain(
    'pause(); out[0]+= hold0(1) ; var sum = 0u; pause(); for (var i = 0; i < 9; i++) { sum += out[1]; }',
  );
});

const AWKWARD = `
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<immediate> scale: vec2u;
fn put(stress_state: u32) { @diagnostic(off, derivative_uniformity) if (out[1] < 9) { out[0] = stress_state; } }
@fragment
fn paint() { put(1); }
@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) // a comment
        group: vec3u) {
  if (group.x < scale.x) { workgroupBarrier(); }
  for (out[2] = 0; out[2] < 2; out[2]++) {}
  put(scale.y); // marker
} // no line break follows`.replaceAll('\n', '\r\n');

test('lines keep their numbers, and the shader keeps its own immediates', () => {
  const { code, seedOffset } = stressed(AWKWARD);
  const markerLine = (text) => text.split('\r\n').findIndex((line) => line.endsWith('marker'));
  expect([markerLine(code), seedOffset]).toEqual([markerLine(AWKWARD), 8]);
  const immediates = new Uint8Array(Uint32Array.of(1, 7, 99, 0).buffer);
  const out = new Uint32Array(3);
  compile(code).run({ workgroups: [1, 1, 1], bindings: bindingsOf([out]), immediates });
  expect([...out]).toEqual([7, 0, 2]);
});

testDawn('Dawn accepts the rewritten code, uniformity included', async () => {
  const device = await dawnDevice();
  for (const code of [AWKWARD, ...range(8).map(randomProgram)]) {
    await expect(validated(device, () => device.createShaderModule(stressed(code)))).resolves.toBeDefined();
  }
});

test('a shader that leaves no room goes without stalls, or without a varying seed', () => {
  const full = stressed(shader('out[0] = tile[0];', { header: 'var<workgroup> tile: array<u32, 4096>;' }));
  expect(full.code).not.toContain('sink');
  expect(
    stressed(shader('out[0] = u32(m[0].x);', { header: 'var<immediate> m: mat4x4f;' })).seedOffset,
  ).toBeUndefined();
});

test('a shader that hides a needed built-in is refused', () => {
  expect(() => stressed(shader('', { header: 'fn select() {}' }))).toThrow(UnsupportedError);
});
