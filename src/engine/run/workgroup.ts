// Schedules the invocations of the running workgroup. While they stay together, one sweep takes them all from barrier to
// barrier. Once they scatter, they go in rounds: each that can run moves on to its next pause.
import { RunError } from '../../base/errors.js';
import { type Span, siteOf } from '../../base/source.js';
import type { Program } from '../../wgsl/tree.js';
import { CONTROL, type Environment, OUTSIDE, SCATTERED, type StateLayout, type Sweep } from '../control.js';
import type { Order } from '../schedule.js';
import type { Pause } from '../steps.js';
import type { Wait } from '../types.js';
import type { Choices } from './choices.js';
import { acrossCuts } from './cuts.js';
import { type Exchange, exchangeFor } from './subgroups.js';

/**
 * How a turn ended. `paused`: its rounds were used up. `busy`: it kept giving way in a loop whose state changes.
 * `blocked`: it waits for another workgroup. `idle`: it still does, and did nothing in this turn.
 */
export type Outcome = 'ended' | 'paused' | 'busy' | 'blocked' | 'idle';

export interface WorkgroupPlan {
  program: Program;
  invocations: number;
  subgroupSize: number;
  layout: StateLayout;
  pauses: readonly (Pause | undefined)[];
}

/** The rounds in which some invocation gave way, after which the whole workgroup does. */
const BUSY_ROUNDS = 64;
const NOBODY = -1;

/** `order` holds all invocations twice, so that any rotation is one range of it, and then the batch being swept. */
export const ORDER_COPIES = 3;

export class WorkgroupRunner {
  /** The waits seen in this dispatch, by loop. */
  readonly waits = new Map<Span, Wait>();
  /** One on which the last turn blocked. */
  blocker: Wait | undefined;

  private readonly plan: WorkgroupPlan;
  private readonly control: Int32Array;
  private readonly order: Uint16Array;
  private readonly sweeps: Sweep[];
  private readonly choices: Choices;
  private readonly positions: Int32Array;
  private readonly repeats: Int32Array;
  private readonly kinds: (Pause['kind'] | 'outside')[];
  private readonly exchanges: (Exchange | undefined)[];
  private readonly usesSubgroups: boolean;
  private readonly canScatter: boolean;
  private invocationOrder: Order | undefined;
  private starved = NOBODY;

  /** The invocations that have neither ended nor come to a barrier. */
  private readonly active: Uint16Array;
  private activeCount = 0;
  /** Marks those that run in this round. */
  private readonly chosen: Uint8Array;
  private readonly members: Uint16Array;
  /** By position: how many run from there in this round, and whether any at that `wait` is still moving. */
  private readonly batchSizes: Int32Array;
  private readonly moving: Uint8Array;
  /** The positions from which some run in this round. */
  private readonly batches: Int32Array;

  constructor(plan: WorkgroupPlan, { control, order, stateInts }: Environment, sweeps: Sweep[], choices: Choices) {
    const { invocations, subgroupSize, layout, pauses } = plan;
    this.plan = plan;
    this.control = control;
    this.order = order;
    this.sweeps = acrossCuts(sweeps, pauses);
    this.choices = choices;
    this.positions = stateInts.subarray(layout.positions, layout.positions + invocations);
    this.repeats = stateInts.subarray(layout.repeats, layout.repeats + invocations);
    this.kinds = pauses.map((pause) => pause?.kind ?? 'outside');
    const tables = { state: stateInts, start: layout.exchange ?? 0, invocations, subgroupSize };
    this.exchanges = pauses.map((pause) =>
      pause?.kind === 'subgroup' && pause.operation ? exchangeFor(pause.operation, tables) : undefined,
    );
    this.usesSubgroups = this.kinds.includes('subgroup');
    this.canScatter = pauses.some((pause) => pause && pause.kind !== 'barrier');
    this.active = new Uint16Array(invocations);
    this.chosen = new Uint8Array(invocations);
    this.members = new Uint16Array(subgroupSize);
    this.batchSizes = new Int32Array(pauses.length);
    this.batches = new Int32Array(pauses.length);
    this.moving = new Uint8Array(pauses.length);
  }

  beginDispatch(invocationOrder: Order): void {
    const { order, choices } = this;
    const { invocations } = this.plan;
    if (this.waits.size > 0) this.waits.clear();
    // A sweep that threw leaves some behind.
    if (this.canScatter) this.batchSizes.fill(0);
    const isFixed = invocationOrder === 'forward' || invocationOrder === 'reverse';
    if (isFixed && invocationOrder === this.invocationOrder) return;
    this.invocationOrder = invocationOrder;
    this.starved = invocationOrder === 'starve' ? choices.below(invocations) : NOBODY;
    for (let turn = 0; turn < invocations; turn++) {
      if (invocationOrder === 'shuffle') {
        const other = choices.below(turn + 1);
        order[turn] = order[other];
        order[other] = turn;
      } else {
        order[turn] = invocationOrder === 'reverse' ? invocations - 1 - turn : (turn + this.starved + 1) % invocations;
      }
    }
    order.copyWithin(invocations, 0, invocations);
  }

