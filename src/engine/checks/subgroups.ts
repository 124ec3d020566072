// Whether a launch's result depends on the subgroup size by more than round-off.
import type { SubgroupSizeFinding } from '../../base/launch-findings.js';
import { randomStream } from '../../base/random.js';
import type { Span } from '../../base/source.js';
import { dataViewOf } from '../../numeric/elements.js';
import { STRAY_RELATIVE, STRAY_SHARE } from '../../numeric/floats.js';
import { leafOf, type ScalarKind } from '../../wgsl/types.js';
import { SUBGROUP_SIZES } from '../kernel.js';
import {
  compareTrials,
  EPSILON,
  isRoundOff,
  READERS,
  scalarKinds,
  summarize,
  type VariableDifference,
} from './difference.js';
import type { Subject } from './subject.js';
import type { Found, Trial, Trials } from './trials.js';
import type { Noise } from './witness.js';

/** Regrouping a sum moves it by about as much as nudging its terms does, times a few for the depth of the sum. */
const NUDGE_MARGIN = 16;

/** The subgroup operations, or failing those the subgroup built-in inputs. Empty if the size cannot matter. */
export function subgroupSpans({ program, expressions }: Subject): Span[] {
  if (program.subgroupSize !== undefined) return [];
  const operations = expressions.filter(({ kind }) => kind === 'subgroup');
  const inputs = program.inputs.filter(({ builtin }) => builtin.includes('subgroup')).map(({ parameter }) => parameter);
  return (operations.length > 0 ? operations : inputs).map(({ span }) => span);
}

/**
 * How far each result moves when the stored floats are moved by an ulp. This measures the round-off of a sum that
 * cancels, whose own size says nothing of its terms.
 */
function nudgedDifferences(trials: Trials, baseline: Trial): VariableDifference[] {
  const random = randomStream(trials.options.seed, 'nudge');
  const nudged = trials.runAltered(baseline, (variable, bytes) => {
    if (variable.space !== 'storage') return;
    const kindAt = scalarKinds(variable);
    const view = dataViewOf(bytes);
    for (let at = 0; at + 2 <= bytes.length; at += 2) {
      const kind = kindAt(at);
      if (kind !== 'f16' && (kind !== 'f32' || at % 4 !== 0 || at + 4 > bytes.length)) continue;
      // Whole numbers may be indices or flags, where an ulp is not a small change.
      if (!Number.isInteger(READERS[kind](view, at)) && random() < 0.5) bytes[at] ^= 1;
    }
  });
  return compareTrials(trials, baseline, nudged).filter(({ maxAbsolute }) => maxAbsolute < Infinity);
}

function straysIn({ values: [a, b] }: VariableDifference): number {
  return a.filter((value, at) => Math.abs(value - b[at]) > STRAY_RELATIVE * Math.abs(value)).length;
}

/** Of the coarsest floats that subgroups add or multiply, whatever type the result is stored in. 0 if there are none. */
function summedEpsilon({ expressions }: Subject): number {
  const sums = expressions.filter((node) => node.kind === 'subgroup' && /Add|Mul/.test(node.name));
  return Math.max(0, ...sums.map(({ type }) => EPSILON[leafOf(type)?.scalar as ScalarKind] ?? 0));
}

/** `others` ran like the baseline but for their size, those that the adapter advertises first. */
export function findSizeDependence(trials: Trials, baseline: Trial, others: Trial[], noise: Noise): Found[] {
  const { subject, options } = trials;
  const summed = summedEpsilon(subject);
  let nudged: VariableDifference[] | undefined;
  const isNoise = (difference: VariableDifference): boolean => {
    const isInteger = difference.epsilon === 0;
    if (isInteger && summed === 0) return false;
    const epsilon = Math.max(difference.epsilon, summed);
    // The bound for a long sum of f16 would excuse any difference at all.
    const terms = Math.min(subject.workgroupSize, STRAY_RELATIVE / epsilon);
    const isSmall = !isInteger && isRoundOff({ ...difference, epsilon }, terms);
    const excess = (isInteger ? 0 : straysIn(difference)) - STRAY_SHARE * difference.values[0].length;
    if (isSmall && excess <= 0) return true;
    nudged ??= nudgedDifferences(trials, baseline);
    const moved = nudged.find(({ variable }) => variable === difference.variable);
    if (!moved || excess > NUDGE_MARGIN * straysIn(moved)) return false;
    if (!isSmall && difference.maxAbsolute > NUDGE_MARGIN * moved.maxAbsolute) return false;
    // Round-off tips a few of the integers that are made from a sum, and a wrong sum changes many.
    return !isInteger || difference.values[0].length <= NUDGE_MARGIN * moved.values[0].length;
  };
  for (const other of others) {
    const all = compareTrials(trials, baseline, other);
    const differences = noise.beyond(all).filter((difference) => !isNoise(difference));
    if (differences.length === 0) continue;
    const size = other.plan.subgroupSize;
    const byLine = new Map(subgroupSpans(subject).map((span) => [subject.lineOf(span), span]));
    const { unexecutedLines } = subject.coverage.lines();
    const ran = [...byLine].filter(([line]) => !unexecutedLines.includes(line));
    const finding: SubgroupSizeFinding = {
      kind: 'subgroup-size',
      severity: (options.subgroupSizes ?? SUBGROUP_SIZES).includes(size) ? 'error' : 'warning',
      sites: (ran.length > 0 ? ran : [...byLine]).map(([, span]) => subject.siteOf(span)),
      context: [],
      count: 1,
      sizes: [baseline.plan.subgroupSize, size],
      difference: summarize(differences),
    };
    return [{ finding, trials: [baseline, other] }];
  }
  return [];
}
