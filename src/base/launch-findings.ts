// What checking one launch can find. All of it is plain data; shader places appear only in `sites` and `context`.
import type { Binding, Size3 } from './launch.js';
import type { Site } from './source.js';
import type { FindingBase, FindingKind } from './verdict.js';

export type AddressSpace = 'storage' | 'workgroup' | 'texture';
export type BarrierName = 'workgroupBarrier' | 'storageBarrier' | 'textureBarrier' | 'workgroupUniformLoad';

export interface InvocationId {
  workgroup: Size3;
  /** `local_invocation_id`. */
  local: Size3;
}

/** How two results of one launch differ. */
export interface Difference {
  /** The element that differs most, such as `y[12].mass`. */
  element: string;
  /** Its value in each result, as text, since JSON holds no NaN. */
  values: [string, string];
  /** How many scalars differ, in all variables. */
  differing: number;
  /** The largest difference, or null when it is not finite. */
  maxAbsolute: number | null;
  /** `maxAbsolute` over the largest magnitude among that variable's differing values. */
  maxRelative: number | null;
}

/** Two schedules that give different results. */
export interface Witness {
  /** Of the check that chose them. No seed of a run names them: they may switch at a race, or pair two workgroups. */
  seed: number;
  difference: Difference;
}

interface LaunchFindingBase<Kind extends FindingKind> extends FindingBase<Kind> {
  /** Places that explain the fault without being at fault, such as a barrier that does not help. */
  context: Site[];
  /** How many accesses or waits were at fault. */
  count: number;
  /** Set when the fault showed only after the subgroup size was changed to this. */
  subgroupSize?: number;
}

export interface OutOfBoundsFinding extends LaunchFindingBase<'out-of-bounds'> {
  access: 'load' | 'store';
  /** Null when a value is indexed, not a variable. */
  variable: string | null;
  texture: boolean;
  /** The first bad index or coordinate, and the length that it was judged against. */
  index: number;
  length: number;
  invocation: InvocationId;
  /** For a load, what its value changed. Null for a store, a discarded load, and one that decides whether a loop ends. */
  difference: Difference | null;
}

export interface RacingAccess {
  /** Index into `sites`. Two accesses on one line may share a site. */
  site: number;
  access: 'load' | 'store';
  /** A store to one component, which may touch the whole vector. */
  component: boolean;
  invocation: InvocationId;
}

/** A barrier that ran between two racing accesses. It is `context[0]`. */
export interface UselessBarrier {
  name: BarrierName;
  reason: 'other-address-space' | 'other-workgroup';
}

export type RaceFix =
  /** `before` indexes `sites`. */
  | { action: 'add-barrier'; barrier: BarrierName; before: number }
  | { action: 'two-buffers' | 'split-dispatch' | 'use-atomics' | 'one-writer' | 'whole-vector' };

interface RaceDetails {
  variable: string;
  space: AddressSpace;
  /** One element that was raced on, such as `cells[3].mass`. */
  element: string;
  /** In the order in which they ran. */
  accesses: [RacingAccess, RacingAccess];
  barrier: UselessBarrier | null;
  fix: RaceFix;
}

export interface RaceFinding extends LaunchFindingBase<'race'>, RaceDetails {
  /** Null when no effect was seen; absent when none was looked for. */
  witness?: Witness | null;
}

/** Racing stores of one value that nothing reads meanwhile. */
export interface SameValueFinding extends LaunchFindingBase<'same-value'>, RaceDetails {}

/** `sites[0]` is the atomic that is waited on, or the loop when it reads none; otherwise the loop is `context[0]`. */
export interface HangFinding extends LaunchFindingBase<'hang'> {
  variable: string | null;
  invocation: InvocationId;
  /** `other`: the wait ended once another invocation was scheduled. `nothing`: it never ends. */
  endedBy: 'other' | 'nothing';
}

export type OrderEffect = 'round-off' | 'permutation' | 'lost-update';

/** `sites` are the atomics whose order matters. It is an error in so far as the launch's own result changed. */
export interface OrderDependentFinding extends LaunchFindingBase<'order-dependent'> {
  variable: string;
  /** The atomic built-in at each site. */
  operations: string[];
  effect: OrderEffect;
  witness: Witness;
}

/** `sites` are the subgroup operations that ran. */
export interface SubgroupSizeFinding extends LaunchFindingBase<'subgroup-size'> {
  /** Two sizes whose results differ beyond round-off. */
  sizes: [number, number];
  difference: Difference;
}

export type LaunchFinding =
  OutOfBoundsFinding | RaceFinding | SameValueFinding | HangFinding | OrderDependentFinding | SubgroupSizeFinding;

/** Equal for findings of one kind on the same lines, which are reported as one. */
export function findingKey({ kind, sites }: Pick<FindingBase, 'kind' | 'sites'>): string {
  return JSON.stringify([kind, ...[...new Set(sites.map(({ file, line }) => `${file}:${line}`))].sort()]);
}

export interface CheckOptions {
  seed: number;
  /** The sizes that the adapter advertises. A difference at any other size is a warning. Default: 4 to 128. */
  subgroupSizes?: readonly number[];
  /**
   * Counted work, in units of about 10 ns, that the check should take. Past it only runs of workgroups at the start,
   * middle and end are checked. Following up conflicts may take as much again. No limit by default.
   */
  workBudget?: number;
  /** A `Date.now()` time, past which the check throws a `RunError` that names the running loop. */
  deadline?: number;
  /** Looks for schedules that show each race's effect, and returns differing results. */
  witnesses?: boolean;
}

/** Lines count within the launch's code. Merge launches of one kernel with `mergeCoverage`. */
export interface LaunchCoverage {
  /** Lines on which a statement that the entry point can reach begins, by whether it ran. */
  executedLines: number[];
  unexecutedLines: number[];
  /** Lines of loops that hold a barrier, by whether they ever went round twice. */
  repeatedBarrierLoops: number[];
  unrepeatedBarrierLoops: number[];
  workgroups: { checked: number; total: number };
  invocations: { checked: number; total: number };
}

export interface LaunchCheck {
  findings: LaunchFinding[];
  coverage: LaunchCoverage;
  /** What all passes took, in the units of `workBudget`. */
  work: number;
  /**
   * With `witnesses`, by `findingKey`: two differing results for each finding whose effect was seen. Each holds the
   * writable bindings after the whole launch, even when only some workgroups were checked.
   */
  results: Map<string, [Binding[], Binding[]]>;
}

export function mergeCoverage(a: LaunchCoverage, b: LaunchCoverage): LaunchCoverage {
  type Lines = 'executedLines' | 'unexecutedLines' | 'repeatedBarrierLoops' | 'unrepeatedBarrierLoops';
  const union = (key: Lines, except: number[] = []): number[] =>
    [...new Set([...a[key], ...b[key]])].filter((line) => !except.includes(line)).sort((x, y) => x - y);
  const sum = (key: 'workgroups' | 'invocations'): { checked: number; total: number } => ({
    checked: a[key].checked + b[key].checked,
    total: a[key].total + b[key].total,
  });
  const executedLines = union('executedLines');
  const repeatedBarrierLoops = union('repeatedBarrierLoops');
  return {
    executedLines,
    unexecutedLines: union('unexecutedLines', executedLines),
    repeatedBarrierLoops,
    unrepeatedBarrierLoops: union('unrepeatedBarrierLoops', repeatedBarrierLoops),
    workgroups: sum('workgroups'),
    invocations: sum('invocations'),
  };
}
