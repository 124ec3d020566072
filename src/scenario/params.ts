// A scenario's parameters: its defaults, with the user's settings checked against its rules.
import * as z from 'zod';
import { InputError } from '../base/errors.js';
import { unknownName } from '../base/suggest.js';
import type { ParamSpec, ParamSpecs, ParamValue } from './types.js';

export const paramValueSchema = z.union([z.number(), z.string(), z.boolean()]);

export type ParamValues = Record<string, ParamValue>;

type Rules = Exclude<ParamSpec, ParamValue>;

const BOOLEANS: Record<string, boolean> = {
  true: true,
  on: true,
  yes: true,
  1: true,
  false: false,
  off: false,
  no: false,
  0: false,
};

/** A scenario that declares no parameters takes any, typed as they look, provided that it reads them. */
export function resolveParams(specs: ParamSpecs | undefined, settings: ParamValues): ParamValues {
  if (!specs) return Object.fromEntries(Object.entries(settings).map(([name, value]) => [name, guess(value)]));
  const stray = Object.keys(settings).find((name) => !Object.hasOwn(specs, name));
  if (stray !== undefined) throw new InputError(unknownName('parameter', stray, Object.keys(specs)));
  return Object.fromEntries(
    Object.entries(specs).map(([name, spec]) => {
      const rules = typeof spec === 'object' ? spec : { default: spec };
      return [name, Object.hasOwn(settings, name) ? checked(name, String(settings[name]), rules) : rules.default];
    }),
  );
}

function guess(value: ParamValue): ParamValue {
  if (value === 'true' || value === 'false') return value === 'true';
  return typeof value === 'string' && Number.isFinite(toNumber(value)) ? Number(value) : value;
}

function toNumber(text: string): number {
  return text.trim() === '' ? Number.NaN : Number(text);
}

function typedLike(example: ParamValue, text: string): ParamValue {
  if (typeof example === 'number') return toNumber(text);
  return typeof example === 'boolean' ? BOOLEANS[text.toLowerCase()] : text;
}

function checked(name: string, text: string, { default: example, choices, min, max, integer }: Rules): ParamValue {
  const refuse = (expected: string): InputError =>
    new InputError(`Parameter "${name}" must be ${expected}, not "${text}".`);
  const value = typedLike(example, text);
  if (choices && !choices.includes(value)) throw refuse(`one of ${choices.join(', ')}`);
  if (typeof value !== typeof example) throw refuse('true or false');
  if (typeof value !== 'number') return value;
  if (!Number.isFinite(value)) throw refuse('a number');
  if (integer && !Number.isInteger(value)) throw refuse('a whole number');
  if (min !== undefined && value < min) throw refuse(`at least ${min}`);
  if (max !== undefined && value > max) throw refuse(`at most ${max}`);
  return value;
}
