// The host side. As in the original harness, both sides compile one source: the solver keeps to the scalar WGSL that
// differs from JavaScript only in its declarations, and so runs here in f64.
import { SPECIES } from './network.ts';
import { F64_RANGE, type FloatRange, type Settings, type Step, solverSource } from './problem.ts';

interface Solver {
  startZone(temperature: number): void;
  advance(dt: number, nH: number, density: number, freeFallTime: number): boolean;
  numberDensity(species: number): number;
  read(): { temperature: number; retries: number };
}

export interface ZoneResult {
  temperature: number;
  /** Number densities in cm^-3, in the order of SPECIES. */
  species: number[];
  history: number[];
  retries: number;
  failed: boolean;
}

function toJavaScript(wgsl: string): string {
  const code = wgsl
    .replace(/\/\/.*/g, '')
    .replace(/^var<private> (\w+): array<f32, (.+)>;/gm, 'const $1 = new Float64Array($2);')
    .replace(/^var<private> (\w+): \w+;/gm, 'let $1 = 0;')
    .replace(/^fn /gm, 'function ')
    .replace(/(:| ->) (f32|i32|bool)\b/g, '');
  // WGSL lets a constant be used above its declaration.
  const literals = /^const \w+ = [-+.\de]+;/gm;
  return [...(code.match(literals) ?? []), code.replace(literals, '')].join('\n');
}

/** Returns a function that follows one zone through `steps`. */
export function hostSolver(
  steps: Step[],
  settings: Settings,
  range: FloatRange = F64_RANGE,
): (startTemperature: number) => ZoneResult {
  const samples = steps[steps.length - 1].sample + 1;
  const solver: Solver = new Function(`
    const { abs, exp: platformExp, log, max, min, sqrt } = Math;
    const f32 = (x) => x;
    const select = (otherwise, value, condition) => (condition ? value : otherwise);
    ${toJavaScript(solverSource(settings, range))}
    return { startZone, advance, numberDensity, read: () => ({ temperature, retries }) };
  `)();

  return (startTemperature) => {
    const earlierRetries = solver.read().retries;
    const history: number[] = Array(samples).fill(0);
    const species = SPECIES.map(() => 0);
    let temperature = 0;
    solver.startZone(startTemperature);
    // A zone that fails keeps the results of its last whole step.
    const failed = !steps.every(({ dt, nH, density, freeFallTime, sample }) => {
      if (!solver.advance(dt, nH, density, freeFallTime)) return false;
      temperature = solver.read().temperature;
      history[sample] = temperature;
      for (let index = 0; index < species.length; index++) species[index] = solver.numberDensity(index);
      return true;
    });
    return { temperature, species, history, failed, retries: solver.read().retries - earlierRetries };
  };
}
