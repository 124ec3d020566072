// Seeded choices for the generators of test programs.
import { randomStream } from '../../src/base/random.js';

const EDGES = [0, 1, 2, 7, 31, 32, 33, 127, 128, 255, 256, 65535, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 129, 2 ** 32 - 1];

export const range = (count) => Array.from({ length: count }, (_, i) => i);

export function choicesFor(...seed) {
  const random = randomStream(...seed);
  const below = (bound) => Math.floor(random() * bound);
  const pick = (...items) => items[below(items.length)];
  /** A u32, often one at which integer operations change their behaviour. */
  const word = () => pick(pick(...EDGES), below(40), below(2 ** 32));
  return { random, below, pick, word };
}
