// Time limits, and elapsed times as reports give them.

/** Added to a run's time limit, since the CPU engine stops by itself at the limit, and names the loop. */
export const GRACE_SECONDS = 2;

/** Node fires a timer with a longer delay at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function timerDelayMs(seconds: number): number {
  return Math.min(seconds * 1000, LONGEST_TIMER_MS);
}

/** `startedMs` is from `performance.now()`. */
export function secondsSince(startedMs: number): number {
  return Math.round(performance.now() - startedMs) / 1000;
}
