// Kinds of finding, and the verdict that they add up to.
import type { CallSite, Site } from './source.js';

/** In order of precedence. The last three are errors only with `--strict`. */
export const FINDING_KINDS = [
  'out-of-bounds',
  'race',
  'hang',
  'host',
  'order-dependent',
  'subgroup-size',
  'unexplained',
  'wrong',
  'changed',
  'same-value',
  'never-written',
  'overwritten-upload',
] as const;

/** The kinds that lie on a shader's lines, where a suppression can name them. */
export const SUPPRESSIBLE_KINDS = [
  'out-of-bounds',
  'race',
  'hang',
  'order-dependent',
  'subgroup-size',
  'same-value',
  'never-written',
  'overwritten-upload',
] as const;

/** Opens a WGSL comment that suppresses a finding. */
export const IGNORE_MARK = 'detcheck-ignore';

export type FindingKind = (typeof FINDING_KINDS)[number];
export type Severity = 'error' | 'warning';
export type Verdict = FindingKind | 'reproducible';

/** One dispatch of a run. Steps and dispatches count from 1. */
export interface DispatchRef {
  step: number;
  dispatch: number;
  /** The pipeline's label, or else its entry point. */
  kernel: string;
  callSite?: CallSite;
}

/** What every finding has. Each kind adds its own fields. */
export interface FindingBase<Kind extends FindingKind = FindingKind> {
  kind: Kind;
  severity: Severity;
  /** The shader lines at fault, most telling first. Empty when the fault is not in a shader. */
  sites: Site[];
}

export function verdictOf(findings: readonly Pick<FindingBase, 'kind' | 'severity'>[]): Verdict {
  return worstVerdict(findings.filter(({ severity }) => severity === 'error').map(({ kind }) => kind));
}

export function worstVerdict(verdicts: readonly Verdict[]): Verdict {
  return FINDING_KINDS.find((kind) => verdicts.includes(kind)) ?? 'reproducible';
}
