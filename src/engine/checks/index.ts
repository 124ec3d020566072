// Checks one launch: runs it with shadow memory, and again under whatever else could change its result.
import type { Launch } from '../../base/launch.js';
import { type CheckOptions, findingKey, type LaunchCheck } from '../../base/launch-findings.js';
import { FINDING_KINDS } from '../../base/verdict.js';
import { DEFAULT_SUBGROUP_SIZE, SUBGROUP_SIZES } from '../kernel.js';
import { FORWARD } from '../schedule.js';
import { compareTrials } from './difference.js';
import { findHangs } from './hangs.js';
import { findOrderDependence } from './order.js';
import { findOutOfBounds } from './out-of-bounds.js';
import { holdStill, meetings, mingling, NAMED_SCHEDULES, nthSchedule } from './plans.js';
import { type FoundRace, findRaces, isBetweenAtomics } from './races.js';
import { findSizeDependence, subgroupSpans } from './subgroups.js';
import { type CheckedTrial, type Found, type Plan, Trials } from './trials.js';
import { findWitness } from './witness.js';

/** Forward, reversed and interleaved are always tried: each can show a fault that the others cannot. */
const LEAST_SCHEDULES = 3;
/** A few atomics often come out alike in most orders, so small launches get more schedules. */
const MOST_SCHEDULES = 48;
const EXTRA_SCHEDULES_WORK = 100_000;

/** The findings of one launch, each from the first trial that showed it. */
class Search {
  readonly found = new Map<string, Found>();
  readonly races: FoundRace[] = [];
  readonly trials: Trials;
  /** Sites out of bounds that have been judged, each with its subgroup size. */
  private readonly judged = new Set<string>();

  constructor(trials: Trials) {
    this.trials = trials;
  }

  /** Whether it is news. */
  add(found: Found): boolean {
    const key = findingKey(found.finding);
    const known = this.found.get(key)?.finding;
    if (known && (known.severity === 'error' || found.finding.severity === 'warning')) return false;
    this.found.set(key, found);
    return true;
  }

  /** Runs a plan with every check on. `otherSize` says that it does not use the first subgroup size. */
  check(plan: Plan, otherSize = false): CheckedTrial {
    const { trials, judged } = this;
    const trial = trials.check(plan);
    const judgedBefore = judged.size;
    for (const { site } of trial.violations) judged.add([plan.subgroupSize, site.kind, site.span.end].join());
    const races = findRaces(trials, trial).filter((race) => this.add(race));
    const others = [...(judged.size > judgedBefore ? findOutOfBounds(trials, trial) : []), ...findHangs(trials, trial)];
    for (const { finding } of [...races, ...others.filter((found) => this.add(found))]) {
      if (otherSize) finding.subgroupSize = plan.subgroupSize;
    }
    this.races.push(...races);
    return trial;
  }

  has(kind: Found['finding']['kind']): boolean {
    return [...this.found.values()].some(({ finding }) => finding.kind === kind);
  }
}

/** Tries other orders of the atomics that conflicted in the baseline, and returns the trials whose results differ. */
function varyOrder(search: Search, baseline: CheckedTrial): CheckedTrial[] {
  const { trials } = search;
  const { subgroupSize } = baseline.plan;
  const racing = (): FoundRace['conflicts'] =>
    search.races.flatMap(({ finding, conflicts }) => (finding.kind === 'race' ? conflicts : []));
  const rivals: CheckedTrial[] = [];
  const attempt = (plan: Plan): void => {
    let trial = search.check(plan);
    // A race changes results too, so it must come out as it did in the baseline.
    if (search.has('race')) trial = search.check(holdStill(plan, racing()));
    if (compareTrials(trials, baseline, trial).length > 0) rivals.push(trial);
  };
  const settled = (): boolean => rivals.length > 0 || search.has('hang');
  for (let index = 1; index < NAMED_SCHEDULES; index++) {
    attempt({ schedule: nthSchedule(trials.options.seed, index), subgroupSize });
    if (index + 1 >= LEAST_SCHEDULES && settled()) return rivals;
  }
  const conflicts = trials.explain(baseline).conflicts.filter(isBetweenAtomics);
  for (const plan of meetings(conflicts, subgroupSize)) attempt(plan);
  const hasWorkLeft = (): boolean => trials.work() < EXTRA_SCHEDULES_WORK;
  for (let index = NAMED_SCHEDULES; index < MOST_SCHEDULES && hasWorkLeft() && !settled(); index++) {
    const schedule = nthSchedule(trials.options.seed, index);
    attempt(index % 3 === 0 ? { schedule, subgroupSize } : mingling(conflicts, schedule, subgroupSize));
  }
  return rivals;
}

/** Never changes the launch's bytes. Throws a `RunError` at the deadline, and what compiling the shader throws. */
export function checkLaunch(launch: Launch, options: CheckOptions): LaunchCheck {
  const trials = new Trials(launch, options);
  const { subject, workgroupCount } = trials;
  const search = new Search(trials);
  const sizes = [DEFAULT_SUBGROUP_SIZE, ...SUBGROUP_SIZES];
  const advertised = sizes.filter((size) => options.subgroupSizes?.includes(size) ?? true);
  const [subgroupSize, ...otherSizes] = new Set([...advertised, ...sizes]);

  trials.chooseSample(subgroupSize);
  const baseline = search.check({ schedule: FORWARD, subgroupSize });
  const rivals = baseline.suspects.atomic && !baseline.hung ? varyOrder(search, baseline) : [];
  const order = findOrderDependence(trials, baseline, rivals);
  for (const found of order.found) search.add(found);

  if (subgroupSpans(subject).length > 0) {
    const others = otherSizes.map((size) => {
      const plan = { schedule: FORWARD, subgroupSize: size };
      if (advertised.includes(size)) return search.check(plan, true);
      return trials.run(subject.plain(size), plan);
    });
    if (!search.has('race')) for (const found of findSizeDependence(trials, baseline, others, order)) search.add(found);
  }

  const results: LaunchCheck['results'] = new Map();
  if (options.witnesses) {
    for (const race of search.races) findWitness(trials, race, order);
    for (const [key, { trials: pair }] of search.found) {
      // A wait draws workgroups from outside the sample into a trial, so the rest cannot be run after it.
      const completes = pair && !(trials.sample && search.has('hang'));
      if (completes) results.set(key, [trials.wholeResult(pair[0]), trials.wholeResult(pair[1])]);
    }
  }

  const checked = trials.sample?.length ?? workgroupCount;
  return {
    findings: [...search.found.values()]
      .map(({ finding }) => finding)
      .sort((a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind)),
    coverage: {
      ...subject.coverage.lines(),
      workgroups: { checked, total: workgroupCount },
      invocations: { checked: checked * subject.workgroupSize, total: workgroupCount * subject.workgroupSize },
    },
    work: trials.work(),
    results,
  };
}
