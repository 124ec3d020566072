// What every stage of diagnosing one variant shares: its options, and the means to rerun it and check its launches.
import type { CheckOptions } from '../base/launch-findings.js';
import { SUBGROUP_SIZES } from '../engine/kernel.js';
import type { ReductionMode } from '../reduce/index.js';
import type { LaunchChecker } from '../runner/launch-checker.js';
import type { RunRecord, RunRequest } from '../runner/subject.js';
import type { CapturedLaunch } from '../trace/types.js';

/** `auto` checks all launches when that fits a budget, and otherwise a sample. */
export const RACE_MODES = ['auto', 'all', 'sample', 'off'] as const;
export type RaceMode = (typeof RACE_MODES)[number];

export interface Progress {
  runsDone: number;
  runsTotal: number;
  launchesChecked: number;
}

export function noProgress(): Progress {
  return { runsDone: 0, runsTotal: 0, launchesChecked: 0 };
}

export interface DiagnoseOptions {
  repeat: number;
  /** The number of the first run, for a shard that does not start at 0. */
  firstRun?: number;
  seed: number;
  /** By default all three, with `naive` as a control. */
  reductions?: readonly ReductionMode[];
  races: RaceMode;
  /** Makes errors of the `same-value`, `never-written` and `overwritten-upload` warnings. */
  strict: boolean;
  /** For one run, or one batch of race checks. */
  timeoutSeconds: number;
  /** Saves each variant's outputs below this folder. */
  save?: string;
  saveFormat?: 'npy' | 'plotfile';
  /** Saves each result's outputs below this folder, under its digest. */
  archive?: string;
  /** Saves a launch file for each finding below this folder. */
  reproducers?: string;
}

export interface Investigation {
  options: DiagnoseOptions;
  concurrency: number;
  poolsBuffers?: boolean;
  checker: LaunchChecker;
  progress: Progress;
  run(request: Omit<RunRequest, 'reduction'>): Promise<RunRecord>;
}

/** A launch, and the seed of a run that makes it. */
export interface Occurrence {
  launch: CapturedLaunch;
  seed: number;
}

/** The seed of the first run, which is the survey. */
export function firstSeed({ seed, firstRun = 0 }: DiagnoseOptions): number {
  return seed + firstRun;
}

export function checkOptions({ options }: Investigation, { adapter }: RunRecord): CheckOptions {
  const [least, greatest] = adapter.subgroupSizes;
  const subgroupSizes = SUBGROUP_SIZES.filter((size) => size >= least && size <= greatest);
  return { seed: options.seed, subgroupSizes };
}

export function isNaiveSum(kernelName: string): boolean {
  return kernelName.startsWith('detcheck.reduce.naive.');
}
