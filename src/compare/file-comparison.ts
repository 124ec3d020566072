// The options and the outcome of comparing two files or folders. A is the reference, and B is judged against it.
import type { RawLayout } from '../formats/raw-dump.js';
import type { FieldComparison } from './comparison.js';
import type { Tolerances } from './tolerances.js';

export interface CompareOptions {
  /** By default, bitwise. */
  tolerances?: Tolerances;
  /** Variables, arrays, files or folders to leave out. */
  ignore?: readonly string[];
  /** How to read files that have no header. */
  raw?: RawLayout;
  /** Accepts a level that is cut into other boxes. */
  allowDifferentGrids?: boolean;
  /** Compares only the levels that both have. */
  allowDifferentLevels?: boolean;
  /** Accepts a variable or a file that only one side has. */
  allowMissing?: boolean;
  /** Accepts a B that covers only part of A. */
  allowPartial?: boolean;
}

export type Side = 'A' | 'B';

/** One level of a plotfile, or all of the arrays. */
export interface Section {
  /** The plotfile's path within the folder; empty if it was given directly. */
  plotfile?: string;
  level?: number;
  /** All that A has, in its order, including any that B lacks. */
  names: string[];
  fields: FieldComparison[];
}

/** A fault other than differing values, or something that was not compared. */
export type Discrepancy = { allowed: boolean; plotfile?: string } & (
  | { kind: 'missing'; what: 'variable' | 'array' | 'plotfile'; name: string; from: Side }
  | { kind: 'variable-count' | 'dimensions' | 'levels'; a: number; b: number }
  | { kind: 'spacing' | 'grids'; level: number }
  | { kind: 'coverage'; level: number; smaller: Side }
  | { kind: 'ghost-nan'; level: number; name: string; side: Side }
  | { kind: 'shape'; name: string; a: number[]; b: number[] }
  | { kind: 'unread'; name: string }
);

export interface Findings {
  sections: Section[];
  discrepancies: Discrepancy[];
}

export interface FileComparison extends Findings {
  a: string;
  b: string;
  passed: boolean;
}

/** A name is ignored along with its components and, if it is a folder, its files. */
export function isWithin(name: string, ignored: string): boolean {
  return name === ignored || (name.startsWith(ignored) && './'.includes(name[ignored.length]));
}

export function withoutIgnored(names: Iterable<string>, { ignore = [] }: CompareOptions): string[] {
  return [...names].filter((name) => !ignore.some((ignored) => isWithin(name, ignored)));
}

/** Finds the names that both sides have, and records the rest. */
export function matchNames(
  what: 'variable' | 'array' | 'plotfile',
  [a, b]: readonly string[][],
  { allowMissing = false }: CompareOptions,
  discrepancies: Discrepancy[],
): string[] {
  const [inA, inB] = [new Set(a), new Set(b)];
  for (const name of new Set([...a, ...b])) {
    if (inA.has(name) !== inB.has(name)) {
      discrepancies.push({ kind: 'missing', what, name, from: inA.has(name) ? 'B' : 'A', allowed: allowMissing });
    }
  }
  return a.filter((name) => inB.has(name));
}
