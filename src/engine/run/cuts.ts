// Hides a kernel's cuts from the scheduler. Were invocations to meet at them, a long kernel would run in lockstep, and
// what depends on their order would not show. Lockstep is faster, so kernels with no switch and no wait keep it.
import { SCATTERED, type Sweep } from '../control.js';
import { type Pause, showsOrder } from '../steps.js';

/** Sweeps that take each invocation through the cuts before the next one starts. */
export function acrossCuts(sweeps: Sweep[], pauses: readonly (Pause | undefined)[]): Sweep[] {
  const isCut = Uint8Array.from(pauses, (pause) => Number(pause?.kind === 'cut'));
  if (!isCut.includes(1) || !showsOrder(pauses)) return sweeps;
  return sweeps.map((sweep) => (from, to) => {
    let someStop = 0;
    let everyStop = -1;
    for (let turn = from; turn < to; turn++) {
      let position = sweep(turn, turn + 1, turn > from);
      while (isCut[position]) position = sweeps[position](turn, turn + 1);
      someStop |= position;
      everyStop &= position;
    }
    return someStop === everyStop ? someStop : SCATTERED;
  });
}
