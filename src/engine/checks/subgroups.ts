// Whether a launch's result depends on the subgroup size by more than round-off.
import type { SubgroupSizeFinding } from '../../base/launch-findings.js';
import { randomStream } from '../../base/random.js';
import type { Span } from '../../base/source.js';
import { dataViewOf } from '../../numeric/elements.js';
import { SUBGROUP_SIZES } from '../kernel.js';
import { compareTrials, isRoundOff, scalarKinds, summarize, type VariableDifference } from './difference.js';
import type { Subject } from './subject.js';
import type { Found, Trial, Trials } from './trials.js';
import type { Noise } from './witness.js';

/** Regrouping a sum moves it by about as much as nudging its terms does, times a few for the depth of the sum. */
const NUDGE_MARGIN = 16;
/** Relative. The bound for a long sum of f16 would excuse any difference at all. */
const MOST_ROUND_OFF = 2 ** -5;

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
    for (let at = 0; at + 4 <= bytes.length; at += 4) {
      // Whole numbers may be indices or flags, where an ulp is not a small change.
      const nudges = kindAt(at) === 'f32' && !Number.isInteger(view.getFloat32(at, true)) && random() < 0.5;
      if (nudges) bytes[at] ^= 1;
    }
  });
  return compareTrials(trials, baseline, nudged).filter(({ maxAbsolute }) => maxAbsolute < Infinity);
}

/** `others` ran like the baseline but for their size, those that the adapter advertises first. */
export function findSizeDependence(trials: Trials, baseline: Trial, others: Trial[], noise: Noise): Found[] {
  const { subject, options } = trials;
  let nudged: VariableDifference[] | undefined;
  const isNoise = (difference: VariableDifference): boolean => {
    if (difference.epsilon === 0) return false;
    if (isRoundOff(difference, Math.min(subject.workgroupSize, MOST_ROUND_OFF / difference.epsilon))) return true;
    nudged ??= nudgedDifferences(trials, baseline);
    const moved = nudged.find(({ variable }) => variable === difference.variable)?.maxAbsolute ?? 0;
    return difference.maxAbsolute <= NUDGE_MARGIN * moved;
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
