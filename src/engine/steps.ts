// The form between WGSL and JavaScript: what one invocation does, as structured steps over scalar registers.
// Functions are inlined, and each place where an invocation can stop for others is a pause.
import type { Span } from '../base/source.js';
import type { BarrierName, SubgroupName, Variable } from '../wgsl/tree.js';
import type { ScalarType } from '../wgsl/types.js';
import type { Code } from './hooks.js';

/**
 * A JavaScript variable: an underscore, a letter and a number. `b`, `i`, `f` and `d` hold an invocation's booleans,
 * integers, floats and unrounded doubles. `u` and `l` are derived: `u` from the workgroup and read-only memory, `l` also
 * from the invocation's index. Derived registers are computed again in each sweep, so they are never saved.
 */
export type Register = string;
export type RegisterKind = 'b' | 'i' | 'f' | 'd';

const REGISTERS = /\b_[bifdul]\d+/g;
const NONE: readonly Register[] = [];

export const registersIn = (code: Code): readonly Register[] => code.match(REGISTERS) ?? NONE;
export const isDerived = (register: Register): boolean => register[1] === 'u' || register[1] === 'l';

export interface SubgroupOperation {
  name: SubgroupName;
  scalar: ScalarType;
  components: number;
}

export type Pause =
  | { kind: 'barrier'; name: BarrierName | 'workgroupUniformLoad'; span: Span }
  /** Without an operation, it only keeps a subgroup's invocations in the same round of a loop. */
  | { kind: 'subgroup'; operation?: SubgroupOperation }
  /** Taken only under a switching schedule. Atomics of one `family` give the same result in any order. */
  | { kind: 'switch'; variable: Variable; atomic?: { family?: string } }
  /** Gives way in a loop that may be waiting. `together` if the loop holds a barrier or a subgroup operation. */
  | { kind: 'wait'; loop: Span; polls: Span[]; together: boolean }
  /** Keeps generated functions small. */
  | { kind: 'cut' };

interface Reads {
  code: Code;
  uses: readonly Register[];
}

export type Step =
  /** Has no effect but on `target`. `poll` marks a read of memory that other invocations may write. */
  | ({ kind: 'set'; target: Register; poll?: { span: Span; atomic: boolean } } & Reads)
  /** `changes` tells, if evaluated first, whether it will change memory. */
  | ({ kind: 'effect'; changes?: Code } & Reads)
  /** `disturbs` marks the test for a switch or a spurious failure, which a loop turns off to see whether it is stuck. */
  | ({ kind: 'if'; body: Step[]; otherwise: Step[]; disturbs?: boolean } & Reads)
  /** No cut falls within one that `isIndivisible`. */
  | { kind: 'block'; label: number; body: Step[]; isIndivisible?: true }
  /** Repeats until an `exit` or an `end`. */
  | { kind: 'loop'; body: Step[] }
  | { kind: 'exit'; label: number }
  | { kind: 'end' }
  | { kind: 'pause'; pause: Pause };

export type StepOf<Kind extends Step['kind']> = Extract<Step, { kind: Kind }>;

export function sequencesIn(step: Step): Step[][] {
  if (step.kind === 'if') return [step.body, step.otherwise];
  return step.kind === 'block' || step.kind === 'loop' ? [step.body] : [];
}

/** In program order, parents first. Here and below, `for…of` would allocate for each step until V8 has warmed up. */
export function forEachStep(steps: readonly Step[], visit: (step: Step) => void): void {
  for (let index = 0; index < steps.length; index++) {
    const step = steps[index];
    visit(step);
    if ('body' in step) forEachStep(step.body, visit);
    if (step.kind === 'if') forEachStep(step.otherwise, visit);
  }
}

export function stepsOfKind<Kind extends Step['kind']>(steps: readonly Step[], kind: Kind): StepOf<Kind>[] {
  const found: StepOf<Kind>[] = [];
  forEachStep(steps, (step) => {
    if (step.kind === kind) found.push(step as StepOf<Kind>);
  });
  return found;
}

export const pausesIn = (steps: readonly Step[]): Pause[] => stepsOfKind(steps, 'pause').map(({ pause }) => pause);

/** Whether it matters, to a kernel with these pauses, how far one invocation runs before the next does. */
export const showsOrder = (pauses: readonly (Pause | undefined)[]): boolean =>
  pauses.some((pause) => pause?.kind === 'switch' || pause?.kind === 'wait');

/** Replaces or drops each step, innermost first. Nested sequences are changed in place. */
export function rewriteSteps(steps: Step[], rewrite: (step: Step) => Step | undefined): Step[] {
  const rewritten: Step[] = [];
  for (let index = 0; index < steps.length; index++) {
    const step = steps[index];
    if ('body' in step) step.body = rewriteSteps(step.body, rewrite);
    if (step.kind === 'if') step.otherwise = rewriteSteps(step.otherwise, rewrite);
    const result = rewrite(step);
    if (result) rewritten.push(result);
  }
  return rewritten;
}

/** The steps that set each register. */
export type Definitions = Map<Register, StepOf<'set'>[]>;

export function definitionsIn(steps: readonly Step[]): Definitions {
  const definitions: Definitions = new Map();
  forEachStep(steps, (step) => {
    if (step.kind !== 'set') return;
    const earlier = definitions.get(step.target);
    if (earlier) earlier.push(step);
    else definitions.set(step.target, [step]);
  });
  return definitions;
}

export function addAll(registers: Set<Register>, more: readonly Register[]): void {
  for (let index = 0; index < more.length; index++) registers.add(more[index]);
}

/** `roots`, and all the registers from which they are computed. */
export function sourcesOf(roots: Iterable<Register>, definitions: Definitions): Set<Register> {
  const sources = new Set(roots);
  const addUses = ({ uses }: Reads): void => addAll(sources, uses);
  sources.forEach((register) => void definitions.get(register)?.forEach(addUses));
  return sources;
}
