// Finds the loops that may be waiting for another invocation, and makes them give way and tell whether they are stuck.
// After a few rounds such a loop runs undisturbed, so a compare-exchange retry ends. If its registers then come back to
// the same values with no memory changed, it would go round for ever on its own.
import type { Span } from '../../base/source.js';
import { controlCode } from '../control.js';
import {
  type Definitions,
  definitionsIn,
  forEachStep,
  pausesIn,
  type Register,
  type RegisterKind,
  registersIn,
  rewriteSteps,
  type Step,
  sourcesOf,
  stepsOfKind,
} from '../steps.js';
import type { Context } from './context.js';
import { STATE } from './places.js';

const DISTURBED_ROUNDS = 4;
/** States are compared this many rounds apart, which finds cycles of 1, 2, 3, 4 and 6 rounds too. */
const ROUNDS_PER_TURN = 12;

const numberOf = (register: Register): number => Number(register.slice(2));

/** Returns the body to use. Registers and labels from `firstInside` up were made within it. */
export function watchIfItMayWait(context: Context, body: Step[], loop: Span, firstInside: number): Step[] {
  const definitions = definitionsIn(body);
  const carried = [...definitions.keys()].filter((register) => numberOf(register) < firstInside);
  if (!mayWait(body, carried, definitions, firstInside)) return body;

  // A register that only counts the rounds, for use after the loop, is no part of the state.
  const needed: Register[] = [];
  forEachStep(body, (step) => {
    if (step.kind === 'if' || step.kind === 'effect') needed.push(...step.uses);
  });
  const relevant = sourcesOf(needed, definitions);
  const state = carried.filter((register) => relevant.has(register));
  return watch(context, body, loop, state);
}

function mayWait(body: Step[], carried: Register[], definitions: Definitions, firstInside: number): boolean {
  const tests: Register[] = [];
  const leaves = (step: Step): boolean => {
    if (step.kind === 'end' || step.kind === 'exit') return step.kind === 'end' || step.label < firstInside;
    if (!('body' in step)) return false;
    const found = [...step.body, ...(step.kind === 'if' ? step.otherwise : [])].map(leaves).includes(true);
    if (found && step.kind === 'if') tests.push(...step.uses);
    return found;
  };
  body.forEach(leaves);
  const deciding = sourcesOf(tests, definitions);
  const setsOf = (register: Register) => definitions.get(register) ?? [];
  const pollsAtomics = [...definitions.values()].some((sets) => sets.some(({ poll }) => poll?.atomic));
  if (pollsAtomics && [...deciding].some((register) => setsOf(register).some(({ poll }) => poll))) return true;

  const inputsOf = (register: Register): Register[] => setsOf(register).flatMap(({ uses }) => uses);
  const counters = carried.filter((one) => deciding.has(one) && sourcesOf(inputsOf(one), definitions).has(one));
  const countsEveryRound = (counter: Register): boolean => setsOf(counter).some((step) => body.includes(step));
  return pollsAtomics ? !counters.some(countsEveryRound) : counters.length === 0;
}

function watch({ builder, tables, lane }: Context, body: Step[], loop: Span, state: Register[]): Step[] {
  const changes = controlCode('changes');
  const rounds = builder.read('i', '0');
  const repeats = builder.read('i', '0');
  const watched = [
    ...state.map((code) => ({ code, kind: code[1] as RegisterKind })),
    { code: changes, kind: 'i' as const },
  ];
  const earlier = watched.map(({ code, kind }) => builder.read(kind, code));

  const polls = stepsOfKind(body, 'set').flatMap(({ poll }) => poll ?? []);
  const atomicPolls = polls.filter(({ atomic }) => atomic);
  const spans = [...new Set((atomicPolls.length > 0 ? atomicPolls : polls).map(({ span }) => span))];
  const together = pausesIn(body).some(({ kind }) => kind === 'barrier' || kind === 'subgroup');

  const counted = rewriteSteps(body, (step) => {
    if (step.kind === 'if' && step.disturbs) {
      return { ...step, code: `${step.code}&&${rounds}<${DISTURBED_ROUNDS}`, uses: [...step.uses, rounds] };
    }
    if (step.kind !== 'effect' || !step.changes) return step;
    const code = `if(${step.changes})${changes}++;${step.code}`;
    return { kind: 'effect', code, uses: registersIn(code) };
  });
  const turn = builder.collect(() => {
    builder.set(rounds, `${rounds}+1|0`);
    builder.when(`${rounds}===${DISTURBED_ROUNDS + ROUNDS_PER_TURN}`, () => {
      const same = watched.map(({ code }, index) => `Object.is(${code},${earlier[index]})`).join('&&');
      builder.set(repeats, `${same}?${repeats}+1|0:0`);
      builder.effect(`${STATE.ints}[${tables.repeats}+${lane}]=${repeats};`);
      builder.pause({ kind: 'wait', loop, polls: spans, together });
      builder.set(rounds, `${DISTURBED_ROUNDS}`);
    });
    builder.when(`${rounds}===${DISTURBED_ROUNDS}`, () => {
      for (const [index, { code }] of watched.entries()) builder.set(earlier[index], code);
    });
  });
  return [...counted, ...turn];
}
