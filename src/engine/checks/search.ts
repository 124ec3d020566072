// Gathers one launch's findings while it is run under one plan after another.
import { findingKey, type LaunchFinding } from '../../base/launch-findings.js';
import type { Variable } from '../../wgsl/tree.js';
import { isWeakExchange } from './census.js';
import { compareSchedules } from './difference.js';
import { findHangs } from './hangs.js';
import { findOrderDependence, type OrderFindings } from './order.js';
import { findOutOfBounds } from './out-of-bounds.js';
import { holdStill, meetings, mingling, NAMED_SCHEDULES, nthPlan } from './plans.js';
import { type FoundRace, findRaces, isBetweenAtomics } from './races.js';
import type { Conflict } from './replay.js';
import { narrowerPlan } from './sample.js';
import { bytesOfBinding, type CheckedTrial, type Found, type Plan, type Trials } from './trials.js';

/** Forward, reversed and interleaved are always tried: each can show a fault that the others cannot. */
const LEAST_SCHEDULES = 3;
/** A few atomics often come out alike in most orders, so small launches get more schedules. */
const MOST_SCHEDULES = 48;
const EXTRA_SCHEDULES_WORK = 100_000;
/** What two interleaved workgroups cost, in forward ones, and what resetting their memory does. */
const REHEARSAL_WORKGROUPS = 16;
const WORK_PER_COPIED_BYTE = 1 / 32;

/** The findings of one launch, each from the first trial that showed it. */
export class Search {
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

  /** Runs a plan with every check on. */
  check(plan: Plan): CheckedTrial {
    const trial = this.trials.check(plan);
    this.addRaces(trial);
    this.addBoundsAndHangs(trial);
    return trial;
  }

  /** Like `check`, but returns a trial of fewer workgroups if the budget cannot pay for following up them all. */
  checkFirst(plan: Plan): CheckedTrial {
    const wide = this.trials.check(plan);
    this.addBoundsAndHangs(wide);
    const narrower = narrowerPlan(this.trials, wide);
    const trial = narrower ? this.check(narrower) : wide;
    // Whatever it costs, a kind of conflict that only the wide trial met is followed up there.
    if (!this.has('race')) this.addRaces(wide);
    return wide.suspects.atomic && !trial.suspects.atomic ? wide : trial;
  }

  private addRaces(trial: CheckedTrial): void {
    this.races.push(...findRaces(this.trials, trial).filter((race) => this.add(race)));
  }

  private addBoundsAndHangs(trial: CheckedTrial): void {
    const { trials, judged } = this;
    const judgedBefore = judged.size;
    for (const { site } of trial.violations) judged.add([trial.plan.subgroupSize, site.kind, site.span.end].join());
    if (judged.size > judgedBefore) for (const found of findOutOfBounds(trials, trial)) this.add(found);
    for (const found of findHangs(trials, trial)) this.add(found);
  }

  /** Looks for order dependence among the atomics that conflicted in a forward trial. */
  checkOrder(baseline: CheckedTrial): OrderFindings {
    const rivals = baseline.suspects.atomic && !baseline.hung ? varyOrder(this, baseline) : [];
    const order = findOrderDependence(this.trials, baseline, rivals);
    for (const found of order.found) this.add(found);
    return order;
  }

  has(kind: LaunchFinding['kind']): boolean {
    return [...this.found.values()].some(({ finding }) => finding.kind === kind);
  }
}

/** Whether it is between two steps of an update, and no compare-exchange guards the second. */
function canLoseUpdate({ parties: [a, b] }: Conflict): boolean {
  if (isWeakExchange(a.site) || isWeakExchange(b.site)) return false;
  return a.site !== b.site || a.site.atomic?.name === 'atomicStore';
}

/**
 * A large launch can afford few schedules, but two of its workgroups alone can afford many. Returns a plan in which
 * those come first, under a schedule that changed a variable which is not yet among `moved`.
 */
function rehearse(
  trials: Trials,
  { plan, result }: CheckedTrial,
  conflicts: readonly Conflict[],
  moved: ReadonlySet<Variable>,
): Plan | undefined {
  const copyWork = result.reduce((sum, binding) => sum + bytesOfBinding(binding).length, 0) * WORK_PER_COPIED_BYTE;
  const pairs = meetings(plan, conflicts);
  const affordable = trials.work / pairs.length / (copyWork + REHEARSAL_WORKGROUPS * trials.workPerWorkgroup);
  for (const meeting of pairs) {
    const alone = (each: Plan): CheckedTrial => trials.check({ ...each, sample: meeting.first });
    const forward = alone(plan);
    for (let index = NAMED_SCHEDULES; index < Math.min(MOST_SCHEDULES, affordable); index++) {
      const { schedule } = mingling(nthPlan(plan, trials.options.seed, index), conflicts);
      const rival = { ...meeting, schedule: { ...schedule, residentWorkgroups: 2 } };
      if (compareSchedules(trials, forward, alone(rival)).some(({ variable }) => !moved.has(variable))) return rival;
    }
  }
  return undefined;
}

/** Tries other orders of the atomics that conflicted in the baseline, and returns the trials whose results differ. */
function varyOrder(search: Search, baseline: CheckedTrial): CheckedTrial[] {
  const { trials } = search;
  const nth = (index: number): Plan => nthPlan(baseline.plan, trials.options.seed, index);
  const racing = (): FoundRace['conflicts'] =>
    search.races.flatMap(({ finding, conflicts }) => (finding.kind === 'race' ? conflicts : []));
  const rivals: CheckedTrial[] = [];
  const attempt = (plan: Plan): void => {
    let trial = search.check(plan);
    // A race changes results too, so it must come out as it did in the baseline.
    if (search.has('race')) trial = search.check(holdStill(plan, racing()));
    if (compareSchedules(trials, baseline, trial).length > 0) rivals.push(trial);
  };
  const settled = (): boolean => rivals.length > 0 || search.has('hang');
  for (let index = 1; index < NAMED_SCHEDULES && (index < LEAST_SCHEDULES || !settled()); index++) attempt(nth(index));
  if (search.has('hang')) return rivals;
  const conflicts = trials.explain(baseline).conflicts.filter(isBetweenAtomics);
  // A difference that is known may prove harmless, and must not hide an update that only a meeting loses.
  for (const plan of meetings(baseline.plan, settled() ? conflicts.filter(canLoseUpdate) : conflicts)) attempt(plan);
  const hasWorkLeft = (): boolean => trials.work < EXTRA_SCHEDULES_WORK;
  for (let index = NAMED_SCHEDULES; index < MOST_SCHEDULES && hasWorkLeft() && !settled(); index++) {
    attempt(index % 3 === 0 ? nth(index) : mingling(nth(index), conflicts));
  }
  if (!conflicts.some(canLoseUpdate)) return rivals;
  const moved = new Set(
    rivals.flatMap((rival) => compareSchedules(trials, baseline, rival).map(({ variable }) => variable)),
  );
  const open = conflicts.filter((conflict) => canLoseUpdate(conflict) && !moved.has(conflict.region.variable));
  const rehearsed = search.has('hang') ? undefined : rehearse(trials, baseline, open, moved);
  if (rehearsed) attempt(rehearsed);
  return rivals;
}
