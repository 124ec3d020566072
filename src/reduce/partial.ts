// Unrounded results of `exact` reductions, which merge without loss.
import { InputError } from '../base/errors.js';
import { type FloatFormat, roundScaled, roundScaledRoot } from '../numeric/exact-sum.js';
import { EXACT_FORMATS, OPERATIONS } from './operations.js';
import type { ExactTotal, PartialResult } from './types.js';

/** What each setting of the kernels' two flags adds to a sum. */
const NOT_FINITE = [0, Infinity, -Infinity, NaN];

/** Joins signed digits of `digitBits` bits' weight, lowest first, and the flags for infinities. */
export function totalOf(digits: Int32Array, digitBits: number, flags: number): ExactTotal {
  const units = digits.reduceRight((above, digit) => (above << BigInt(digitBits)) + BigInt(digit), 0n);
  return { units, notFinite: NOT_FINITE[flags] };
}

/** The partial result of all the inputs together. Neither their order nor their grouping changes it. */
export function mergePartials(partials: readonly PartialResult[]): PartialResult {
  if (partials.length === 0) throw new InputError('There are no partial results to merge.');
  return partials.reduce((a, b) => {
    if (a.operation !== b.operation || a.sums.length !== b.sums.length) {
      const [first, second] = [a, b].map(({ operation, sums }) =>
        operation === 'sums' ? `${sums.length} sums` : operation,
      );
      throw new InputError(`Partial results of different reductions cannot be merged: ${first} and ${second}.`);
    }
    const extreme = Math[OPERATIONS[a.operation].peak?.of ?? 'max'];
    return {
      operation: a.operation,
      sums: a.sums.map(({ units, notFinite }, term) => ({
        units: units + b.sums[term].units,
        notFinite: notFinite + b.sums[term].notFinite,
      })),
      peaks: a.peaks.map((peak, index) => extreme(peak, b.peaks[index])),
    };
  });
}

/** The results, each rounded once. Those in `f32` equal what the device would store for the whole input. */
export function roundPartial({ operation, sums, peaks }: PartialResult, format: FloatFormat = 'f64'): number[] {
  const { sum = 'values', root } = OPERATIONS[operation];
  const round = root ? roundScaledRoot : roundScaled;
  const rounded = sums.map(({ units, notFinite }) => {
    return notFinite === 0 ? round(units, EXACT_FORMATS[sum].unitExponent, format) : notFinite;
  });
  return [...rounded, ...peaks];
}
