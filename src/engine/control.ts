// What generated code and the scheduler share at run time.
import type { Code } from './hooks.js';

/** The indices of the `control` array. */
export const CONTROL = {
  workgroup: 0,
  slot: 1,
  /** The dispatch's workgroup counts take three words from here. */
  counts: 2,
  switching: 5,
  spuriousFailures: 6,
  /** Counts the changes to memory made inside loops that may be waiting. */
  changes: 7,
  /** The loop rounds left until the clock is read. */
  fuel: 8,
} as const;
export const CONTROL_WORDS = 9;

export const controlCode = (word: keyof typeof CONTROL, offset = 0): Code => `control[${CONTROL[word] + offset}]`;

/** Each buffer takes this many entries of `resources`: its bytes, and views of its ints, floats and halves. */
export const VIEWS_PER_BUFFER = 4;

/** A position is the number of a pause, counted from 1 in program order, or else this, before the start or after the end. */
export const OUTSIDE = 0;
/** What a sweep returns when its invocations stopped at different positions. */
export const SCATTERED = -1;

/**
 * Takes the invocations `order[from..to]`, which share a position, to their next ones. Returns that, if they share it.
 * `resumes` tells that an earlier call took others past the same barrier.
 */
export type Sweep = (from: number, to: number, resumes?: boolean) => number;

/** The names that generated code takes from outside. */
export interface Environment {
  control: Int32Array;
  /** All that the running workgroup holds: its variables, and its invocations' arrays, registers and positions. */
  stateInts: Int32Array;
  order: Uint16Array;
  resources: unknown[];
  /** Called with a loop's number when the fuel has run out. Returns new fuel. */
  refuel(loop: number): number;
  /** Decides whether a weak exchange fails. */
  failsSpuriously(): boolean;
}

export interface GeneratedCode {
  /** By the position that they start from. */
  sweeps: Sweep[];
  workgroupStart?(): void;
}

/** Where things are in `stateInts`, in words. Each table has one word for each invocation. */
export interface StateLayout {
  words: number;
  /** Workgroup variables come first. */
  workgroupWords: number;
  /** The table of positions. It is kept only if the kernel has pauses other than barriers. */
  positions: number;
  /** The table of how many times in a row an invocation came to a `wait` pause with nothing changed. */
  repeats: number;
  /** The tables of subgroup operations: four of operands, one of selectors and four of results. */
  exchange?: number;
}

export const EXCHANGE = { operands: 0, selector: 4, results: 5, tables: 9 } as const;
