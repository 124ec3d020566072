import { describe, expect, test } from 'vitest';
import { hostSolver } from '../../scenarios/burn/host.js';
import { SPECIES } from '../../scenarios/burn/network.js';
import { F64_RANGE, freeFall } from '../../scenarios/burn/problem.js';
import burn from '../../scenarios/burn/scenario.js';
import { describeDawn } from '../support/dawn.js';
import { referenceOf, relativeError, runOnce } from './support.js';

// From state_over_time.txt and reference_solution.out of Microphysics' burn_cell_primordial_chem.
const PUBLISHED = [
  { steps: 1, T: 107.183, E: 9.79623e-5, H: 1.10001, H2: 2.7594e-6 },
  { steps: 37, T: 616.965, E: 5.41754e-4, H: 33.9965, H2: 5.18186e-3 },
  { steps: 73, T: 270.463, E: 2.77586e-3, H: 1050.55, H2: 0.35414 },
  { steps: 181, T: 707.956, E: 0.65131, H: 3.09979e7, H2: 28147.8 },
  { steps: 289, T: 1081.53, E: 158.879, H: 9.82795e10, H2: 4.0953e11 },
  { steps: 361, T: 1979.49, E: 4072.91, H: 5.38536e13, H2: 4.11375e14 },
  { steps: 433, T: 3032.996, E: 19919.8, H: 1.619223e17, H2: 3.378777e17 },
];

const byName = (values) => Object.fromEntries(SPECIES.map((name, index) => [name, values[index]]));

function expectPublished({ temperature, species }, published) {
  expect(relativeError(temperature[0], published.T)).toBeLessThan(2e-3);
  for (const name of ['E', 'H', 'H2']) expect(relativeError(byName(species)[name], published[name])).toBeLessThan(3e-3);
}

describe('burn on the host', () => {
  test.each(PUBLISHED)('gives the published state after step $steps', async (published) => {
    expectPublished(await referenceOf(burn, { zones: 1, steps: published.steps, deuterium: 0 }), published);
  });

  test.each([20, 300, 433])('conserves nuclei and charge through %i steps', async (steps) => {
    const n = byName((await referenceOf(burn, { zones: 1, steps })).species);
    const { nH } = freeFall(steps).at(-1);
    expect(relativeError(n.H + n.Hp + n.Hm + 2 * n.H2 + 2 * n.H2p + n.HD + n.HDp, nH)).toBeLessThan(1e-14);
    expect(relativeError(n.D + n.Dp + n.Dm + n.HD + n.HDp, 3e-5 * nH)).toBeLessThan(1e-14);
    expect(relativeError(n.Hp + n.H2p + n.Dp + n.HDp + n.HEp + 2 * n.HEpp, n.E + n.Hm + n.Dm)).toBeLessThan(1e-14);
  });

  test('finds He++ far below the range of f32, and every other species inside it', () => {
    const steps = freeFall(433);
    const { species } = hostSolver(
      steps,
      { deuterium: 3e-5, iterations: 8 },
      { ...F64_RANGE, NEGLIGIBLE: 1e-150 },
    )(100);
    const { HEpp, ...others } = byName(species.map((density) => density / steps.at(-1).nH));
    expect(Math.log10(HEpp)).toBeCloseTo(-95.7, 0);
    expect(Math.min(...Object.values(others))).toBeGreaterThan(1e-30);
  });
});

describeDawn('burn on a device', () => {
  test('gives the published history in f32, and the species of the f64 run', async () => {
    const outputs = await runOnce(burn, { zones: 1 });
    for (const { steps, T } of PUBLISHED)
      expect(relativeError(outputs.history[(steps - 1) / 36], T)).toBeLessThan(2e-3);
    expectPublished(outputs, PUBLISHED.at(-1));
    const expected = byName((await referenceOf(burn, { zones: 1 })).species);
    for (const [name, value] of Object.entries(byName(outputs.species))) {
      if (name === 'HEpp') expect(value).toBe(0);
      else expect(relativeError(value, expected[name]), name).toBeLessThan(1e-3);
    }
  });

  test('retries in halves when Newton runs out of iterations, and counts zones that still fail', async () => {
    const retried = await runOnce(burn, { zones: 3, iterations: 4 });
    expect(retried.notes.retries).toBeGreaterThan(0);
    expect(retried.notes['failed zones']).toBe(0);
    expect(relativeError(retried.temperature[1], 3032.996)).toBeLessThan(1e-4);

    const hopeless = { zones: 3, steps: 2, iterations: 1 };
    expect((await runOnce(burn, hopeless)).notes).toMatchObject({ 'failed zones': 3, retries: 21 });
    expect((await referenceOf(burn, hopeless)).notes).toMatchObject({ 'failed zones': 3, retries: 21 });
  });
});
