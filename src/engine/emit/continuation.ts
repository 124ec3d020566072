// What an invocation runs from one pause to the next. It stays structured, at the price of copying the heads of loops.
import { type Pause, type Step, sequencesIn } from '../steps.js';

/** For each pause, all that follows it. `undefined` stands for the start. */
export function continuations(steps: Step[]): Map<Pause | undefined, () => Step[]> {
  const found = new Map<Pause | undefined, () => Step[]>([[undefined, () => steps]]);
  const visit = (sequence: Step[], enclose: (inner: Step[]) => Step[]): void => {
    for (let index = 0; index < sequence.length; index++) {
      const step = sequence[index];
      if (step.kind !== 'pause' && !('body' in step)) continue;
      const andRest = (inner: Step[]): Step[] => enclose(inner.concat(sequence.slice(index + 1)));
      if (step.kind === 'pause') found.set(step.pause, () => andRest([]));
      for (const nested of sequencesIn(step)) {
        visit(nested, (inner) => {
          if (step.kind === 'block') return andRest([{ ...step, body: inner }]);
          return andRest(step.kind === 'loop' ? [...inner, step] : inner);
        });
      }
    }
  };
  visit(steps, (inner) => inner);
  return found;
}

/** The steps that can run before a pause for which `stops` holds. */
export function upToPauses(steps: Step[], stops: (pause: Pause) => boolean): Step[] {
  const exited = new Set<number>();
  const prune = (sequence: Step[]): { kept: Step[]; goesOn: boolean } => {
    const kept: Step[] = [];
    for (const step of sequence) {
      let goesOn = true;
      if (step.kind === 'if') {
        const [body, otherwise] = [prune(step.body), prune(step.otherwise)];
        kept.push({ ...step, body: body.kept, otherwise: otherwise.kept });
        goesOn = body.goesOn || otherwise.goesOn;
      } else if (step.kind === 'block') {
        const body = prune(step.body);
        kept.push({ ...step, body: body.kept });
        goesOn = exited.delete(step.label) || body.goesOn;
      } else if (step.kind === 'loop') {
        const body = prune(step.body);
        if (body.goesOn) kept.push({ kind: 'loop', body: body.kept });
        else for (const once of body.kept) kept.push(once);
        goesOn = false;
      } else {
        kept.push(step);
        if (step.kind === 'exit') exited.add(step.label);
        goesOn = step.kind === 'pause' ? !stops(step.pause) : step.kind !== 'exit' && step.kind !== 'end';
      }
      if (!goesOn) return { kept, goesOn };
    }
    return { kept, goesOn: true };
  };
  return prune(steps).kept;
}
