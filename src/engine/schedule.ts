// Schedules: every choice that WGSL leaves to the device about what runs when, as plain data.
import { randomStream } from '../base/random.js';

/** `starve` is forward, but for one that is held back as long as the others can run. */
export type Order = 'forward' | 'reverse' | 'shuffle' | 'starve';

export interface Schedule {
  /** Decides the shuffles, the starved ones and each choice below. */
  seed: number;
  workgroupOrder: Order;
  /** Within a workgroup, between barriers. */
  invocationOrder: Order;
  /** Whether other invocations get a turn before each atomic whose order can matter, and at `switchAt` sites. */
  switching: boolean;
  /** How many workgroups take turns at those switches. */
  residentWorkgroups: number;
  /** Whether `atomicCompareExchangeWeak` sometimes fails although the values match. */
  spuriousFailures: boolean;
}

export const FORWARD: Schedule = {
  seed: 0,
  workgroupOrder: 'forward',
  invocationOrder: 'forward',
  switching: false,
  residentWorkgroups: 1,
  spuriousFailures: false,
};

const INTERLEAVED = { switching: true, residentWorkgroups: 4, spuriousFailures: true };
const inOrder = (order: Order): Partial<Schedule> => ({ workgroupOrder: order, invocationOrder: order });

/** The most different ones come first, so that a few repeats already try the extremes. */
const OPENING: Partial<Schedule>[] = [
  inOrder('forward'),
  inOrder('reverse'),
  { ...inOrder('shuffle'), ...INTERLEAVED },
  inOrder('shuffle'),
  { ...inOrder('starve'), ...INTERLEAVED },
  { ...inOrder('forward'), ...INTERLEAVED, spuriousFailures: false },
];

/** The schedule that a seed names. 0 is forward, 1 is reversed, 2 shuffles and interleaves; past 5 all are shuffled. */
export function scheduleFor(seed: number): Schedule {
  if (seed in OPENING) return { ...FORWARD, ...OPENING[seed], seed };
  const random = randomStream(seed, 'schedule');
  const pick = <Choice>(...choices: Choice[]): Choice => choices[Math.floor(random() * choices.length)];
  const switching = pick(false, true);
  return {
    seed,
    workgroupOrder: 'shuffle',
    invocationOrder: pick<Order>('shuffle', 'shuffle', 'starve', 'reverse'),
    switching,
    residentWorkgroups: switching ? pick(1, 2, 4, 8) : 1,
    spuriousFailures: switching && pick(false, true),
  };
}
