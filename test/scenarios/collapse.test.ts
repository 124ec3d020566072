import { expect, test } from 'vitest';
import collapse from '../../scenarios/collapse/scenario.js';
import { describeDawn } from '../support/dawn.js';
import { largestDifference, relativeError, runOnce } from './support.js';

const cellWidth = (size) => 32 / 9 / size;
const centreOf = (index, size) =>
  [1, size, size ** 2].map((stride) => ((Math.floor(index / stride) % size) + 0.5) * cellWidth(size) - 16 / 9);

function energies({ state, potential, clock }) {
  const volume = cellWidth(Math.cbrt(potential.length)) ** 3;
  let [mass, kinetic, gas, gravitational] = [0, 0, 0, 0];
  potential.forEach((phi, cell) => {
    const density = state[5 * cell];
    mass += density * volume;
    kinetic +=
      (0.5 * volume * (state[5 * cell + 1] ** 2 + state[5 * cell + 2] ** 2 + state[5 * cell + 3] ** 2)) / density;
    gas += state[5 * cell + 4] * volume;
    gravitational += 0.5 * density * phi * volume;
  });
  return { time: clock[0], mass, kinetic, gravitational, total: gas + gravitational };
}

/** The largest residual of Poisson's equation away from the walls. */
function residual({ state, potential: phi }, size) {
  return phi.reduce((largest, here, cell) => {
    if (centreOf(cell, size).some((x) => Math.abs(x) > 16 / 9 - cellWidth(size))) return largest;
    const sum = [1, size, size ** 2].reduce((sum, step) => sum + phi[cell - step] + phi[cell + step] - 2 * here, 0);
    return Math.max(largest, Math.abs(sum / cellWidth(size) ** 2 - 4 * Math.PI * state[5 * cell]));
  }, 0);
}

describeDawn('collapse', () => {
  test.each(['naive', 'tree', 'exact'])('starts with the known mass and energies in %s mode', async (mode) => {
    const { totals } = await runOnce(collapse, { size: 32, steps: 0 }, { mode });
    expect(largestDifference(totals.subarray(0, 4), [1.011223, 0, 0.095787, -0.677507])).toBeLessThan(3e-6);
  });

  test('starts with the potential of the analytic cloud', async () => {
    const { potential } = await runOnce(collapse, { size: 32, steps: 0 });
    const exact = potential.map((_, cell) => {
      const r = Math.hypot(...centreOf(cell, 32));
      return r < 1 ? r - 2 : -1 / r;
    });
    expect(largestDifference(potential, exact)).toBeCloseTo(0.015, 2);
  });

  test('cuts the residual about tenfold in each V-cycle', async () => {
    const after = async (firstCycles) => residual(await runOnce(collapse, { size: 32, steps: 0, firstCycles }), 32);
    expect(Math.sqrt((await after(1)) / (await after(3)))).toBeGreaterThan(10);
  });

  test('gets the far field of an off-centre cloud better with each multipole order', async () => {
    const errors = [];
    for (const order of [0, 1, 2, 4]) {
      const { potential, totals } = await runOnce(collapse, { size: 32, steps: 0, offset: 0.5, order });
      const wall = Array.from({ length: 32 * 32 }, (_, row) => 32 * row + 31);
      const exact = wall
        .map((cell) => centreOf(cell, 32))
        .map(([x, y, z]) => -totals[0] / Math.hypot(x - 0.5, y - 0.25, z - 0.125));
      errors.push(
        largestDifference(
          exact,
          wall.map((cell) => potential[cell]),
        ),
      );
    }
    for (let index = 1; index < errors.length; index++) expect(errors[index]).toBeLessThan(errors[index - 1] / 2.5);
  });

  // The known peaks come from a two-stage Runge-Kutta scheme on the same grid, so only a few per cent can be asked.
  test('follows the known energy history at 32³', async () => {
    const { steps } = await runOnce(collapse, { size: 32, steps: 100, cycles: 2 }, { watch: energies });
    const fastest = steps.reduce((a, b) => (b.kinetic > a.kinetic ? b : a));
    const deepest = steps.reduce((a, b) => (b.gravitational < a.gravitational ? b : a));
    expect(relativeError(fastest.kinetic, 0.443)).toBeLessThan(0.04);
    expect(relativeError(fastest.time, 1.05)).toBeLessThan(0.02);
    expect(relativeError(deepest.gravitational, -2.46)).toBeLessThan(0.04);
    expect(relativeError(deepest.time, 1.19)).toBeLessThan(0.02);
    for (const { mass, total } of steps) {
      expect(relativeError(mass, 1.011223)).toBeLessThan(2e-5);
      expect(relativeError(total, 0.095787 - 0.677507)).toBeLessThan(3e-4);
    }
  });

  test('differs only by round-off between the two ways to write r^(-l-1)', async () => {
    const fromRadius = await runOnce(collapse);
    const fromSquare = await runOnce(collapse, { falloff: 'square' });
    const difference = largestDifference(fromRadius.potential, fromSquare.potential);
    expect(difference).toBeGreaterThan(0);
    expect(difference).toBeLessThan(1e-4);
  });
});
