// The report: everything that a command found, as plain data. `--json` writes it as it is.
import type { LaunchFinding } from '../base/launch-findings.js';
import type { CallSite, Site } from '../base/source.js';
import type { DispatchRef, FindingBase, FindingKind, Verdict } from '../base/verdict.js';
import type { FieldComparison } from '../compare/comparison.js';
import type { Violation } from '../compare/invariants.js';
import type { Slice } from '../compare/slice.js';
import type { Norm } from '../compare/tolerances.js';
import type { AdapterDescription } from '../device/open.js';
import type { ReductionMode } from '../reduce/index.js';
import type { Notes } from '../runner/subject.js';
import type { ParamValues } from '../scenario/params.js';
import type { Digests, UploadFinding } from '../trace/types.js';
import type { FileCoverage, FilesFinding } from './file-report.js';

/** `unchecked`: no fault was found, but something could not be checked, so it is no pass. */
export type ReportVerdict = Verdict | 'unchecked';

/** Names a variant. Null when `reduce` is not used. */
export type Reduction = ReductionMode | null;

export interface Report {
  schema: 1;
  /** The release that wrote it. */
  detcheck: string;
  verdict: ReportVerdict;
  scenarios: ScenarioReport[];
  /** Every suppression that could have applied. */
  suppressions?: Suppression[];
  /** Set when this is one part of a job, whose verdict `detcheck merge` gives. */
  shard?: ShardInfo;
}

export interface Suppression {
  kinds: FindingKind[];
  reason: string;
  /** The shader or the config file. */
  file: string;
  /** Of the comment. */
  line?: number;
  /** Its position in the config file, from 1. */
  entry?: number;
  /** How many findings it matched. */
  matches: number;
  /** True when it matched nothing although races were checked. */
  stale: boolean;
}

export interface ShardInfo {
  /** Counts from 1. */
  index: number;
  count: number;
  /** What all shards of a job have in common. */
  plan: {
    batch?: string;
    scenarios: string[];
    repeat: number;
    seed: number;
    params: ParamValues;
    reductions?: readonly ReductionMode[];
    races: string;
    strict: boolean;
    stress?: boolean;
    /** Whether a baseline was compared. */
    compared: boolean;
  };
}

export interface ScenarioReport {
  name: string;
  path?: string;
  verdict: ReportVerdict;
  params: ParamValues;
  seed: number;
  workers: number;
  /** Set when the runs were made with `--stress`. */
  stressed?: boolean;
  seconds: number;
  /** Absent when no run finished. */
  adapter?: AdapterDescription;
  variants: VariantReport[];
  /** Errors first, in order of precedence. */
  findings: Finding[];
  /** Findings that a suppression excuses. They play no part in the verdict. */
  suppressed?: Finding[];
  /** The shaders' `detcheck-ignore` comments. */
  ignoreComments?: Site[];
  /** The text of each file that holds a finding or such a comment. */
  sources?: Record<string, string>;
  coverage: Coverage;
  /** Why the scenario, or part of it, could not be checked. */
  problems: string[];
}

export interface VariantReport {
  reduction: Reduction;
  /** True for `naive` beside the other modes: its order dependence and its distance from a reference fail nothing. */
  control: boolean;
  /** For a control, what the verdict would be if it were gated. */
  verdict: Verdict;
  runs: number;
  distinct: number;
  /** Of every step and output. Set when all runs agree. */
  digest: string | null;
  /** Which runs gave which result. Runs count from 0; on the CPU engine, run `i` has the schedule `seed + i`. */
  results: { digest: string; runs: number[] }[];
  /** The first run's digests, by step and by output. */
  digests: { steps: Digests[]; outputs: Digests; finalStep: number };
  firstDivergence: Divergence | null;
  /** For each output, the largest difference between the first run and any of `runs` others. */
  spread?: { runs: number; fields: FieldComparison[] };
  /** Given when the host may add to the spread. */
  hostShare?: HostShare;
  /** Where the first run and another differ. */
  slice?: Slice;
  /** The difference between two runs, step by step. */
  growth?: GrowthPoint[];
  /** How `spread` compares with what round-off alone can do. */
  envelope?: EnvelopeCheck;
  references: ReferenceCheck[];
  /** Given when too much data was checkpointed to judge the invariants at every step. */
  invariantSteps?: { checked: number; total: number };
  notes: Notes;
  baseline?: BaselineCheck;
}

export type HostShare =
  /** These outputs and checkpointed values differed between two runs under one schedule of the CPU engine. */
  | { outcome: 'some'; names: string[] }
  /** What the host sent or returned differed too, and a GPU cannot replay a run to show why. */
  | { outcome: 'unknown' };

export interface BaselineCheck {
  file: string;
  /** The last three come from an update, which is `refused` unless the scenario is reproducible. */
  outcome: 'same' | 'changed' | 'missing' | 'added' | 'replaced' | 'refused';
  upgrades: Upgrade[];
}

/** Something that has another version now than when the baseline was recorded. */
export interface Upgrade {
  what: 'driver' | 'dawn' | 'numerics';
  from: string;
  to: string;
}

export interface Divergence {
  step: number;
  /** The first dispatch with equal inputs and unequal outputs that reach an output. Null if none was found. */
  dispatch: number | null;
  kernel?: string;
  callSite?: CallSite;
  /** The file that is this step, when a program was judged by its files. */
  file?: string;
  /** What that dispatch wrote, or else the first output that differed. */
  buffer: string;
  /** The first element that differs. Null when two such runs could not be had again. */
  index: number | null;
  element?: string;
  values?: [string, string];
  ulps?: number;
}

