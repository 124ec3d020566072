// NaN bits make an output wrong only where they are a float.
import { expect, test } from 'vitest';
import { kernel, runScenario } from '../support/scenario.js';

const PARTICLE = { y: 'Particle', declarations: 'struct Particle { at: vec3f, cell: i32, mass: f32 }' };
const PADDED = { y: 'Padded', declarations: 'struct Padded { mass: f32, spin: vec2f }' };
const HALVES = { y: 'Halves', declarations: 'struct Halves { a: f16, b: f16, id: u32 }' };
const NAN = 'sqrt(x[i] - 1.0)';
const AS_FLOATS = { members: "outputs: { z: { type: 'f32' } }," };

const write = (body, types) =>
  `apply(${JSON.stringify((types === HALVES ? 'enable f16; ' : '') + kernel(body, types))}, 1, { x, y: z });`;
/** `z` has this many words for each invocation, and starts with every bit set, which is a NaN of any float type. */
const poisoned = (words, ...steps) =>
  `const z = kit.buffer('z', new Int32Array(64 * ${words}).fill(-1)); ${steps.join(' ')}`;
const nansOf = async (body, options) => {
  const { scenario } = await runScenario(`${body} return { z };`, options);
  expect(scenario.problems).toEqual([]);
  return scenario.findings.map(({ cause, element, count }) => `${cause} ${element} ${count}`);
};

const VECTORS = poisoned(4, write('y[i] = vec3f(x[i]);', { y: 'vec3f' }));
const PARTICLES = poisoned(8, write('y[i] = Particle(vec3f(x[i]), -1, 1.0);', PARTICLE));
const COPY = `const from = z; { const z = kit.buffer('copy', 256), encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(from, 0, z, 0, 1024); device.queue.submit([encoder.finish()]); return { z }; }`;

test.each([
  ['the padding of vec3f', VECTORS],
  ['the padding of a structure', poisoned(4, write('y[i] = Padded(1.0, vec2f(x[i]));', PADDED))],
  ['the padding of a matrix', poisoned(8, write('y[i] = mat2x3f();', { y: 'mat2x3f' }))],
  ['padding that is declared as floats', VECTORS, AS_FLOATS],
  ['padding that is compared with the CPU engine', VECTORS, { args: ['--against=cpu'] }],
  ['padding that was copied', `${VECTORS} ${COPY}`],
  ['padding that only a checkpoint holds', `${VECTORS} checkpoint({ z }); return { y };`],
  ['an integer member', PARTICLES],
  ['an integer member that is declared as a float', PARTICLES, AS_FLOATS],
  [
    'integers that replaced floats',
    poisoned(8, write('y[i] = 0.0;'), write('y[i] = Particle(vec3f(), -1, 1.0);', PARTICLE)).replace(
      'fill(-1)',
      'fill(0)',
    ),
  ],
])('there is none in %s', async (_, body, options = {}) => expect(await nansOf(body, options)).toEqual([]));

test.each([
  ['a vec3f', poisoned(4, write(`y[i] = vec3f(0.0, 0.0, ${NAN});`, { y: 'vec3f' })), 'z[2] 1'],
  [
    'a structure that also holds integers',
    poisoned(8, write(`y[i] = Particle(vec3f(), -1, ${NAN});`, PARTICLE)),
    'z[0].mass 1',
  ],
  ['an f16 member', poisoned(2, write(`y[i] = Halves(0, f16(${NAN}), 0xffffffff);`, HALVES)), 'z[0].b 1'],
  [
    'a fourth component that the last shader takes for padding',
    poisoned(4, write(`y[i] = vec4f(vec3f(), ${NAN});`, { y: 'vec4f' }), write('y[i] += 1.0;', { y: 'vec3f' })),
    'z[3] 1',
  ],
  [
    'integers that are declared as floats',
    poisoned(1, write(`y[i] = bitcast<u32>(${NAN});`, { y: 'u32' })),
    'z[0] 1',
    AS_FLOATS,
  ],
  [
    'a member that is declared as a float and given the bits of one',
    poisoned(8, write(`y[i] = Particle(vec3f(), bitcast<i32>(${NAN}), 1.0);`, PARTICLE)),
    'z[3] 1',
    AS_FLOATS,
  ],
])('it is found in %s', async (_, body, found, options = {}) => {
  expect(await nansOf(body, options)).toEqual([`nan ${found}`]);
});
