// Schedules the workgroups of a dispatch. The running one has its state at fixed addresses; one that is set aside
// before it ends has it copied out, so memory grows with the workgroups that are resident, not with all of them.
import { UnsupportedError } from '../../base/errors.js';
import { siteOf } from '../../base/source.js';
import { CONTROL, type Environment, type GeneratedCode } from '../control.js';
import { FORWARD } from '../schedule.js';
import { type Dispatch, type DispatchResult, HangError, type Wait } from '../types.js';
import { type Choices, Sequence } from './choices.js';
import type { Clock } from './clock.js';
import { type Outcome, type WorkgroupPlan, WorkgroupRunner } from './workgroup.js';

const MAX_WORKGROUPS = 2 ** 31 - 1;
const MAX_RESIDENT_WORDS = 2 ** 26;
const MAX_RESIDENT = 2 ** 16;
/** With this many waiting, the rest start in ascending order, which is what kernels that wait mostly count on. */
const MAX_WAITING_IN_ORDER = 16;
/** Loops whose state changes may be working, not waiting, so they get fewer workgroups started for them. */
const MAX_BUSY = 256;
const NO_WAITS: readonly Wait[] = [];
const NONE = -1;

interface Resident {
  workgroup: number;
  slot: number;
  turns: number;
  outcome: Outcome;
}

export class Dispatcher {
  private readonly plan: WorkgroupPlan;
  private readonly environment: Environment;
  private readonly code: GeneratedCode;
  private readonly choices: Choices;
  private readonly clock: Clock;
  private readonly runner: WorkgroupRunner;
  private readonly sequence = new Sequence();
  /** Whether workgroups can see each other's switches. */
  private readonly interleaves: boolean;

  private total = 0;
  private only: ArrayLike<number> | undefined;
  private planned = 0;
  private turn = 0;
  /** Kept only once workgroups start out of turn: a bit for each that has started, and the lowest that may not have. */
  private started: Uint8Array | undefined;
  private lowest = 0;
  /** The states of the workgroups that are set aside, by slot, and the workgroup whose state is in place. */
  private saved: Int32Array[] = [];
  private freeSlots: number[] = [];
  private slotCount = 0;
  private current: Resident | undefined;

  constructor(plan: WorkgroupPlan, environment: Environment, code: GeneratedCode, choices: Choices, clock: Clock) {
    this.plan = plan;
    this.environment = environment;
    this.code = code;
    this.choices = choices;
    this.clock = clock;
    this.runner = new WorkgroupRunner(plan, environment, code.sweeps, choices);
    this.interleaves = plan.pauses.some((pause) => pause?.kind === 'switch' && pause.variable.space !== 'workgroup');
  }

  run({ workgroups, schedule = FORWARD, salt = 0, only, deadline = Infinity }: Dispatch): DispatchResult {
    const { control } = this.environment;
    this.total = workgroups[0] * workgroups[1] * workgroups[2];
    if (this.total > MAX_WORKGROUPS) {
      throw new UnsupportedError(
        `A dispatch has ${this.total} workgroups. The CPU engine runs at most ${MAX_WORKGROUPS}.`,
      );
    }
    for (let axis = 0; axis < 3; axis++) control[CONTROL.counts + axis] = workgroups[axis];
    control[CONTROL.switching] = schedule.switching ? 1 : 0;
    control[CONTROL.spuriousFailures] = schedule.spuriousFailures ? 1 : 0;
    this.only = only;
    this.planned = only?.length ?? this.total;
    this.turn = this.lowest = this.slotCount = 0;
    this.started = this.current = undefined;
    this.freeSlots.length = 0;
    this.choices.reset(schedule.seed, salt);
    this.sequence.reset(schedule.workgroupOrder, this.planned, this.choices);
    this.runner.beginDispatch(schedule.invocationOrder);
    this.clock.start(deadline);
    try {
      this.runAll(schedule.switching && this.interleaves ? schedule.residentWorkgroups : 1);
    } finally {
      this.saved.length = Math.min(this.saved.length, MAX_WAITING_IN_ORDER);
    }
    const { waits } = this.runner;
    return { waits: waits.size > 0 ? [...waits.values()] : NO_WAITS, work: this.clock.work };
  }

