// The outcome of comparing one field with its reference, as plain data, and the reading of its pattern.
import { type ElementType, isFloat } from '../numeric/field.js';
import { FLOAT_FORMATS } from '../numeric/floats.js';
import type { Norm, Tolerance } from './tolerances.js';

export type Pattern =
  | 'identical'
  /** NaN on either side, or an infinity on one. */
  | 'non-finite'
  /** Both sides lie wholly below the absolute tolerance, so relative errors mean nothing. */
  | 'negligible'
  /** The same values in another order. */
  | 'permuted'
  /** The actual field is all zero, as if nothing wrote it. */
  | 'zeros'
  /** Values far outside the range of the reference. */
  | 'junk'
  | 'last-bit'
  /** The largest error leaves over half of the digits of the largest value. */
  | 'round-off'
  /** Beyond round-off, but within a thousandth of the largest value. */
  | 'small'
  /** A few zones are grossly wrong. */
  | 'outliers'
  | 'widespread';

export interface ElementDifference {
  /** The element's position in its field or array, or in a plotfile, in its box. */
  index: number;
  label: string;
  /** In a file, the indices that the label shows. */
  cell?: number[];
  /** Both values in full. */
  actual: string;
  expected: string;
}

/** Safe to store as JSON: an infinite figure is given as `Number.MAX_VALUE`. */
export interface FieldComparison {
  name: string;
  count: number;
  /** The narrower of the two types, in which ULPs are counted. */
  type: ElementType;
  tolerance: Tolerance;
  passed: boolean;
  pattern: Pattern;
  /** Norms of the difference: the sum, the root of the sum of squares, and the maximum. NaNs are left out. */
  absolute: Record<Norm, number>;
  /** The same, each divided by that norm of the expected field. */
  relative: Record<Norm, number>;
  maxUlps: number;
  /** The largest finite magnitude on each side. */
  largest: { actual: number; expected: number };
  /** Elements that differ at all. */
  differing: number;
  /** Elements beyond the tolerance. When a norm fails, all that differ. */
  mismatches: number;
  /** Elements that are off by over a thousandth of their value, and by more than the field's round-off. */
  gross: number;
  nans: { actual: number; expected: number };
  /** Among the mismatches, or if there are none, among the elements that differ. */
  first: ElementDifference | null;
  worst: ElementDifference | null;
}

export const GROSS_RELATIVE_ERROR = 1e-3;
const LAST_BIT_ULPS = 8;
const JUNK_FACTOR = 1e3;
const OUTLIER_SHARE = 0.02;

/** The relative error that costs half of a type's digits. Integers have no round-off. */
export function roundOffOf(type: ElementType): number {
  return isFloat(type) ? 1 / Math.sqrt(2 ** FLOAT_FORMATS[type].fractionBits) : 0;
}

export function isLastBitNoise(type: ElementType, maxUlps: number): boolean {
  return isFloat(type) && maxUlps <= LAST_BIT_ULPS;
}

/** Whether differences of this pattern are no larger than round-off makes. */
export function isRoundOffPattern(pattern: Pattern | undefined): boolean {
  return pattern === 'last-bit' || pattern === 'round-off';
}

export function patternOf(
  figures: Omit<FieldComparison, 'pattern'>,
  seen: { nonFinite: boolean; sameValues: boolean },
): Pattern {
  const { largest, tolerance, type } = figures;
  if (seen.nonFinite) return 'non-finite';
  if (figures.differing === 0) return 'identical';
  if (figures.passed && Math.max(largest.actual, largest.expected) < (tolerance.absolute ?? 0)) return 'negligible';
  if (isLastBitNoise(type, figures.maxUlps)) return 'last-bit';
  if (seen.sameValues) return 'permuted';
  if (figures.relative.linf <= roundOffOf(type)) return 'round-off';
  if (figures.gross === 0 || (isFloat(type) && figures.relative.linf <= GROSS_RELATIVE_ERROR)) return 'small';
  if (largest.expected > 0 && largest.actual > JUNK_FACTOR * largest.expected) return 'junk';
  if (largest.actual === 0) return 'zeros';
  return figures.gross <= Math.max(3, OUTLIER_SHARE * figures.count) && 2 * figures.gross < figures.count
    ? 'outliers'
    : 'widespread';
}
