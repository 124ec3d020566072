// Seeded streams. All randomness in detcheck comes from here.
import seedrandom from 'seedrandom';

/** Returns numbers in [0, 1). */
export type Random = () => number;

/** The stream that `seed` gives for one purpose; other purposes get independent streams. */
export function randomStream(seed: number | string, ...purpose: (number | string)[]): Random {
  return seedrandom.alea(JSON.stringify([String(seed), ...purpose]));
}

/** A 32-bit seed for one purpose. */
export function deriveSeed(seed: number | string, ...purpose: (number | string)[]): number {
  return Math.floor(randomStream(seed, ...purpose)() * 2 ** 32);
}
