// Evrard's collapse of a cold gas cloud under its own gravity. The multipole moments that set the potential on the
// walls are summed through `reduce`, so the order of their additions reaches every cell.
import { createKit, defineScenario, type Invariant, type Recordable, readWgsl } from 'detcheck';

const TOTALS = ['mass', 'kinetic', 'internal', 'gravitational', 'energy'];

const MASS_IS_CONSERVED: Invariant = {
  kind: 'custom',
  name: 'conservation of mass',
  fields: ['totals.mass', 'startTotals.mass', 'clock.time'],
  // Only thin ambient gas crosses the walls until the bounce's shock reaches them, after t = 1.4.
  check: ({ 'totals.mass': [mass], 'startTotals.mass': [startMass], 'clock.time': [time] }) =>
    Math.abs(mass / startMass - 1) < 1e-4 || time > 1.4 || `it went from ${startMass} to ${mass}`,
};

const repeated = (times: number, work: Recordable[]): Recordable[] => Array(times).fill(work).flat();

export default defineScenario({
  params: {
    size: { default: 16, choices: [8, 16, 32, 64, 128, 256], description: 'cells along an edge' },
    steps: { default: 36, min: 0, integer: true, description: 'time steps' },
    order: { default: 2, min: 0, max: 6, integer: true, description: 'highest multipole degree' },
    cycles: { default: 1, min: 1, max: 20, integer: true, description: 'V-cycles a step, from the last potential' },
    firstCycles: { default: 5, min: 1, max: 20, integer: true, description: 'V-cycles of the first solve' },
    offset: { default: 0, min: -0.5, max: 0.5, description: 'moves the cloud off the centre, in cloud radii' },
    falloff: { default: 'radius', choices: ['radius', 'square'], description: 'r^(-l-1) as a power of r or of r²' },
    race: { default: false, description: 'drops the barrier between two block reductions' },
  },

  outputs: ({ size }) => ({
    state: { type: 'f32', shape: [size, size, size], components: ['density', 'xmom', 'ymom', 'zmom', 'energy'] },
    potential: { type: 'f32', shape: [size, size, size] },
    clock: { type: 'f32', components: ['time', 'dt'] },
    startTotals: { type: 'f32', components: TOTALS },
    totals: { type: 'f32', components: TOTALS },
  }),

  run({ device, reduce, params, checkpoint }) {
    const { size, order } = params;
    const kit = createKit(device);
    const wgsl = (...files: string[]): string =>
      readWgsl(import.meta.url, [...files, 'grid.wgsl'], {
        SIZE: size,
        ORDER: order,
        OFFSET: params.offset,
        FALLOFF_FROM_SQUARE: params.falloff === 'square',
        RACE: params.race,
      });
    const hydro = kit.shader('hydro', wgsl('hydro.wgsl'));
    const timestep = kit.shader('timestep', wgsl('timestep.wgsl'));
    const poisson = kit.shader('gravity', wgsl('gravity.wgsl', 'harmonics.wgsl'));

    const cells = size ** 3;
    const faces = 3 * (size + 1) ** 3;
    const cellsOfAllLevels = (8 * cells - 8) / 7;
    const state = kit.buffer('state', 5 * cells);
    const primitives = kit.buffer('primitives', 5 * cells);
    const profiles = kit.buffer('profiles', 20 * cells);
    const fluxes = kit.buffer('fluxes', 5 * faces);
    const gravity = kit.buffer('gravity', faces);
    const potential = kit.buffer('potential', cells);
    const moments = kit.buffer('moments', (order + 1) ** 2);
    const walls = kit.buffer('walls', 6 * size ** 2);
    const solution = kit.buffer('solution', cellsOfAllLevels);
    const source = kit.buffer('source', cellsOfAllLevels);
    const peaks = kit.buffer('peaks', 2);
    const clock = kit.buffer('clock', new Float32Array(2));
    const startTotals = kit.buffer('start totals', TOTALS.length);
    const totals = kit.buffer('totals', TOTALS.length);

    const cube = (n: number): number[] => [n / 8, n / 8, n];
    const grid = cube(size);
    const sumOverCells = (result: GPUBuffer, wgsl: string, bindings: GPUBuffer[]): Recordable => {
      const input = { wgsl, bindings, count: cells, terms: result.size / 4 };
      return reduce.prepare({ operation: 'sums', label: result.label, input, result });
    };

    function vCycle(n: number): Recordable[] {
      if (n === 8) return [poisson('coarseCycle', 1, { solution, source })];
      const levelSize = kit.buffer(`level ${n}`, Int32Array.of(n));
      const level = { solution, source, levelSize };
      const pairs = [n / 16, n / 8, n];
      const smooth = repeated(2, [poisson('relaxRed', pairs, level), poisson('relaxBlack', pairs, level)]);
      return [
        ...smooth,
        poisson('restrictResidual', cube(n / 2), level),
        ...vCycle(n / 2),
        poisson('addCorrection', cube(n), { solution, levelSize }),
        ...smooth,
      ];
    }

    const setUpGravity = [
      sumOverCells(moments, wgsl('moments.wgsl', 'harmonics.wgsl'), [state]),
      poisson('expandMoments', [size / 8, size / 8, 6], { moments, walls }),
      poisson('fillSource', grid, { state, walls, source }),
    ];
    const cycle = vCycle(size);
    const differentiate = poisson('differentiate', grid, { solution, walls, potential, gravity });
    const solveGravity = (cycles: number): Recordable[] => [...setUpGravity, ...repeated(cycles, cycle), differentiate];
    const step = [
      timestep('findPeaks', grid, { primitives, peaks }),
      timestep('advanceClock', 1, { peaks, clock }),
      hydro('predict', grid, { clock, primitives, gravity, profiles }),
      hydro('solveFaces', grid, { profiles, fluxes }),
      hydro('advect', grid, { clock, fluxes, gravity, state }),
      ...solveGravity(params.cycles),
      hydro('finishStep', grid, { clock, fluxes, gravity, state, primitives }),
    ];
    const sumTotals = (result: GPUBuffer): Recordable => sumOverCells(result, wgsl('totals.wgsl'), [state, potential]);

    const initialise = hydro('initialise', grid, { state, primitives });
    kit.submit(initialise, ...solveGravity(params.firstCycles), sumTotals(startTotals));
    for (let done = 0; done < params.steps; done++) {
      kit.submit(...step);
      checkpoint({ state, potential, clock });
    }
    kit.submit(sumTotals(totals));
    return { state, potential, clock, startTotals, totals };
  },

  // A cloud off the centre draws gas in through the nearest wall.
  invariants: ({ offset }) => (offset === 0 ? [MASS_IS_CONSERVED] : []),
});
