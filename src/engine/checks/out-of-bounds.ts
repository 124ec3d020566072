// Findings for accesses out of bounds. A load is an error only if the value that it gives can change the result.

import { groupBy } from '../../base/collections.js';
import type { OutOfBoundsFinding } from '../../base/launch-findings.js';
import { leafOf } from '../../wgsl/types.js';
import type { OutOfBoundsPolicy } from '../types.js';
import type { Violation } from './bounds-log.js';
import { compareTrials, summarize } from './difference.js';
import type { CheckedTrial, Found, Trial, Trials } from './trials.js';

/** Large enough to win most minima and maxima, yet finite when squared, and bearable as the bound of a loop. */
const POISON = 1_000_003;
const HALF_POISON = 251;
/** Judging a line by itself takes three compilations. Past this many, lines are judged together. */
const MOST_LINES_APART = 32;

/** A trial that differs from `trial` because the loads on these lines gave something other than zero. */
function findRival(trials: Trials, trial: CheckedTrial, lines: readonly number[]): Trial | undefined {
  const { subject } = trials;
  const usesHalves = subject.expressions.some(({ type }) => leafOf(type)?.scalar === 'f16');
  const poison = usesHalves ? HALF_POISON : POISON;
  const policies: OutOfBoundsPolicy[] = ['clamp', { poison }, { poison: -poison }];
  for (const policy of policies) {
    const kernel = subject.variant(JSON.stringify([policy, lines]), trial.plan.subgroupSize, () => ({
      outOfBounds: ({ span, kind }) => (kind === 'load' && lines.includes(subject.lineOf(span)) ? policy : 'zero'),
    }));
    const rival = trials.run(kernel, trial.plan);
    if (rival.hung !== trial.hung || compareTrials(trials, trial, rival).length > 0) return rival;
  }
  return undefined;
}

/** For each line whose loads matter, a trial that shows it. */
function findRivals(trials: Trials, trial: CheckedTrial, lines: number[]): Map<number, Trial> {
  const together = lines.length > 0 ? findRival(trials, trial, lines) : undefined;
  if (!together) return new Map();
  const alone = (lines.length > 1 && lines.length <= MOST_LINES_APART ? lines : []).flatMap((line) => {
    const rival = findRival(trials, trial, [line]);
    return rival ? [[line, rival] as const] : [];
  });
  return new Map(alone.length > 0 ? alone : lines.map((line) => [line, together]));
}

export function findOutOfBounds(trials: Trials, trial: CheckedTrial): Found[] {
  const { subject } = trials;
  const byLine = groupBy(trial.violations, ({ site }) => subject.lineOf(site.span));
  const isStore = ({ site }: Violation): boolean => site.kind === 'store';
  const loadLines = [...byLine].flatMap(([line, violations]) => (violations.some(isStore) ? [] : [line]));
  const rivals = findRivals(trials, trial, loadLines);

  return [...byLine].map(([line, violations]) => {
    const { site, index, length, workgroup, lane } = violations.find(isStore) ?? violations[0];
    const rival = rivals.get(line);
    const differences = rival ? compareTrials(trials, trial, rival) : [];
    const finding: OutOfBoundsFinding = {
      kind: 'out-of-bounds',
      severity: site.kind === 'store' || rival ? 'error' : 'warning',
      sites: [subject.siteOf(site.span)],
      context: [],
      count: violations.reduce((sum, other) => sum + (other.site.kind === site.kind ? other.count : 0), 0),
      access: site.kind,
      variable: site.variable?.name ?? null,
      texture: site.container.kind === 'texture',
      index,
      length,
      invocation: trials.invocation(workgroup, lane),
      difference: differences.length > 0 ? summarize(differences) : null,
    };
    return { finding, trials: rival && differences.length > 0 ? [trial, rival] : undefined };
  });
}
