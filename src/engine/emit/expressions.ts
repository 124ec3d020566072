// Writes values that are used once, straight away, into the expression that uses them. That halves the bytecode, so V8
// starts a kernel sooner and optimises it sooner.
import { forEachStep, type Register, type Step, type StepOf } from '../steps.js';

/** In characters. It bounds the nesting that V8 has to parse. */
const MAX_NESTED = 300;
/** What follows one may not run. V8 would throw its optimised code away on first reaching an operation there. */
const CHOICE = /\?|&&|\|\|/;

export function nestExpressions(steps: Step[]): Step[] {
  // Each set and each use counts, so a register that is set once and used once comes to 2.
  const mentions = new Map<Register, number>();
  const mention = (register: Register): unknown => mentions.set(register, (mentions.get(register) ?? 0) + 1);
  forEachStep(steps, (step) => {
    if (step.kind === 'set') mention(step.target);
    if ('uses' in step) step.uses.forEach(mention);
  });

  const fitsInto = (earlier: Step | undefined, { code, uses }: StepOf<'set' | 'if'>): earlier is StepOf<'set'> =>
    earlier?.kind === 'set' &&
    earlier.code.length < MAX_NESTED &&
    mentions.get(earlier.target) === 2 &&
    uses.includes(earlier.target) &&
    !CHOICE.test(code.slice(0, indexOf(earlier.target, code)));

  const nest = (sequence: Step[]): Step[] => {
    const kept: Step[] = [];
    for (let index = 0; index < sequence.length; index++) {
      const step = sequence[index];
      if ('body' in step) step.body = nest(step.body);
      if (step.kind === 'if') step.otherwise = nest(step.otherwise);
      if (step.kind === 'set' || step.kind === 'if') {
        for (let earlier = kept.at(-1); fitsInto(earlier, step); earlier = kept.at(-1)) {
          const { target, code, uses } = earlier;
          step.code = substitute(step.code, target, code);
          step.uses = step.uses.filter((register) => register !== target).concat(uses);
          kept.pop();
        }
      }
      kept.push(step);
    }
    return kept;
  };
  return nest(steps);
}

function indexOf(register: Register, code: string): number {
  let start = code.indexOf(register);
  while (/\d/.test(code.charAt(start + register.length))) start = code.indexOf(register, start + 1);
  return start;
}

function substitute(code: string, register: Register, value: string): string {
  const start = indexOf(register, code);
  return `${code.slice(0, start)}(${value})${code.slice(start + register.length)}`;
}
