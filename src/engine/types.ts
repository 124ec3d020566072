// What the engine takes and gives: options of compilation, of one dispatch, and what a dispatch reports.
import { RunError } from '../base/errors.js';
import type { Binding, Size3 } from '../base/launch.js';
import type { Span } from '../base/source.js';
import type { Program } from '../wgsl/tree.js';
import type { BoundsViolation, Hooks } from './hooks.js';
import type { Schedule } from './schedule.js';
import type { FloatSites, Variation } from './variation.js';

/**
 * `clamp` sends loads and stores to the last element, as Dawn does. Under the others stores are dropped, and each scalar
 * of a load is zero, or the poison number converted to the scalar's type.
 */
export type OutOfBoundsPolicy = 'clamp' | 'zero' | { poison: number };

export type PolicyChooser = (site: Pick<BoundsViolation, 'span' | 'kind'>) => OutOfBoundsPolicy;

export interface KernelOptions {
  /** A power of two from 4 to 128; 32 by default. The shader's own `@subgroup_size` wins. */
  subgroupSize?: number;
  /** `clamp` by default. */
  outOfBounds?: OutOfBoundsPolicy | PolicyChooser;
  hooks?: Hooks;
  /** Spans of accesses, as hooks are given them, before and after which a `switching` schedule also switches. */
  switchAt?: readonly Span[];
  /** Lets each dispatch vary the float arithmetic. */
  variable?: boolean;
}

export interface Dispatch {
  workgroups: Size3;
  /** Changed in place. Those that the kernel does not use are ignored. Passing the same objects again is fastest. */
  bindings: readonly Binding[];
  immediates?: Uint8Array;
  /** Forward by default. */
  schedule?: Schedule;
  /** Mixed into the schedule's seed, so that the dispatches of one run are not all shuffled alike. */
  salt?: number;
  /** Flat indices of the workgroups to run, in forward order. Others run only if one of these waits for them. */
  only?: ArrayLike<number>;
  /** A `Date.now()` time, after which the dispatch ends in a `DeadlineError`. */
  deadline?: number;
  /** For a `variable` kernel. Passing the same object again is fastest. */
  variation?: Variation;
}

/** A loop that went round with no change of state, so that only another invocation could end it. */
export interface Wait {
  loop: Span;
  /** The atomics, or else the loads of shared memory, that the loop polls. */
  polls: Span[];
  /** The first invocation that was seen waiting there. */
  workgroup: number;
  lane: number;
  /** What had to run before it could go on: another invocation of its workgroup, or another workgroup. */
  endedBy: 'invocation' | 'workgroup' | 'nothing';
}

export interface DispatchResult {
  /** At most one for each loop. */
  waits: readonly Wait[];
  /** Invocations plus loop rounds: a measure of cost that does not depend on the clock. */
  work: number;
  /** For a `variable` kernel: two numbers for each `TalliedSite`. The next run overwrites them. */
  tallies?: Float64Array;
}

export interface Kernel {
  program: Program;
  floatSites?: FloatSites;
  /** Not re-entrant. A kernel stays usable after a run has thrown. */
  run(dispatch: Dispatch): DispatchResult;
}

/** A wait that nothing can end. */
export class HangError extends RunError {
  override name = 'HangError';
  readonly wait: Wait;

  constructor(message: string, wait: Wait) {
    super(message);
    this.wait = wait;
  }
}

export class DeadlineError extends RunError {
  override name = 'DeadlineError';
  /** The loop that was running, if one was. */
  readonly loop: Span | undefined;

  constructor(message: string, loop: Span | undefined) {
    super(message);
    this.loop = loop;
  }
}
