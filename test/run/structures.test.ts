// In an output of structures, floats may differ by round-off and integers may not.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { kernel, runScenario } from '../support/scenario.js';

const PARTICLE = { y: 'Particle', declarations: 'struct Particle { mass: f32, id: u32 }' };
const particles = (value) =>
  `const z = kit.buffer('z', 128); apply(${JSON.stringify(kernel(`y[i] = Particle(${value});`, PARTICLE))}, 1, { x, y: z }); return { z };`;

test.each([
  ['round-off in a float', '(x[i] + 1.0) * 1.0000002, 1000000u', []],
  ['a wrong float', 'x[i] + 2.0, 1000000u', ['z.floats']],
  ['an integer that is off by one', 'x[i] + 1.0, 1000001u', ['z.others']],
])('against saved outputs, %s', async (_, value, failing) => {
  const { cwd } = await runScenario(particles('x[i] + 1.0, 1000000u'), { args: ['--save=saved'] });
  const { variant } = await runScenario(particles(value), { args: [`--against=${join(cwd, 'saved')}`] });
  const { fields } = variant.references[0];
  expect(fields.some(({ differing }) => differing > 0)).toBe(true);
  expect(fields.filter(({ passed }) => !passed).map(({ name }) => name)).toEqual(failing);
});

test.each([
  ['round-off in a float', 'Particle(sum, 1u)', 'warning'],
  ['an integer', 'Particle(sum, bitcast<u32>(sum))', 'error'],
])('a subgroup size that moves %s', async (_, result, severity) => {
  const partial = `enable subgroups; ${kernel('let sum = subgroupAdd(1.0 + 0.37 * sin(x[i])); if (subgroupElect()) { y[i] = sum; }')}`;
  const total = kernel(`var sum = 0.0; for (var j = 0u; j < 64u; j++) { sum += x[j]; } y[i] = ${result};`, PARTICLE);
  const { scenario } = await runScenario(`const z = kit.buffer('z', 128);
    apply(${JSON.stringify(partial)}); apply(${JSON.stringify(total)}, 1, { x: y, y: z }); return { z };`);
  expect(scenario.findings).toMatchObject([{ kind: 'subgroup-size', severity, reach: { outcome: 'output' } }]);
});