export interface GrowthPoint {
  step: number;
  name: string;
  relative: Record<Norm, number>;
}

/** The float field that differs most, against the envelope: the furthest that round-off alone could move it. */
export interface EnvelopeCheck {
  field: string;
  /** Its largest difference, divided by the envelope. Up to 1, round-off accounts for every field. */
  factor: number;
  /** `nudges` miss the round-off within a kernel, so their envelope may be too narrow. */
  method: 'arithmetic' | 'nudges';
}

export interface ReferenceCheck {
  /** For the fields that failed. */
  envelope?: EnvelopeCheck;
  source: string;
  passed: boolean;
  fields: FieldComparison[];
  /** Outputs for which it has no values. */
  uncompared: string[];
  /** Through a field that is beyond tolerance. */
  slice?: Slice;
  notes: Notes;
}

export interface Coverage {
  /** In one run of each variant. */
  dispatches: number;
  /** How many of them were race-checked. */
  checked: number;
  races: 'all' | 'sample' | 'off';
  /** Checked launches in which only some workgroups ran. */
  partial: number;
  kernels: { checked: number; total: number };
  /** Launches are alike when they share a kernel, dispatch shape, bound ranges and integer uniforms. */
  classes: { checked: number; total: number };
  unexecutedLines: LineSet[];
  /** Loops with a barrier that never went round twice, so a race across their back edge could not show. */
  unrepeatedBarrierLoops: LineSet[];
  /** They ran, but were not checked. */
  renderPasses: number;
  /** Their bits were compared, but nothing says whether they hold floats, so NaN was not looked for. */
  untypedOutputs: string[];
  /** Nor was it in these, which only checkpoints hold, and which had changed or gone by the end of the run. */
  overwrittenCheckpoints?: string[];
  /** Set when a program was judged by the files that it wrote. */
  files?: FileCoverage;
}

export interface LineSet {
  file: string;
  lines: number[];
}

/** What putting another result of the launch into a whole rerun did to the outputs. */
export interface Reach {
  /** `undecided`: the launch did not get the same inputs again, or the host varies the outputs that it feeds. */
  outcome: 'output' | 'intermediate' | 'undecided';
  /** With `intermediate`: for how many of the finding's launches that was tried. */
  launches?: number;
  /** For `subgroup-size`: true when no output moved by more than round-off. */
  roundOff?: boolean;
  /** The output that moved most. */
  field?: FieldComparison;
  envelope?: EnvelopeCheck;
}

export type CheckedFinding = LaunchFinding & {
  /** The first launch that showed it. */
  at: DispatchRef;
  /** How many checked launches showed it. */
  launches: number;
  reach?: Reach;
  /** The launch file that shows it. */
  reproducer?: string;
};

/** `reduce` in `naive` mode, which depends on the order of its atomics by design. */
export interface NaiveSumFinding extends FindingBase<'order-dependent'> {
  naiveSum: true;
  effect: 'round-off';
  at: DispatchRef;
  reach?: Reach;
  reproducer?: string;
}

export interface HostFinding extends FindingBase<'host'> {
  /** The two runs that differed. One number twice stands for two reruns with that run's seed. */
  runs: [number, number];
  /** The first call that differed; absent when it did not happen again. */
  call?: { what: 'data' | 'command'; name: string; target?: string; step: number; callSite?: CallSite };
}

export interface UnexplainedFinding extends FindingBase<'unexplained'> {
  /**
   * `dispatch`: equal inputs gave unequal outputs. `host`: all on the device agreed. `unknown`: it did not happen again.
   * `shards`: it showed only when their reports were merged.
   */
  origin: 'dispatch' | 'host' | 'unknown' | 'shards';
  /** Whether that dispatch was race-checked. */
  checked: boolean;
  divergence: Divergence;
}

export type WrongFinding = FindingBase<'wrong'> &
  (
    | { cause: 'reference'; source: string; fields: FieldComparison[]; envelope?: EnvelopeCheck }
    | { cause: 'invariant'; violation: Violation }
    | { cause: 'nan'; output: string; element: string; count: number }
  );

export interface ChangedFinding extends FindingBase<'changed'> {
  baseline: string;
  /** The recorded digest, and this run's. */
  digests: [string, string];
  /** The first value that differs. Null when the entry's own digests do not add up, because it was edited. */
  first: { step: number; name: string } | null;
  /** The final outputs that differ. */
  outputs: string[];
  upgrades: Upgrade[];
  /** How far they moved, if the recorded outputs were saved. */
  fields?: FieldComparison[];
  slice?: Slice;
}

/** A finding of one variant. */
export type VariantFinding =
  CheckedFinding | NaiveSumFinding | HostFinding | UnexplainedFinding | FilesFinding | WrongFinding | UploadFinding;

export type Finding = (VariantFinding | ChangedFinding) & {
  /** The variants in which it was found. */
  reductions: Reduction[];
  /** The variants whose runs differed because of it. */
  explains: Reduction[];
  /** True when it is a warning only because it belongs to the control. */
  control?: boolean;
  /** The reason that a suppression gives. */
  suppression?: string;
  /** True when it stands in spite of that, because runs differed. */
  overruled?: boolean;
};
