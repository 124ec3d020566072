// What measuring sensitivity takes and gives. The report is plain data, and `--json` writes it as it is.
import type { Site } from '../base/source.js';
import type { Norm, Tolerances } from '../compare/tolerances.js';
import type { EnvelopeCheck, Reduction, ScenarioReport } from '../diagnose/report.js';
import type { Freedom } from '../engine/variation.js';
import type { ElementType } from '../numeric/field.js';
import type { ParamValues } from '../scenario/params.js';

export interface MeasureOptions {
  /** The runs of the ensemble. */
  members: number;
  seed: number;
  reduction: 'tree' | 'exact';
  /** By default all of them on the CPU engine, unless `nudge` is given. */
  vary?: readonly Freedom[];
  /** Kernel names, `reductions` or `all`. By default `reductions` on the CPU engine and `all` on a GPU, unless `vary` is given. */
  nudge?: readonly string[];
  /** The output whose growth and sources are sought. By default, the one with the fewest digits. */
  output?: string;
  /** How many kernels, and how many lines, to find by bisection. */
  top: number;
}

export interface OutputSensitivity {
  name: string;
  type: ElementType;
  /** Significant decimal digits, from the ensemble's root-mean-square relative L2 difference. At most the type's. */
  digits: number;
  /** How many fewer those are than the type holds. */
  digitsLost: number;
  /** The widest relative differences of any member from the plain run. */
  relative: Record<Norm, number>;
  /** The absolute difference in any element that round-off can account for. */
  envelope: number;
  /** The largest magnitude in the plain run. */
  largest: number;
  /** The element that moved most. */
  worst: string | null;
  /** True if a member gave NaN or an infinity where the plain run did not, or another length. No digit can be trusted. */
  unstable: boolean;
}

export interface Growth {
  name: string;
  /**
   * Geometric means over the ensemble. `spread` is the relative L1 difference. `typical` is the geometric mean of the
   * differences of the elements that differ, relative to the mean magnitude.
   */
  points: { step: number; spread: number; typical: number }[];
  /** Before it saturates, the spread goes as `exp(rate * step)` or as `step ** rate`. */
  fit: { law: 'exponential' | 'power'; rate: number } | null;
}

export interface Contribution {
  /** The spread of the output when only this is varied, as a fraction of its spread when everything is. */
  share: number;
  /** The digits that the output loses then. */
  digitsLost: number;
}

export interface Flip {
  site: Site;
  /** In the plain run. */
  evaluations: number;
  /** The most by which any member's count of true outcomes differed. */
  flips: number;
}

export interface Cancellation {
  site: Site;
  /** How many decimal digits smaller its results are than its operands, over the whole run. */
  digits: number;
}

export interface SensitivityReport
  extends Pick<ScenarioReport, 'name' | 'path' | 'params' | 'seed' | 'workers' | 'seconds' | 'adapter'> {
  schema: 1;
  detcheck: string;
  reduction: Reduction;
  members: number;
  varied: Freedom[];
  nudged: string[];
  outputs: OutputSensitivity[];
  /** Outputs that nothing gives a type. They are taken for integers. */
  untyped: string[];
  /** The output to which `kernels` and `lines` refer. Null if no float output moved. */
  target: string | null;
  growth: Growth[];
  kernels: ({ name: string } & Contribution)[];
  lines: ({ site: Site } & Contribution)[];
  cancellations: Cancellation[];
  flips: Flip[];
  tolerances: Tolerances;
  /** A plain run with these parameters changed, against the envelope. Null if its floats are the same. */
  versus?: { params: ParamValues; envelope: EnvelopeCheck | null };
}