  /** Gives the workgroup a turn of at most `rounds` rounds. */
  takeTurn(isFirst: boolean, rounds: number): Outcome {
    if (isFirst && this.sweepTogether(OUTSIDE)) return 'ended';
    this.findActive();
    let [busyRounds, retries, retried] = [0, 0, NOBODY];
    let progressed = isFirst;
    for (;;) {
      if (this.activeCount === 0) {
        if (this.releaseBarrier()) return 'ended';
        this.findActive();
        continue;
      }
      const { free, givingWay, stuck, stuckAgain } = this.survey();
      // The subgroup operations and cuts of a loop that is being retried are no progress.
      if (givingWay > 0) [progressed, retried] = [true, NOBODY];
      const onlyStuck = free + givingWay === 0;
      if (onlyStuck && stuck === retried && stuckAgain === stuck) return this.block(progressed || retries > 1);
      if (onlyStuck) [retries, retried] = [retries + 1, stuck];
      else if (retries === 0) progressed = true;
      if (free > 0 && this.control[CONTROL.switching] && rounds-- === 0) return 'paused';
      if (givingWay > 0 && ++busyRounds > BUSY_ROUNDS) return 'busy';
      this.runRound(free, onlyStuck || givingWay > 0);
    }
  }

  /** Sweeps all invocations on from one position for as long as they stay together. Tells whether they ended. */
  private sweepTogether(from: number): boolean {
    const { sweeps, kinds } = this;
    const { invocations } = this.plan;
    for (let position = from; ; ) {
      const first = this.rotation();
      position = sweeps[position](first, first + invocations);
      if (position === OUTSIDE) return true;
      if (position === SCATTERED) return this.canScatter ? false : this.refuseBarrier(undefined);
      if (kinds[position] === 'subgroup') this.exchangeAll(position);
      else if (kinds[position] !== 'barrier' && kinds[position] !== 'cut') return false;
    }
  }

  private rotation(): number {
    return this.invocationOrder === 'shuffle' ? this.choices.below(this.plan.invocations) : 0;
  }

  /** All are at a barrier or have ended. Tells whether the workgroup has ended. */
  private releaseBarrier(): boolean {
    const { positions } = this;
    const position = positions[0];
    for (let lane = 1; lane < positions.length; lane++) {
      if (positions[lane] !== position) this.refuseBarrier(position || positions[lane]);
    }
    return position === OUTSIDE || this.sweepTogether(position);
  }

  private refuseBarrier(position: number | undefined): never {
    const { file, code } = this.plan.program;
    const pause = this.plan.pauses[position ?? OUTSIDE];
    const where =
      pause?.kind === 'barrier'
        ? `the barrier at ${file}:${siteOf(file, code, pause.span).line}`
        : `a barrier in ${file}`;
    throw new RunError(`Only some invocations of a workgroup reached ${where}. Move it into uniform control flow.`);
  }

  private findActive(): void {
    const first = this.rotation();
    this.keepActive(this.order, first, first + this.plan.invocations);
  }

  private keepActive(lanes: Uint16Array, from: number, to: number): void {
    const { active, positions, kinds } = this;
    let count = 0;
    for (let at = from; at < to; at++) {
      const kind = kinds[positions[lanes[at]]];
      if (kind !== 'outside' && kind !== 'barrier') active[count++] = lanes[at];
    }
    this.activeCount = count;
  }

  /** Counts the active invocations by what holds them, and notes new waits. */
  private survey(): { free: number; givingWay: number; stuck: number; stuckAgain: number } {
    const { active, activeCount, positions, repeats, kinds, moving } = this;
    let [free, waiting] = [0, 0];
    for (let at = 0; at < activeCount; at++) {
      const kind = kinds[positions[active[at]]];
      if (kind === 'wait') waiting++;
      else if (kind !== 'subgroup') free++;
    }
    // Subgroups meet only when no one is left who could still join them without waiting.
    if (free === 0 && this.usesSubgroups) free = this.chooseMeetings(false);
    const counts = { free, givingWay: 0, stuck: 0, stuckAgain: 0 };
    if (waiting === 0) return counts;

    moving.fill(0);
    for (let at = 0; at < activeCount; at++) if (repeats[active[at]] === 0) moving[positions[active[at]]] = 1;
    for (let at = 0; at < activeCount; at++) {
      const lane = active[at];
      const pause = this.plan.pauses[positions[lane]];
      // Those that go round together are judged together, once all have come.
      if (pause?.kind !== 'wait' || (pause.together && free > 0)) continue;
      if (pause.together ? moving[positions[lane]] : repeats[lane] === 0) counts.givingWay++;
      else {
        counts.stuck++;
        if (repeats[lane] > 1) counts.stuckAgain++;
        this.noteWait(pause, lane);
      }
    }
    return counts;
  }

