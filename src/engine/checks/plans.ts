// The schedules that the checks try, and how to hold one cause of difference still while another is varied.
import { deriveSeed } from '../../base/random.js';
import { type Schedule, scheduleFor } from '../schedule.js';
import type { Conflict } from './replay.js';
import type { Plan } from './trials.js';

/** The engine's first seeds name its most different schedules. */
export const NAMED_SCHEDULES = 6;
const IN_STEP = 5;
const MOST_MEETINGS = 4;
const MOST_MINGLING = 8;

export function nthPlan({ subgroupSize, sample }: Plan, seed: number, index: number): Plan {
  const schedule = scheduleFor(index < NAMED_SCHEDULES ? index : deriveSeed(seed, 'check', index));
  return { schedule, subgroupSize, sample };
}

/**
 * Plans in which the two workgroups of a conflict run first, in step with each other. A shuffle almost never brings
 * two given workgroups together, and an update is lost only if they are.
 */
export function meetings(base: Plan, conflicts: readonly Conflict[]): Plan[] {
  const pairs = conflicts.map(({ parties }) => parties.map(({ workgroup }) => workgroup).sort((a, b) => a - b));
  const distinct = new Map(pairs.filter(([a, b]) => a !== b).map((pair) => [pair.join(), pair]));
  const schedule = { ...scheduleFor(IN_STEP), residentWorkgroups: 2 };
  return [...distinct.values()].slice(0, MOST_MEETINGS).map((first) => ({ ...base, schedule, first }));
}

/** A plan in which the workgroups of all these conflicts run first, interleaved at random. */
export function mingling(base: Plan, conflicts: readonly Conflict[]): Plan {
  const involved = new Set(conflicts.flatMap(({ parties }) => parties.map(({ workgroup }) => workgroup)));
  const first = [...involved].sort((a, b) => a - b);
  const residentWorkgroups = Math.min(Math.max(first.length, 1), MOST_MINGLING);
  const schedule: Schedule = { ...base.schedule, workgroupOrder: 'forward', switching: true, residentWorkgroups };
  return { ...base, schedule, first };
}

/** The plan with the forward order kept wherever these conflicts lie, so that they come out as in a forward run. */
export function holdStill(plan: Plan, conflicts: readonly Conflict[]): Plan {
  if (conflicts.length === 0) return plan;
  const schedule: Schedule = { ...plan.schedule, residentWorkgroups: 1 };
  if (conflicts.some(({ withinWorkgroup }) => withinWorkgroup)) {
    Object.assign(schedule, { invocationOrder: 'forward', switching: false, spuriousFailures: false });
  }
  if (conflicts.some(({ acrossWorkgroups }) => acrossWorkgroups)) schedule.workgroupOrder = 'forward';
  return { ...plan, schedule, first: undefined };
}
