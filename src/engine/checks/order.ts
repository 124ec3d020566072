// Decides which atomics made two schedules differ, and whether the effect is round-off, a permutation or a lost update.
import type { OrderDependentFinding, OrderEffect } from '../../base/launch-findings.js';
import type { Variable } from '../../wgsl/tree.js';
import { type AccessSite, isExchange, isWeakExchange } from './census.js';
import { compareSchedules, isPermutation, isRoundOff, summarize, type VariableDifference } from './difference.js';
import { influenceOf } from './influence.js';
import { isBetweenAtomics } from './races.js';
import type { Conflict, Updates } from './replay.js';
import type { CheckedTrial, Found, Trial, Trials } from './trials.js';
import type { Noise } from './witness.js';

/** The atomics on one variable that ran in no fixed order. */
interface Contest {
  variable: Variable;
  sites: AccessSite[];
  conflicts: Conflict[];
  /** The most updates of one cell, and for floats the largest partial sum. */
  terms: number;
  peak: number;
  /** Whether the code lets the variable's values act on another. */
  reaches(variable: Variable): boolean;
}

export interface OrderFindings extends Noise {
  found: Found[];
}

/** From the mildest. */
const EFFECTS: OrderEffect[] = ['round-off', 'permutation', 'lost-update'];

function contestsOf(trials: Trials, checked: readonly CheckedTrial[]): Contest[] {
  const replays = checked.map((trial) => trials.explain(trial));
  const conflicts = replays.flatMap((replay) => replay.conflicts.filter(isBetweenAtomics));
  const updatesOf = (site: AccessSite): Updates[] => replays.flatMap(({ updates }) => updates.get(site) ?? []);
  const contested = new Set(conflicts.flatMap(({ parties }) => parties.map(({ site }) => site)));
  return trials.subject.census.regions.flatMap((region) => {
    const sites = region.sites.filter(
      (site) => contested.has(site) || (isWeakExchange(site) && updatesOf(site).length > 0),
    );
    if (sites.length === 0) return [];
    const holdsFloats = trials.subject.exchangesFloats && sites.some(isExchange);
    const most = (site: AccessSite, key: keyof Updates): number =>
      Math.max(0, ...updatesOf(site).map((all) => all[key]));
    return {
      variable: region.variable,
      sites,
      conflicts: conflicts.filter((conflict) => conflict.region === region),
      terms: sites.reduce((sum, site) => sum + most(site, 'mostOnOneCell'), 1),
      peak: holdsFloats ? Math.max(...sites.map((site) => most(site, 'peak'))) : 0,
      reaches: influenceOf(trials.subject.program, region.variable),
    };
  });
}

/** The differences that a contest can have caused. */
function blame(contest: Contest, all: readonly Contest[], differences: VariableDifference[]): VariableDifference[] {
  const own = differences.filter(({ variable }) => variable === contest.variable);
  // A variable that ends alike can act only through the values that its atomics return.
  const observed = contest.variable.space === 'workgroup' || contest.sites.some(({ atomic }) => atomic?.resultUsed);
  const elsewhere = differences.filter(
    ({ variable }) => contest.reaches(variable) && !all.some((other) => other.variable === variable),
  );
  return observed ? [...own, ...elsewhere] : own;
}

function effectOf({ variable, sites, terms, peak }: Contest, differences: VariableDifference[]): OrderEffect {
  const beyond = differences.filter((difference) => !isRoundOff(difference, terms, peak));
  if (beyond.length === 0) return 'round-off';
  const overwrites = sites.some(({ atomic }) => atomic?.name === 'atomicStore');
  if (overwrites && beyond.some((each) => each.variable === variable && !isPermutation(each))) return 'lost-update';
  // Offsets into a permuted list differ without being permuted themselves.
  return beyond.some(isPermutation) ? 'permutation' : 'lost-update';
}

function findingFor(
  trials: Trials,
  contest: Contest,
  pair: [Trial, Trial],
  blamed: VariableDifference[],
): Found<OrderDependentFinding> {
  const { lineOf, siteOf, program } = trials.subject;
  const writers = contest.sites.filter((site) => site.class !== 'read');
  // The load that starts a compare-exchange loop is only its first guess.
  const readers = writers.every(isWeakExchange) ? [] : contest.sites.filter((site) => site.class === 'read');
  // Reports cite the first site, so it should not be a bystander on another member of the variable.
  const acts = ({ span }: AccessSite): boolean => {
    const reaches = influenceOf(program, contest.variable, span);
    return blamed.some(({ variable }) => reaches(variable));
  };
  const ranked = writers.length > 1 ? [...writers.filter(acts), ...writers] : writers;
  const sites = [...ranked, ...readers].filter(
    (site, index, all) => index === all.findIndex(({ span }) => lineOf(span) === lineOf(site.span)),
  );
  const tallies = new Set(contest.conflicts.map(({ tally }) => tally));
  const finding: OrderDependentFinding = {
    kind: 'order-dependent',
    severity: 'error',
    sites: sites.map(({ span }) => siteOf(span)),
    context: [],
    count: Math.max(1, ...[...tallies].map(({ count }) => count)),
    variable: contest.variable.name,
    operations: sites.flatMap(({ atomic }) => atomic?.name ?? []),
    effect: effectOf(contest, blamed),
    witness: { seed: trials.options.seed, difference: summarize(blamed) },
  };
  return { finding, trials: pair };
}

/** `rivals` are trials whose results differ from the baseline's for no reason but the order of atomics. */
export function findOrderDependence(trials: Trials, baseline: CheckedTrial, rivals: CheckedTrial[]): OrderFindings {
  let contests = rivals.length > 0 ? contestsOf(trials, [baseline]) : [];
  if (contests.length === 0) contests = contestsOf(trials, rivals);
  const worst = new Map<Contest, { rival: CheckedTrial; share: VariableDifference[]; rank: number }>();
  const moved: VariableDifference[] = [];
  for (const rival of rivals) {
    const differences = compareSchedules(trials, baseline, rival);
    moved.push(...differences);
    const blamed = contests.map((contest) => blame(contest, contests, differences));
    for (const [index, contest] of contests.entries()) {
      const share = blamed.some((own) => own.length > 0) ? blamed[index] : differences;
      if (share.length === 0) continue;
      // Of two rivals with one effect, the one that changes more variables is likelier to reach an output.
      // So is a later, shuffled one: much code gives the same for a list and for its reverse.
      const rank = EFFECTS.indexOf(effectOf(contest, share)) + share.length / (trials.written.length + 1);
      if (rank >= (worst.get(contest)?.rank ?? -1)) worst.set(contest, { rival, share, rank });
    }
  }
  const guilty = [...worst.keys()];
  const isRounding = (difference: VariableDifference): boolean =>
    guilty.some(({ terms, peak }) => isRoundOff(difference, terms, peak));
  // Order cannot account for new values in a variable that it only permutes, nor for any in one that it leaves alone.
  const isExplained = (difference: VariableDifference): boolean =>
    isRounding(difference) ||
    moved.some(
      (known) =>
        known.variable === difference.variable &&
        !isRounding(known) &&
        (!isPermutation(known) || isPermutation(difference)),
    );
  return {
    found: [...worst].map(([contest, { rival, share }]) => findingFor(trials, contest, [baseline, rival], share)),
    conflicts: guilty.flatMap(({ conflicts }) => conflicts),
    beyond: (differences) => differences.filter((difference) => !isExplained(difference)),
  };
}
