// Random programs of atomics against an enumeration of every order in which their steps can run.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkLaunch } from '../../src/engine/checks/index.js';
import { launchOf } from './cases.js';

const LANES = 16;
const WORKGROUPS = 16;

/** `W` is the word, `K` a constant and `r` the invocation's register. Each step gives the new word and register. */
const FORMS: { code: string; step(word: number, k: number, r: number): [number, number] }[] = [
  { code: 'atomicAdd(W, K);', step: (word, k, r) => [word + k, r] },
  { code: 'atomicMax(W, K);', step: (word, k, r) => [Math.max(word, k), r] },
  { code: 'atomicOr(W, K);', step: (word, k, r) => [word | k, r] },
  { code: 'atomicStore(W, K);', step: (_, k, r) => [k, r] },
  { code: 'atomicStore(W, r + K);', step: (_, k, r) => [r + k, r] },
  { code: 'r = atomicLoad(W);', step: (word) => [word, word] },
  { code: 'r = atomicAdd(W, K);', step: (word, k) => [word + k, word] },
  { code: 'if (r == K) { atomicAdd(W, 8u); }', step: (word, k, r) => [r === k ? word + 8 : word, r] },
];

const steps = fc.array(fc.record({ form: fc.constantFrom(...FORMS), word: fc.nat(1), k: fc.nat(2) }), {
  minLength: 1,
  maxLength: 3,
});
/** A few invocations act, in one workgroup or in several, among many that do nothing. */
const ids = fc.oneof(fc.nat(LANES - 1), fc.nat(LANES * WORKGROUPS - 1));
const programs = fc.uniqueArray(fc.record({ id: ids, steps }), {
  minLength: 2,
  maxLength: 3,
  selector: ({ id }) => id,
});
type Actors = typeof programs extends fc.Arbitrary<infer Value> ? Value : never;

function sourceOf(actors: Actors) {
  const lines = actors.flatMap(({ id, steps }) => [
    `if (g.x == ${id}u) {`,
    ...steps.map(({ form, word, k }) => form.code.replace('W', `&words[${word}]`).replace('K', `${k}u`)),
    '}',
  ]);
  return `@group(0) @binding(0) var<storage, read_write> words: array<atomic<u32>, 2>;
    @compute @workgroup_size(${LANES}) fn main(@builtin(global_invocation_id) g: vec3u) {
    var r = 0u;\n${lines.join('\n')}\n}`;
}

function outcomesOf(actors: Actors) {
  const outcomes = new Set<string>();
  const explore = (words: number[], registers: number[], positions: number[]) => {
    const ready = [...actors.keys()].filter((actor) => positions[actor] < actors[actor].steps.length);
    if (ready.length === 0) outcomes.add(words.join());
    for (const actor of ready) {
      const { form, word, k } = actors[actor].steps[positions[actor]];
      const [value, register] = form.step(words[word], k, registers[actor]);
      explore(words.with(word, value), registers.with(actor, register), positions.with(actor, positions[actor] + 1));
    }
  };
  explore(
    [0, 0],
    actors.map(() => 0),
    actors.map(() => 0),
  );
  return outcomes;
}

test('atomics are never blamed when all orders agree, and are in 99 of 100 programs where they do not', () => {
  const tally = { alike: 0, dependent: 0, missed: [] as string[] };
  for (const actors of fc.sample(programs, { seed: 1, numRuns: Number(process.env.RANDOM_PROGRAMS ?? 300) })) {
    const code = sourceOf(actors);
    const { findings } = checkLaunch(launchOf(code, WORKGROUPS, new Uint32Array(2)), { seed: 1 });
    const dependent = outcomesOf(actors).size > 1;
    tally[dependent ? 'dependent' : 'alike']++;
    if (!dependent) expect(findings, code).toEqual([]);
    else if (findings[0]?.kind !== 'order-dependent') tally.missed.push(code);
  }
  // Schedules are tried, not enumerated.
  expect(tally.missed.length, tally.missed.join('\n')).toBeLessThan(0.01 * tally.dependent);
  expect(Math.min(tally.alike, tally.dependent)).toBeGreaterThan(50);
});
