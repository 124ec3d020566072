// Dealing out runs to shards: all scenarios' runs are laid end to end, and cut into equal parts.
import { InputError } from '../base/errors.js';

export interface Shard {
  /** Counts from 1. */
  index: number;
  count: number;
}

/** Some consecutive runs of one scenario. */
export interface Share {
  /** The scenario's position in the list. */
  scenario: number;
  firstRun: number;
  repeat: number;
}

export function sharesOf(scenarios: number, repeat: number, { index, count }: Shard): Share[] {
  const total = scenarios * repeat;
  if (count > total) throw new InputError(`${total} runs cannot fill ${count} shards. Raise --repeat, or use fewer.`);
  const [start, end] = [index - 1, index].map((cut) => Math.floor((cut * total) / count));
  return Array.from({ length: scenarios }, (_, scenario) => {
    const firstRun = Math.max(0, start - scenario * repeat);
    return { scenario, firstRun, repeat: Math.min(repeat, end - scenario * repeat) - firstRun };
  }).filter((share) => share.repeat > 0);
}
