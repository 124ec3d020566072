// Zones of primordial gas in free fall, each with 14 species and 44 reactions, burnt in f32 on the device and in f64
// on the host.
import { createKit, defineScenario, type HostContext, readWgsl } from 'detcheck';
import { hostSolver, type ZoneResult } from './host.ts';
import { SPECIES, UNKNOWN_COUNT } from './network.ts';
import { F32_RANGE, freeFall, sampledSteps, solverSource, startTemperatures } from './problem.ts';

type Outcome = Pick<ZoneResult, 'temperature' | 'retries' | 'failed'>;

function noteSide(note: HostContext<unknown>['note'], zones: Outcome[], startedMs: number): void {
  const temperatures = Float64Array.from(zones, (zone) => zone.temperature).sort();
  const retries = zones.reduce((sum, zone) => sum + zone.retries, 0);
  note('failed zones', zones.filter((zone) => zone.failed).length);
  note('retries', retries);
  note('temperature', `${temperatures[0].toFixed(3)} to ${temperatures[zones.length - 1].toFixed(3)} K`);
  note('wall time', `${((performance.now() - startedMs) / 1000).toFixed(2)} s`);
}

export default defineScenario({
  params: {
    zones: { default: 128, min: 1, max: 2 ** 20, integer: true, description: 'independent zones' },
    steps: { default: 433, min: 1, max: 433, integer: true, description: 'compressions by a tenth' },
    deuterium: { default: 3e-5, min: 0, max: 1e-3, description: 'deuterium nuclei per hydrogen nucleus' },
    iterations: { default: 8, min: 1, max: 50, integer: true, description: 'Newton iterations before a retry' },
    coarseExp: { default: false, description: 'gives the device a less accurate exp' },
  },

  outputs: ({ zones, steps }) => ({
    temperature: { type: 'f32', shape: [zones] },
    species: { type: 'f32', shape: [zones], components: SPECIES },
    history: { type: 'f32', shape: [sampledSteps(steps).length, zones] },
    tallies: { type: 'i32', shape: [zones], components: ['retries', 'failed'] },
  }),

  async run({ device, params, checkpoint, note }) {
    const startedMs = performance.now();
    const kit = createKit(device);
    const samples = sampledSteps(params.steps).length;
    const entryPoints = readWgsl(import.meta.url, ['burn.wgsl'], { SAMPLES: samples, COARSE_EXP: params.coarseExp });
    const shader = kit.shader('chemistry', `${entryPoints}\n${solverSource(params, F32_RANGE)}`);

    const starts = kit.buffer('start temperatures', Float32Array.from(startTemperatures(params.zones)));
    const conditions = kit.buffer('conditions', 5);
    const zones = kit.buffer('zones', UNKNOWN_COUNT * params.zones);
    const tallies = kit.buffer('tallies', 2 * params.zones);
    const temperature = kit.buffer('temperature', params.zones);
    const species = kit.buffer('species', SPECIES.length * params.zones);
    const history = kit.buffer('history', samples * params.zones);

    const workgroups = Math.ceil(params.zones / 32);
    const results = { temperatures: temperature, densities: species, history, tallies };
    const burn = shader('burn', workgroups, { conditions, zones, ...results });
    kit.submit(shader('initialise', workgroups, { startTemperatures: starts, zones }));
    for (const { dt, nH, density, freeFallTime, sample } of freeFall(params.steps)) {
      device.queue.writeBuffer(conditions, 0, Float32Array.of(dt, nH, density, freeFallTime, sample));
      kit.submit(burn);
      checkpoint({ temperature });
    }

    const counts = new Int32Array(await kit.read(tallies));
    const outcomes = Array.from(new Float32Array(await kit.read(temperature)), (temperature, zone) => ({
      temperature,
      retries: counts[2 * zone],
      failed: counts[2 * zone + 1] !== 0,
    }));
    noteSide(note, outcomes, startedMs);
    return { temperature, species, history, tallies };
  },

  reference({ params, note }) {
    const startedMs = performance.now();
    const distinct = startTemperatures(params.zones).map(hostSolver(freeFall(params.steps), params));
    const zones = Array.from({ length: params.zones }, (_, zone) => distinct[zone % distinct.length]);
    noteSide(note, zones, startedMs);
    return {
      temperature: zones.map((zone) => zone.temperature),
      species: zones.flatMap((zone) => zone.species),
      history: zones.flatMap((zone) => zone.history),
    };
  },

  // `detcheck sensitivity` allows 4e-5 for temperatures and 1.3e-3 for species; the original test accepted 2.5e-4.
  // With few iterations to spare, one side may halve a step that the other takes whole, which moves it by up to 2e-3.
  tolerances({ steps, iterations }) {
    const relative = iterations >= 8 ? 2.5e-4 : 5e-3;
    // An abundance near NEGLIGIBLE may count as 0 on one side only.
    const absolute = 2 * F32_RANGE.NEGLIGIBLE * freeFall(steps)[steps - 1].nH;
    return { default: { relative }, fields: { species: { relative: 10 * relative, absolute } } };
  },

  invariants: [{ kind: 'range', field: 'tallies.failed', max: 0 }],
});
