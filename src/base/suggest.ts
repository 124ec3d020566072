// Naming the nearest right word when the user misspells one.
import { closest } from 'fastest-levenshtein';

/** A sentence such as `Unknown parameter "stpes". Did you mean "steps"?` */
export function unknownName(what: string, name: string, known: readonly string[]): string {
  const hint = known.length > 0 ? `Did you mean "${closest(name, known)}"?` : 'There are none.';
  return `Unknown ${what} "${name}". ${hint}`;
}
