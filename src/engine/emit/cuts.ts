// Adds pauses that keep generated functions small. V8 optimises a whole function again for each branch that it had not
// seen taken, and never one with more than 60 KB of bytecode. Also, each pause that can be skipped gets its own copy
// of the code up to the next one that cannot.
import { pausesIn, type Step, sequencesIn, showsOrder } from '../steps.js';

/** In characters of generated code. A sweep can come to twice this, when it wraps round a loop. */
const MAX_STRETCH = 24_000;
const MAX_COPIED = 20_000;
const STEP_OVERHEAD = 8;
const LONG_KERNEL = 2 * MAX_STRETCH;
/** For a long kernel that runs in lockstep: it may run a tenth slower, but warms up twice as fast. */
const FINE_STRETCH = 6000;

interface Measure {
  size: number;
  pauses: number;
}

export function addCuts(steps: Step[]): Step[] {
  const measures = new Map<Step, Measure>();
  const measureAll = (sequence: Step[]): Measure => {
    const total = { size: 0, pauses: 0 };
    for (const step of sequence) {
      const { size, pauses } = measure(step);
      total.size += size;
      total.pauses += pauses;
    }
    return total;
  };
  const measure = (step: Step): Measure => {
    const size = STEP_OVERHEAD + ('code' in step ? step.code.length : 0);
    if (!('body' in step)) return { size, pauses: step.kind === 'pause' ? 1 : 0 };
    let known = measures.get(step);
    if (!known) {
      known = measureAll(sequencesIn(step).flat());
      known.size += size;
      measures.set(step, known);
    }
    return known;
  };
  const cutsFinely = measureAll(steps).size > LONG_KERNEL && !showsOrder(pausesIn(steps));
  const maxStretch = cutsFinely ? FINE_STRETCH : MAX_STRETCH;

  /** `stretch` is the code since the last certain pause. `again` is what follows the sequence, if it is a loop's body. */
  const cutSequence = (sequence: Step[], stretch: number, again = 0): Step[] => {
    const result: Step[] = [];
    let [entries, copied] = [0, 0];
    const cut = (): void => {
      result.push({ kind: 'pause', pause: { kind: 'cut' } });
      [stretch, entries, copied] = [0, 0, 0];
    };
    for (const step of sequence) {
      if (step.kind === 'pause') {
        result.push(step);
        [stretch, entries, copied] = [0, 0, 0];
        continue;
      }
      const { size, pauses } = measure(step);
      const isLarge = size > maxStretch;
      const overflows = stretch + (isLarge ? STEP_OVERHEAD : size) > maxStretch;
      if (overflows || (entries > 1 && copied + entries * size > MAX_COPIED)) cut();
      if ('body' in step && !('isIndivisible' in step) && (isLarge || pauses > 0)) {
        const bodySize = measureAll(step.body).size;
        step.body = cutSequence(step.body, stretch, step.kind === 'loop' ? bodySize : 0);
        if (step.kind === 'if') step.otherwise = cutSequence(step.otherwise, stretch + bodySize);
      }
      result.push(step);
      stretch += size;
      copied += entries * size;
      entries += pauses;
    }
    if (entries > 1 && copied + entries * again > MAX_COPIED) cut();
    return result;
  };
  return cutSequence(steps, 0);
}
