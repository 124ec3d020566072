import { expect, test } from 'vitest';
import { burnGrid, carbonBurnt, DT, rate, screening } from '../../scenarios/react/reference.js';
import { relativeError } from './support.js';

test.each([
  [2e9, 7e8, 0.8, 1.511837e-15, 7.003501, 1.77462e-4],
  [1e8, 7e8, 0.5, 1.511837e-15, 2.507484, 3.8659e-8],
  [2e9, 5e8, 0.5, 2.943102e-20, 9.800864, 2.21338e-8],
  [1e8, 5e7, 0.5, 1.63365e-72, 35.237936, 6.84793e-51],
])(
  'the reference burns carbon at the known rate for density %d and temperature %d',
  (rho, T, carbon, lambda, h, wdot) => {
    const X = [carbon, 0.1, 0.9 - carbon];
    expect(relativeError(rate(T), lambda)).toBeLessThan(1e-6);
    expect(screening(rho, T, X)).toBeCloseTo(h, 5);
    expect(relativeError(carbonBurnt(rho, T, X) / DT, wdot)).toBeLessThan(1e-5);
  },
);

test('the hottest, densest and most carbon-rich zone releases the known power', () => {
  const { rho_Hnuc } = burnGrid(16);
  expect(relativeError(rho_Hnuc[15 + 16 * (15 + 16 * 7)], 1.9879e23)).toBeLessThan(1e-4);
});
