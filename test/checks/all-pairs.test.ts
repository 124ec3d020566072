// Random programs against a checker that compares every access with every other, and shares no code with the engine.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findRaces } from '../../src/engine/checks/races.js';
import { Trials } from '../../src/engine/checks/trials.js';
import { scheduleFor } from '../../src/engine/schedule.js';
import { launchOf } from './cases.js';

const LANES = 3;
const WORKGROUPS = 3;
const ELEMENTS = 96;

const HEAD = `enable f16, subgroups;
struct Body { position: vec3u, mass: u32 }
@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(2) var<storage, read_write> halves: array<f16>;
@group(0) @binding(3) var<storage, read_write> ticket: atomic<u32>;
@group(0) @binding(4) var image: texture_storage_2d<r32uint, read_write>;
var<workgroup> pairs: array<vec2u, ${ELEMENTS}>;
@compute @workgroup_size(${LANES})
fn main(@builtin(local_invocation_index) l: u32, @builtin(workgroup_id) w: vec3u) {
var sink = 0u;`.split('\n');

/** `I` is the index and `V` the value. `bytes` are those of the element that may be touched. */
const FORMS = [
  { code: 'sink += words[I];', memory: 'words', bytes: [0, 4] },
  { code: 'words[I] = V;', memory: 'words', bytes: [0, 4], writes: true },
  { code: 'sink += bodies[I].position.y;', memory: 'bodies', bytes: [4, 8] },
  { code: 'sink += bodies[I].mass;', memory: 'bodies', bytes: [12, 16] },
  { code: 'bodies[I].position.x = V;', memory: 'bodies', bytes: [0, 12], writes: true },
  { code: 'bodies[I].position = vec3u(V);', memory: 'bodies', bytes: [0, 12], writes: true },
  { code: 'bodies[I].mass = V;', memory: 'bodies', bytes: [12, 16], writes: true },
  { code: 'sink += u32(halves[I]);', memory: 'halves', bytes: [0, 2] },
  { code: 'halves[I] = f16(V);', memory: 'halves', bytes: [0, 2], writes: true },
  { code: 'sink += textureLoad(image, vec2u(I, 0u)).x;', memory: 'image', bytes: [0, 4] },
  { code: 'textureStore(image, vec2u(I, 0u), vec4u(V));', memory: 'image', bytes: [0, 4], writes: true },
  { code: 'sink += dot(pairs[I], vec2u(1u));', memory: 'pairs', bytes: [0, 8] },
  { code: 'sink += pairs[I].x;', memory: 'pairs', bytes: [0, 4] },
  { code: 'pairs[I].y = V;', memory: 'pairs', bytes: [0, 8], writes: true },
  { code: 'pairs[I] = vec2u(V);', memory: 'pairs', bytes: [0, 8], writes: true },
];
const BARRIERS = ['workgroupBarrier();', 'storageBarrier();', 'textureBarrier();'];
const barrierFor = (memory: string) => BARRIERS[{ pairs: 0, image: 2 }[memory] ?? 1];
/** These order nothing, but make invocations take turns. */
const SWITCHES = ['sink += atomicAdd(&ticket, 1u);', 'sink += subgroupAdd(l);'];

const small = fc.nat(2);
const accessOf = (memories: string[]) =>
  fc.record({
    form: fc.constantFrom(...FORMS.filter(({ memory }) => memories.includes(memory))),
    // Of the lane, the workgroup, the round and one. Mostly each invocation keeps to elements near its own.
    index: fc.tuple(fc.constantFrom(1, 1, 1, 0), fc.constantFrom(32, 32, 32, 3, 0), fc.nat(1), small),
    value: fc.tuple(fc.constantFrom(0, 0, 1), fc.constantFrom(0, 0, 1), fc.constantFrom(0, 0, 1), fc.nat(1)),
    lane: fc.option(small, { freq: 2 }),
    workgroup: fc.option(small, { freq: 2 }),
  });
const programs = fc
  .subarray(['words', 'bodies', 'halves', 'image', 'pairs'], { minLength: 1, maxLength: 2 })
  .chain((memories) =>
    fc.record({
      rounds: fc.integer({ min: 1, max: 2 }),
      schedule: fc.nat(12),
      steps: fc.array(
        fc.oneof(
          { weight: 3, arbitrary: accessOf(memories) },
          { weight: 2, arbitrary: fc.constantFrom(...BARRIERS, ...memories.map(barrierFor), ...SWITCHES) },
        ),
        { minLength: 2, maxLength: 9 },
      ),
    }),
  );
type RandomProgram = typeof programs extends fc.Arbitrary<infer Value> ? Value : never;

