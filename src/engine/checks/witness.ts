// Looks for two schedules under which a race changes the launch's result.
import { compareSchedules, summarize, type VariableDifference } from './difference.js';
import { holdStill, meetings, nthPlan } from './plans.js';
import type { FoundRace } from './races.js';
import type { Conflict } from './replay.js';
import type { Plan, Trials } from './trials.js';

/** In step, reversed, and three shuffles. The first changes nothing but what happens at the racing accesses. */
const SCHEDULES = [5, 1, 2, 4, 3];

/** What else changes a launch's result from one schedule to the next. */
export interface Noise {
  /** Conflicts between atomics whose order has an effect. */
  conflicts: readonly Conflict[];
  /** The part of a difference that they cannot explain. */
  beyond(differences: VariableDifference[]): VariableDifference[];
}

/** Fills in the finding's witness, or null if no effect was seen. */
export function findWitness(trials: Trials, race: FoundRace, noise: Noise): void {
  const { finding, trial, conflicts } = race;
  if (finding.kind !== 'race') return;
  const { subgroupSize } = trial.plan;
  const switchAt = [...new Set(conflicts.flatMap(({ parties }) => parties.map(({ site }) => site.span)))];
  const kernel = trials.subject.variant(JSON.stringify(switchAt), subgroupSize, () => ({ switchAt }));
  const free: Plan[] = [
    ...SCHEDULES.map((index) => nthPlan(trial.plan, trials.options.seed, index)),
    ...meetings(trial.plan, conflicts),
  ];
  const still = noise.conflicts.length > 0 ? free.map((plan) => holdStill(plan, noise.conflicts)) : [];
  finding.witness = null;
  for (const plan of [...still, ...free]) {
    const rival = trials.run(kernel, plan);
    const all = compareSchedules(trials, trial, rival);
    const differences = still.includes(plan) ? all : noise.beyond(all);
    if (differences.length === 0) continue;
    finding.witness = { seed: trials.options.seed, difference: summarize(differences) };
    race.trials = [trial, rival];
    return;
  }
}
