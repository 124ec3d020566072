// The parts of a report that only a program judged by its output files has.
import type { FindingBase } from '../base/verdict.js';
import type { FieldComparison } from '../compare/comparison.js';
import type { Discrepancy } from '../compare/file-comparison.js';

/** How two runs' versions of a file differ. Pairs are in the order of the finding's `runs`. */
export type FileDifference =
  | { kind: 'values'; level?: number; field: FieldComparison }
  | { kind: 'line'; line: number; texts: [string, string] }
  | { kind: 'bytes'; byteOffset: number }
  | { kind: 'size'; bytes: [number, number] }
  | { kind: 'absent'; from: 0 | 1 }
  /** No value differs, but something else does: the boxes, a shape, the time, or the bits of a NaN. */
  | { kind: 'layout'; discrepancy?: Discrepancy };

/** The runs under one combination of environment values. */
export interface Setting {
  environment: Record<string, string>;
  runs: number;
  distinct: number;
  /** Set when they all agree. */
  digest: string | null;
}

export type VariableEffect = { name: string } & (
  | { effect: 'none' }
  /** Its values give different results, each of them repeatable. */
  | { effect: 'changes' }
  /** Runs differ from each other with these values, but not with another. */
  | { effect: 'unrepeatable'; values: string[] }
  /** Runs differ from each other whatever its value. */
  | { effect: 'masked' }
);

export interface FilesFinding extends FindingBase<'unexplained'> {
  origin: 'files';
  runs: [number, number];
  /** The first that differs, in the order of writing. */
  file: string;
  where: FileDifference;
  differingFiles: string[];
  /** For each file whose numbers differ, the field that does so most, and its relative L∞ norm. */
  growth: { file: string; name: string; relative: number }[];
  variables: VariableEffect[];
}

export interface FileCoverage {
  /** In the order of writing: the first is step 1. */
  compared: string[];
  sideFiles: string[];
  settings: Setting[];
}
