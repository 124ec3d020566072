// Checks one launch: runs it with shadow memory, and again under whatever else could change its result.
import type { Launch } from '../../base/launch.js';
import type { CheckOptions, LaunchCheck } from '../../base/launch-findings.js';
import { FINDING_KINDS } from '../../base/verdict.js';
import { DEFAULT_SUBGROUP_SIZE, SUBGROUP_SIZES } from '../kernel.js';
import { compareTrials } from './difference.js';
import type { OrderFindings } from './order.js';
import { firstPlan } from './sample.js';
import { Search } from './search.js';
import { findSizeDependence, subgroupSpans } from './subgroups.js';
import { type CheckedTrial, Trials } from './trials.js';
import { findWitness } from './witness.js';

/** Each takes a compilation of the whole kernel. */
const MOST_WITNESSES = 16;

/** Runs at the other subgroup sizes. Faults that show only then say so. Returns what is known of the atomics' order. */
function checkSizes(
  search: Search,
  baseline: CheckedTrial,
  sizes: number[],
  advertised: number[],
  known: OrderFindings,
): OrderFindings {
  const { trials } = search;
  let order = known;
  const others = sizes.map((subgroupSize) => {
    const plan = { ...baseline.plan, subgroupSize };
    if (!advertised.includes(subgroupSize)) return trials.run(trials.subject.plain(subgroupSize), plan);
    const earlier = new Set(search.found.values());
    const trial = search.check(plan);
    // More subgroups mean more atomics, whose order may only now begin to matter.
    if (order.found.length === 0 && compareTrials(trials, baseline, trial).length > 0) order = search.checkOrder(trial);
    for (const found of search.found.values()) if (!earlier.has(found)) found.finding.subgroupSize = subgroupSize;
    return trial;
  });
  if (!search.has('race')) for (const found of findSizeDependence(trials, baseline, others, order)) search.add(found);
  return order;
}

/** Never changes the launch's bytes. Throws a `RunError` at the deadline, and what compiling the shader throws. */
export function checkLaunch(launch: Launch, options: CheckOptions): LaunchCheck {
  const trials = new Trials(launch, options);
  const { subject, workgroupCount } = trials;
  const search = new Search(trials);
  const sizes = [DEFAULT_SUBGROUP_SIZE, ...SUBGROUP_SIZES];
  const advertised = sizes.filter((size) => options.subgroupSizes?.includes(size) ?? true);
  const [subgroupSize, ...otherSizes] = new Set([...advertised, ...sizes]);

  const usesSubgroups = subgroupSpans(subject).length > 0;
  const baseline = search.checkFirst(firstPlan(trials, subgroupSize, usesSubgroups ? SUBGROUP_SIZES.length : 1));
  let order = search.checkOrder(baseline);
  if (usesSubgroups) order = checkSizes(search, baseline, otherSizes, advertised, order);

  const results: LaunchCheck['results'] = new Map();
  if (options.witnesses) {
    const races = search.races.filter(({ finding }) => finding.kind === 'race');
    for (const race of races.slice(0, MOST_WITNESSES)) findWitness(trials, race, order);
    for (const [key, { trials: pair }] of search.found) {
      // A wait draws workgroups from outside the sample into a trial, so the rest cannot be run after it.
      const completes = pair && !(pair[0].plan.sample && search.has('hang'));
      if (completes) results.set(key, [trials.wholeResult(pair[0]), trials.wholeResult(pair[1])]);
    }
  }

  const checked = trials.workgroupsIn(baseline.plan);
  return {
    findings: [...search.found.values()]
      .map(({ finding }) => finding)
      .sort((a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind)),
    coverage: {
      ...subject.coverage.lines(),
      workgroups: { checked, total: workgroupCount },
      invocations: { checked: checked * subject.workgroupSize, total: workgroupCount * subject.workgroupSize },
    },
    work: Math.ceil(trials.work),
    results,
  };
}
