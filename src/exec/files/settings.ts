// `--vary`: every combination of some environment values, and which of the variables matter.
import { InputError } from '../../base/errors.js';
import type { Setting, VariableEffect } from '../../diagnose/file-report.js';

const MAX_SETTINGS = 64;

export type Environment = Record<string, string>;

export function environmentsOf(vary: Record<string, readonly string[]>): Environment[] {
  let environments: Environment[] = [{}];
  for (const [name, values] of Object.entries(vary)) {
    environments = environments.flatMap((others) => values.map((value) => ({ ...others, [name]: value })));
    if (environments.length > MAX_SETTINGS) {
      throw new InputError(`--vary gives over the limit of ${MAX_SETTINGS} combinations.`);
    }
  }
  return environments;
}

/** Judges a variable by the pairs of settings that differ in it alone. */
export function effectOf(name: string, settings: readonly Setting[]): VariableEffect {
  const otherwiseAlike = (a: Setting, b: Setting): boolean =>
    Object.keys(a.environment).every((key) => key === name || a.environment[key] === b.environment[key]);
  const pairs = settings.flatMap((a) => settings.filter((b) => a !== b && otherwiseAlike(a, b)).map((b) => [a, b]));
  const unrepeatable = pairs
    .filter(([a, b]) => a.digest === null && b.digest !== null)
    .map(([a]) => a.environment[name]);
  if (unrepeatable.length > 0) return { name, effect: 'unrepeatable', values: [...new Set(unrepeatable)] };
  const repeatable = pairs.filter(([a]) => a.digest !== null);
  if (repeatable.length === 0) return { name, effect: 'masked' };
  return { name, effect: repeatable.some(([a, b]) => a.digest !== b.digest) ? 'changes' : 'none' };
}
