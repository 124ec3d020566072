// Naming the nearest right word when the user misspells one.
import { closest, distance } from 'fastest-levenshtein';
import { InputError } from './errors.js';

const MOST_LISTED = 12;

/** A sentence such as `Unknown parameter "stpes". Did you mean "steps"?`, or one that lists the choices if none is near. */
export function unknownName(what: string, name: string, known: readonly string[]): string {
  return `Unknown ${what} "${name}". ${hintFor(name, known)}`;
}

export function hintFor(given: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none.';
  const name = given.toLowerCase();
  const lowered = known.map((each) => each.toLowerCase());
  const nearest = closest(name, lowered);
  const isNear = distance(name, nearest) <= Math.max(2, name.length / 3);
  if (isNear || known.length > MOST_LISTED) return `Did you mean "${known[lowered.indexOf(nearest)]}"?`;
  return `The choices are: ${known.join(', ')}.`;
}

export function checkChoice(what: string, given: string, known: readonly string[]): void {
  if (!known.includes(given)) throw new InputError(unknownName(what, String(given), known));
}
