// Choosing the workgroups that a budget of work pays for.
import { FORWARD } from '../schedule.js';
import type { CheckedTrial, Plan, Trials } from './trials.js';

/** What following up a conflict costs, in forward runs: a replay for a race, and other schedules too for atomics. */
const RUNS_FOR_RACES = 24;
const RUNS_FOR_ATOMICS = 40;

/** Runs of workgroups at the start, the middle and the end, about `count` in all. Undefined if that is nearly all. */
function sampleOf(count: number, total: number): number[] | undefined {
  const length = Math.max(1, Math.floor(count / 3));
  if (3 * (length + 1) > total) return undefined;
  const starts = [0, Math.floor((total - length) / 2), total - length];
  return starts.flatMap((start) => Array.from({ length }, (_, step) => start + step));
}

/** The forward plan that can be run `runCount` times within the budget, judging by two workgroups. */
export function firstPlan(trials: Trials, subgroupSize: number, runCount: number): Plan {
  const { workgroupCount, options, subject } = trials;
  const whole = { schedule: FORWARD, subgroupSize };
  const { workBudget = Infinity } = options;
  if (workgroupCount <= 3 || workBudget === Infinity) return whole;
  trials.check({ ...whole, sample: [0, Math.floor(workgroupCount / 2)] });
  const affordable = workBudget / runCount / trials.workPerWorkgroup;
  subject.coverage.hits.fill(0);
  return { ...whole, sample: sampleOf(affordable, workgroupCount) };
}

/** A plan with fewer workgroups, if the budget cannot pay for following up this trial's conflicts in all of them. */
export function narrowerPlan(trials: Trials, { plan, suspects }: CheckedTrial): Plan | undefined {
  if (!suspects.atomic && !suspects.plain) return undefined;
  const { workBudget = Infinity } = trials.options;
  const runCount = suspects.atomic ? RUNS_FOR_ATOMICS : RUNS_FOR_RACES;
  const sample = sampleOf(workBudget / runCount / trials.workPerWorkgroup, trials.workgroupCount);
  return sample && sample.length < trials.workgroupsIn(plan) ? { ...plan, sample } : undefined;
}
