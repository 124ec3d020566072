// What both sides share: the gas, the steps of the free fall, and the source of the solver.
import { readWgsl } from 'detcheck';
import { generateNetwork } from './network.ts';

/** Number densities at the start, in cm^-3. */
const START = { ions: 1e-4, atoms: 1, molecules: 1e-6, helium: 0.0775 };
const START_NUCLEI = START.ions + START.atoms + 2 * START.molecules;
const START_DENSITY = 2.192338259e-24;
const GRAVITATIONAL_CONSTANT = 6.674e-8;

const START_COUNT = 128;

const STEPS_PER_SAMPLE = 36;

/** The steps, counted from 1, whose temperatures go into `history`: the published ones, and the last. */
export function sampledSteps(steps: number): number[] {
  const length = Math.ceil((steps - 1) / STEPS_PER_SAMPLE) + 1;
  return Array.from({ length }, (_, sample) => Math.min(STEPS_PER_SAMPLE * sample + 1, steps));
}

/** From 75 to 125 K. A lone zone is the published one, at 100 K; zones past 128 repeat the first 128. */
export function startTemperatures(zones: number): number[] {
  const count = Math.min(zones, START_COUNT);
  return Array.from({ length: count }, (_, zone) => (count === 1 ? 100 : 75 + (50 * zone) / (count - 1)));
}

export interface Step {
  dt: number;
  nH: number;
  density: number;
  freeFallTime: number;
  /** The place in `history` that the step writes, and that later steps may replace. */
  sample: number;
}

/** Each step lasts a tenth of a free-fall time, and starts by compressing the gas by a tenth. */
export function freeFall(steps: number): Step[] {
  const timeAt = (density: number): number => Math.sqrt((3 * Math.PI) / (32 * GRAVITATIONAL_CONSTANT * density));
  return Array.from({ length: steps }, (_, step) => {
    const compression = 1.1 ** (step + 1);
    const density = START_DENSITY * compression;
    return {
      dt: 0.1 * timeAt(density / 1.1),
      nH: START_NUCLEI * compression,
      density,
      freeFallTime: timeAt(density),
      sample: Math.ceil(step / STEPS_PER_SAMPLE),
    };
  });
}

export interface Settings {
  deuterium: number;
  iterations: number;
}

/** The bounds of a float type. Abundances never fall below FLOOR, and count as 0 below NEGLIGIBLE. */
export type FloatRange = { FLOOR: number; NEGLIGIBLE: number; EXPONENT_LIMIT: number };

export const F32_RANGE: FloatRange = { FLOOR: 1e-35, NEGLIGIBLE: 1e-31, EXPONENT_LIMIT: 80 };
export const F64_RANGE: FloatRange = { ...F32_RANGE, FLOOR: 1e-200, EXPONENT_LIMIT: 700 };

/** The solver and its constants. It lacks only `platformExp`. */
export function solverSource(settings: Settings, range: FloatRange): string {
  const constants = {
    ...range,
    NEWTON_ITERATIONS: settings.iterations,
    DEUTERIUM: settings.deuterium,
    HELIUM: START.helium / START_NUCLEI,
    START_IONS: START.ions / START_NUCLEI,
    START_MOLECULES: START.molecules / START_NUCLEI,
  };
  const files = readWgsl(import.meta.url, ['solver.wgsl', 'heating.wgsl', 'rates.wgsl'], constants);
  return `${files}\n${generateNetwork(files)}`;
}
