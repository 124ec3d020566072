// Which registers are needed at all, and which across each pause.
import {
  addAll,
  definitionsIn,
  forEachStep,
  isDerived,
  type Pause,
  type Register,
  rewriteSteps,
  type Step,
  sourcesOf,
} from '../steps.js';

/** Lowering computes much that is never used, such as the bits of each float that it loads. */
export function dropUnusedSets(steps: Step[]): Step[] {
  const roots = new Set<Register>();
  forEachStep(steps, (step) => {
    if (step.kind === 'effect' || step.kind === 'if') addAll(roots, step.uses);
  });
  const needed = sourcesOf(roots, definitionsIn(steps));
  return rewriteSteps(steps, (step) => (step.kind === 'set' && !needed.has(step.target) ? undefined : step));
}

/** The registers that may be read before they are set, after each pause. `undefined` stands for the start. */
export function liveRegisters(steps: Step[]): Map<Pause | undefined, Set<Register>> {
  const afterPause = new Map<Pause | undefined, Set<Register>>();
  const afterBlock = new Map<number, Set<Register>>();
  const atLoopTop = new Map<Step, Set<Register>>();
  let grew = true;
  const isSaved = (register: Register): boolean => !isDerived(register);

  /** Takes over `live`, the set after the sequence, and returns the set before it. */
  const before = (sequence: Step[], live: Set<Register>): Set<Register> => {
    for (let index = sequence.length - 1; index >= 0; index--) {
      const step = sequence[index];
      if (step.kind === 'set') live.delete(step.target);
      else if (step.kind === 'pause') afterPause.set(step.pause, new Set(live));
      else if (step.kind === 'end') live = new Set();
      else if (step.kind === 'exit') live = new Set(afterBlock.get(step.label));
      else if (step.kind === 'block') {
        afterBlock.set(step.label, live);
        live = before(step.body, new Set(live));
      } else if (step.kind === 'if') {
        const taken = before(step.body, new Set(live));
        live = before(step.otherwise, live);
        taken.forEach(live.add, live);
      } else if (step.kind === 'loop') {
        const known = atLoopTop.get(step);
        live = before(step.body, new Set(known));
        grew ||= live.size !== known?.size;
        atLoopTop.set(step, new Set(live));
      }
      if ('uses' in step) addAll(live, step.uses.filter(isSaved));
    }
    return live;
  };
  while (grew) {
    grew = false;
    afterPause.set(undefined, before(steps, new Set()));
  }
  return afterPause;
}
