// The same burn in f64, straight from the formulas.

export const DT = 0.1;
const ERGS_PER_GRAM_BURNT = 5.600982e17;

export type Composition = [carbon: number, oxygen: number, magnesium: number];

/** Carbon rises through the first half of the layers, and oxygen through the second. */
export function compositionOf(layer: number, size: number): Composition {
  const half = size / 2;
  const rising = 0.2 + (0.6 * (layer % half)) / (half - 1);
  return layer < half ? [rising, 0.1, 0.9 - rising] : [0.1, rising, 0.9 - rising];
}

/** Caughlan & Fowler 1988. */
export function rate(T: number): number {
  const T9 = T / 1e9;
  const Ta = T9 / (1 + 0.0396 * T9);
  return 4.27e26 * Ta ** (5 / 6) * T9 ** -1.5 * Math.exp(-84.165 / Math.cbrt(Ta) - 2.12e-3 * T9 ** 3);
}

/** The exponent for strong screening, which holds on the whole grid. */
export function screening(rho: number, T: number, [carbon, oxygen, magnesium]: Composition): number {
  const electrons = (rho * (carbon + oxygen + magnesium)) / 2;
  const tau = (4248.719 / 3) * Math.cbrt(7776 / T);
  const b = Math.min((36 * 2.27493e5 * Math.cbrt(electrons / 6)) / (T * tau), 1.6);
  const coupling = b * tau;
  const plasma = (coupling * Math.cbrt(6)) / 36;
  const classical =
    0.896434 * plasma * (12 ** (5 / 3) - 2 * 6 ** (5 / 3)) -
    3.4474 * plasma ** 0.25 * (12 ** (5 / 12) - 2 * 6 ** (5 / 12)) -
    0.5551 * (Math.log(plasma) + (5 / 3) * Math.log(3)) -
    2.996;
  const quantum = tau * (5 / 32 - 0.014 * b - 0.0128 * b * b) + coupling * b * (0.0055 - 0.0098 * b + 0.0048 * b * b);
  return classical - b * b * b * quantum + Math.log(Math.max(0.77, 1 - 0.0562 * b * b * b));
}

/** The mass fraction of carbon that burns in DT. */
export function carbonBurnt(rho: number, T: number, X: Composition): number {
  const k = (rho * Math.exp(screening(rho, T, X)) * rate(T)) / 12;
  return (k * X[0] * X[0] * DT) / (1 + k * X[0] * DT);
}

export function burnGrid(size: number): Record<string, Float64Array> {
  const zones = size ** 3;
  const [density, temperature, rho_Hnuc] = [1, 1, 1].map(() => new Float64Array(zones));
  const [Xnew, Xold, wdot] = [3, 3, 3].map((species) => new Float64Array(species * zones));
  for (let zone = 0; zone < zones; zone++) {
    const rho = 1e8 * 20 ** ((zone % size) / (size - 1));
    const T = 5e7 * 14 ** ((Math.floor(zone / size) % size) / (size - 1));
    const X = compositionOf(Math.floor(zone / size ** 2), size);
    const burnt = carbonBurnt(rho, T, X);
    density[zone] = rho;
    temperature[zone] = T;
    Xold.set(X, 3 * zone);
    Xnew.set([X[0] - burnt, X[1], X[2] + burnt], 3 * zone);
    wdot.set([-burnt / DT, 0, burnt / DT], 3 * zone);
    rho_Hnuc[zone] = (rho * ERGS_PER_GRAM_BURNT * burnt) / DT;
  }
  return { density, temperature, Xnew, Xold, wdot, rho_Hnuc };
}