  private runAll(width: number): void {
    const running: Resident[] = [];
    let waiting: Resident[] = [];
    let [startedSinceRetry, direction] = [0, 1];
    const file = (resident: Resident): void => {
      if (resident.outcome === 'paused') running.push(resident);
      else if (resident.outcome !== 'ended') waiting.push(resident);
    };
    for (;;) {
      // Retrying only after as many starts as there are waiters keeps the cost of retries in proportion.
      const isRetryDue = waiting.length > 0 && startedSinceRetry >= waiting.length;
      const workgroup = running.length < width && !isRetryDue ? this.nextWorkgroup(waiting) : NONE;
      if (workgroup !== NONE) {
        startedSinceRetry++;
        file(this.start(workgroup, width > 1 ? 0 : Infinity));
      } else if (running.length > 0) {
        const [resident] = running.splice(this.choices.below(running.length), 1);
        // Turns grow, so that a long kernel does not spend its time copying states.
        file(this.resume(resident, 1 + this.choices.below(++resident.turns)));
      } else if (waiting.length > 0) {
        // A chain of waits in either direction is undone in one of two passes.
        const retried = waiting.sort((a, b) => direction * (a.workgroup - b.workgroup));
        [waiting, startedSinceRetry, direction] = [[], 0, -direction];
        for (const resident of retried) file(this.resume(resident, Infinity));
        if (!isRetryDue && retried.every(({ outcome }) => outcome === 'idle')) this.hang(retried.length);
      } else return;
    }
  }

  private plannedAt(turn: number): number {
    const index = this.sequence.at(turn);
    return this.only ? this.only[index] : index;
  }

  private nextWorkgroup(waiting: readonly Resident[]): number {
    if (waiting.length === 0 && !this.started) return this.turn < this.planned ? this.plannedAt(this.turn++) : NONE;
    const someAreBlocked = waiting.some(({ outcome }) => outcome !== 'busy');
    const room = Math.min(someAreBlocked ? MAX_RESIDENT : MAX_BUSY, MAX_RESIDENT_WORDS / this.plan.layout.words);
    if (waiting.length >= room) return NONE;

    if (!this.started) {
      this.started = new Uint8Array(Math.ceil(this.total / 8));
      for (let turn = 0; turn < this.turn; turn++) this.claim(this.plannedAt(turn));
    }
    while (waiting.length < MAX_WAITING_IN_ORDER && this.turn < this.planned) {
      const workgroup = this.plannedAt(this.turn++);
      if (this.claim(workgroup)) return workgroup;
    }
    while (waiting.length > 0 && this.lowest < this.total) if (this.claim(this.lowest++)) return this.lowest - 1;
    return NONE;
  }

  /** Marks a workgroup as started, and tells whether it had not been. */
  private claim(workgroup: number): boolean {
    const started = this.started as Uint8Array;
    const before = started[workgroup >> 3];
    started[workgroup >> 3] |= 1 << (workgroup & 7);
    return started[workgroup >> 3] !== before;
  }

  private start(workgroup: number, rounds: number): Resident {
    const { invocations, layout } = this.plan;
    const resident: Resident = {
      workgroup,
      slot: this.freeSlots.pop() ?? this.slotCount++,
      turns: 0,
      outcome: 'paused',
    };
    this.clock.spend(invocations);
    this.enter(resident);
    if (layout.workgroupWords > 0) this.environment.stateInts.fill(0, 0, layout.workgroupWords);
    this.code.workgroupStart?.();
    return this.finishTurn(resident, this.runner.takeTurn(true, rounds));
  }

  private resume(resident: Resident, rounds: number): Resident {
    if (resident !== this.current) {
      this.enter(resident);
      this.environment.stateInts.set(this.saved[resident.slot]);
    }
    return this.finishTurn(resident, this.runner.takeTurn(false, rounds));
  }

  private enter(resident: Resident): void {
    const { control, stateInts } = this.environment;
    if (this.current) {
      this.saved[this.current.slot] ??= new Int32Array(stateInts.length);
      this.saved[this.current.slot].set(stateInts);
    }
    this.current = resident;
    control[CONTROL.workgroup] = resident.workgroup;
    control[CONTROL.slot] = resident.slot;
  }

  private finishTurn(resident: Resident, outcome: Outcome): Resident {
    resident.outcome = outcome;
    if (outcome === 'ended') {
      this.freeSlots.push(resident.slot);
      this.current = undefined;
    }
    return resident;
  }

  private hang(waitingCount: number): never {
    const { file, code, entryPoint } = this.plan.program;
    const wait = this.runner.blocker as Wait;
    const others =
      this.lowest < this.total
        ? `${waitingCount} workgroups are waiting, and no more can be resident`
        : 'nothing that is left to run changes what it waits for';
    throw new HangError(
      `"${entryPoint.name}" never leaves the loop at ${file}:${siteOf(file, code, wait.loop).line}: ${others}.`,
      { ...wait, endedBy: 'nothing' },
    );
  }
}
