// The words and the table for comparisons of fields, shared by every report format.
import { unreachable } from '../base/errors.js';
import type { ElementDifference, FieldComparison } from '../compare/comparison.js';
import type { Violation } from '../compare/invariants.js';
import { isBitwise, type Tolerance } from '../compare/tolerances.js';
import type { Rows } from './text-table.js';
import { counted } from './wording.js';

const NORM_NAMES = { l1: 'L1', l2: 'L2', linf: 'L∞' };

/** An error or a norm, to three digits. */
export function formatFigure(figure: number): string {
  if (figure >= Number.MAX_VALUE) return 'inf';
  return Number.isInteger(figure) && figure < 1e6 ? String(figure) : figure.toExponential(2);
}

/** One row per field. Fields that lie below their absolute tolerance share the last row. */
export function comparisonTable(comparisons: readonly FieldComparison[]): Rows {
  const header = ['field', 'L1 rel', 'L2 rel', 'L∞ rel', 'L∞ abs', 'ULPs', 'mismatches', 'result'];
  const rows = comparisons
    .filter(({ pattern }) => pattern !== 'negligible')
    .map(({ name, relative, absolute, maxUlps, mismatches, count, passed, pattern }) => [
      name,
      ...[relative.l1, relative.l2, relative.linf, absolute.linf, maxUlps].map(formatFigure),
      `${mismatches}/${count}`,
      `${passed ? 'ok' : 'FAILED'}, ${pattern}`,
    ]);
  const traces = comparisons.filter(({ pattern }) => pattern === 'negligible');
  if (traces.length > 0) {
    const largestGap = traces.reduce((largest, { absolute }) => Math.max(largest, absolute.linf), 0);
    const name = traces.length === 1 ? traces[0].name : `${traces.length} trace fields`;
    rows.push([name, '-', '-', '-', formatFigure(largestGap), '-', '0', 'ok, negligible']);
  }
  return { header, rows };
}

/** What kind of difference it is, as a clause such as `last-bit noise in 80 of 512 zones, at most 2 ULPs`. */
export function describePattern(comparison: FieldComparison): string {
  const { pattern, count, differing, gross, nans, largest, relative, maxUlps } = comparison;
  const zones = (part: number): string => `${part.toLocaleString('en-US')} of ${counted(count, 'zone')}`;
  const extent = `${zones(differing)}, at most ${formatFigure(relative.linf)} of the largest value`;
  switch (pattern) {
    case 'identical':
      return 'identical';
    case 'non-finite':
      if (nans.actual + nans.expected === 0) return 'an infinity where the other side has another value';
      return `NaN in ${zones(nans.actual)}${nans.expected > 0 ? `, and in ${nans.expected} of the reference` : ''}`;
    case 'negligible':
      return 'both sides lie below the absolute tolerance';
    case 'permuted':
      return `the same values in another order, with ${zones(differing)} moved`;
    case 'zeros':
      return 'all zero, as if never written';
    case 'junk':
      return `junk: magnitudes reach ${formatFigure(largest.actual)}, but only ${formatFigure(largest.expected)} in the reference`;
    case 'last-bit':
      return `last-bit noise in ${zones(differing)}, ${maxUlps === 0 ? 'under 1 ULP' : `at most ${counted(maxUlps, 'ULP')}`}`;
    case 'round-off':
      return `differences of round-off size in ${extent}`;
    case 'small':
      return `small differences, beyond round-off, in ${extent}`;
    case 'outliers':
      return `${zones(gross)} grossly wrong, and the rest ${differing > gross ? 'close' : 'identical'}`;
    case 'widespread':
      return `${zones(gross)} grossly wrong`;
    default:
      return unreachable(pattern);
  }
}

function describeElement({ label, actual, expected }: ElementDifference): string {
  return `${label} is ${actual}, expected ${expected}`;
}

/** One line on a field: its pattern and its worst zone. */
export function describeComparison(comparison: FieldComparison): string {
  const worst = comparison.worst ? `; worst: ${describeElement(comparison.worst)}` : '';
  return `${comparison.name}: ${describePattern(comparison)}${worst}`;
}

export function describeTolerance(tolerance: Tolerance): string {
  if (isBitwise(tolerance)) return 'bitwise';
  const { absolute, relative, ulps, norm } = tolerance;
  const bounds = Object.entries({ absolute, relative, ULPs: ulps }).filter(([, bound]) => bound !== undefined);
  const limits = bounds.map(([kind, bound]) => `${kind} ${bound}`).join(', ') || 'no difference';
  return `${limits} ${norm ? `in the ${NORM_NAMES[norm]} norm` : 'per zone'}`;
}

export function describeViolation({ invariant, name, step, element, actual, expected, message }: Violation): string {
  const rule = {
    range: 'leaves its range',
    conserved: 'is not conserved',
    unchanged: 'has changed',
    custom: 'does not hold',
  };
  const found = actual && `${element ?? 'the sum'} is ${actual}${expected ? `, expected ${expected}` : ''}`;
  const detail = message ?? found;
  return `${name} ${rule[invariant]} at step ${step}${detail ? `: ${detail}` : ''}`;
}