  private noteWait({ loop, polls }: Extract<Pause, { kind: 'wait' }>, lane: number): void {
    if (this.waits.has(loop)) return;
    this.waits.set(loop, { loop, polls, workgroup: this.control[CONTROL.workgroup], lane, endedBy: 'invocation' });
    // Switching while a lock is held would make everyone wait for everyone, and show nothing new.
    this.control[CONTROL.switching] = 0;
  }

  private block(progressed: boolean): Outcome {
    for (const lane of this.active.subarray(0, this.activeCount)) {
      const pause = this.plan.pauses[this.positions[lane]];
      if (pause?.kind !== 'wait') continue;
      this.blocker = this.waits.get(pause.loop) as Wait;
      this.blocker.endedBy = 'workgroup';
    }
    return progressed ? 'blocked' : 'idle';
  }

  /** Moves each invocation that may run to its next pause, in one sweep for each position. */
  private runRound(free: number, includeWaiting: boolean): void {
    const { active, activeCount, positions, kinds, chosen, choices } = this;
    const isRandom = this.invocationOrder === 'shuffle' && free > 1;
    const starved = free > 1 && !includeWaiting ? this.starved : NOBODY;
    let anyFree = false;
    for (let at = 0; at < activeCount; at++) {
      const lane = active[at];
      const kind = kinds[positions[lane]];
      anyFree ||= kind === 'switch' || kind === 'cut';
      const isHeld = kind === 'switch' && (lane === starved || (isRandom && (choices.word() & 3) === 0));
      chosen[lane] = kind === 'subgroup' || isHeld || (kind === 'wait' && !includeWaiting) ? 0 : 1;
    }
    if (!anyFree && this.usesSubgroups) this.chooseMeetings(true);
    this.sweepChosen();
    this.keepActive(active, 0, activeCount);
  }

  private sweepChosen(): void {
    const { active, activeCount, positions, chosen, order, batchSizes, batches } = this;
    let batchCount = 0;
    for (let at = 0; at < activeCount; at++) {
      const position = positions[active[at]];
      if (chosen[active[at]] && batchSizes[position]++ === 0) batches[batchCount++] = position;
    }
    // A counting sort: each size becomes the start of its batch, and grows to be its end.
    const first = (ORDER_COPIES - 1) * this.plan.invocations;
    for (let batch = 0, start = first; batch < batchCount; batch++) {
      const size = batchSizes[batches[batch]];
      batchSizes[batches[batch]] = start;
      start += size;
    }
    for (let at = 0; at < activeCount; at++) {
      if (chosen[active[at]]) order[batchSizes[positions[active[at]]]++] = active[at];
    }
    for (let batch = 0, start = first; batch < batchCount; batch++) {
      const end = batchSizes[batches[batch]];
      batchSizes[batches[batch]] = 0;
      this.sweeps[batches[batch]](start, end);
      start = end;
    }
  }

  /**
   * In each subgroup, those at the earliest position meet if it is a subgroup operation, so invocations that diverged
   * come together again as soon as they can. Returns how many meet; with `perform` they also exchange and are chosen.
   */
  private chooseMeetings(perform: boolean): number {
    const { positions, members, kinds } = this;
    const { invocations, subgroupSize } = this.plan;
    let meeting = 0;
    for (let first = 0; first < invocations; first += subgroupSize) {
      let [earliest, count] = [kinds.length, 0];
      for (let lane = first; lane < Math.min(first + subgroupSize, invocations); lane++) {
        const position = positions[lane];
        if (position === OUTSIDE || position > earliest || kinds[position] === 'barrier') continue;
        if (position < earliest) [earliest, count] = [position, 0];
        members[count++] = lane;
      }
      if (kinds[earliest] !== 'subgroup') continue;
      meeting += count;
      if (!perform) continue;
      this.exchanges[earliest]?.(members, count);
      for (let at = 0; at < count; at++) this.chosen[members[at]] = 1;
    }
    return meeting;
  }

  private exchangeAll(position: number): void {
    if (this.exchanges[position]) this.chooseMeetings(true);
  }
}