function sourceOf({ rounds, steps }: RandomProgram) {
  const sum = ([a, b, c, d]: number[]) => `${a}u * l + ${b}u * w.x + ${c}u * round + ${d}u`;
  const lines = steps.map((step) => {
    if (typeof step === 'string') return step;
    const guard = `${step.lane === null || `l == ${step.lane}u`} && ${step.workgroup === null || `w.x == ${step.workgroup}u`}`;
    return `if (${guard}) { ${step.form.code.replace('I', sum(step.index)).replace('V', sum(step.value))} }`;
  });
  return [...HEAD, `for (var round = 0u; round < ${rounds}u; round++) {`, ...lines, '}}'].join('\n');
}

function accessesOf({ rounds, steps }: RandomProgram, workgroup: number, lane: number) {
  const passed: string[] = [];
  return Array.from({ length: rounds }, (_, round) =>
    steps.flatMap((step, position) => {
      if (typeof step === 'string') {
        passed.push(step);
        return [];
      }
      if ((step.lane ?? lane) !== lane || (step.workgroup ?? workgroup) !== workgroup) return [];
      const sum = ([a, b, c, d]: number[]) => a * lane + b * workgroup + c * round + d;
      const epoch = passed.filter((barrier) => barrier === barrierFor(step.form.memory)).length;
      const line = HEAD.length + 2 + position;
      return { ...step.form, workgroup, lane, epoch, line, index: sum(step.index), value: sum(step.value) };
    }),
  ).flat();
}

function racingLines(program: RandomProgram) {
  const accesses = Array.from({ length: WORKGROUPS * LANES }, (_, id) =>
    accessesOf(program, Math.floor(id / LANES), id % LANES),
  ).flat();
  const all = new Set<string>();
  const harmful = new Set<string>();
  for (const a of accesses) {
    for (const b of accesses) {
      const overlap =
        a.memory === b.memory && a.index === b.index && a.bytes[0] < b.bytes[1] && b.bytes[0] < a.bytes[1];
      const unordered = a.workgroup === b.workgroup ? a.lane !== b.lane && a.epoch === b.epoch : a.memory !== 'pairs';
      if (!overlap || !unordered || !(a.writes || b.writes) || a.line > b.line) continue;
      all.add(`${a.line},${b.line}`);
      if (a.code !== b.code || a.value !== b.value) harmful.add(`${a.line},${b.line}`);
    }
  }
  return { all, harmful };
}

function reportedLines(program: RandomProgram) {
  const words = (count: number) => new Uint32Array(count);
  const launch = launchOf(
    sourceOf(program),
    WORKGROUPS,
    words(ELEMENTS),
    words(4 * ELEMENTS),
    words(ELEMENTS),
    words(1),
  );
  const levels = [{ size: [ELEMENTS, 1, 1] as [number, number, number], bytes: new Uint8Array(4 * ELEMENTS) }];
  launch.bindings.push({ group: 0, binding: 4, resource: { kind: 'texture', format: 'r32uint', levels } });
  const trials = new Trials(launch, { seed: 1 });
  const trial = trials.check({ schedule: scheduleFor(program.schedule), subgroupSize: 32 });
  expect(trial.violations).toEqual([]);
  const findings = findRaces(trials, trial).map(({ finding }) => finding);
  const pairs = (wanted: string) =>
    findings.filter(({ kind }) => kind === wanted).map(({ sites }) => `${sites[0].line},${sites.at(-1)?.line}`);
  return { races: pairs('race'), sameValues: pairs('same-value'), suspected: trial.suspects.plain };
}

test('random programs race on exactly the lines that comparing all pairs finds', () => {
  const outcomes = { clean: 0, sameValue: 0, race: 0 };
  fc.assert(
    fc.property(programs, (program) => {
      const { all, harmful } = racingLines(program);
      const { races, sameValues, suspected } = reportedLines(program);
      outcomes[harmful.size > 0 ? 'race' : all.size > 0 ? 'sameValue' : 'clean']++;
      expect(suspected).toBe(all.size > 0);
      if (harmful.size === 0) return void expect([races, new Set(sameValues)]).toEqual([[], all]);
      expect(races).toEqual(expect.arrayContaining([...harmful]));
      // Stores of one value on a line that also has a true race may be folded into that race.
      const racing = new Set([...harmful].flatMap((pair) => pair.split(',')));
      const apart = (pair: string) => pair.split(',').every((line) => !racing.has(line));
      expect([...all]).toEqual(expect.arrayContaining([...races, ...sameValues]));
      expect(new Set(sameValues.filter(apart))).toEqual(new Set([...all].filter(apart)));
    }),
    { seed: 1, numRuns: Number(process.env.RANDOM_PROGRAMS ?? 400) },
  );
  expect(Math.min(...Object.values(outcomes))).toBeGreaterThan(10);
});
