// How far a field may lie from its reference, and the file that records it.
import * as z from 'zod';
import { InputError } from '../base/errors.js';
import { jsonText } from '../base/json.js';
import { unknownName } from '../base/suggest.js';
import { replaceFile } from '../formats/atomic-file.js';
import { readJsonFile } from '../formats/text-file.js';

export type Norm = 'l1' | 'l2' | 'linf';

/**
 * An element passes if `|actual - expected| <= absolute + relative * |expected|`, or if it is within `ulps`.
 * With none of the three, the bits must be equal once both sides are rounded to the narrower type.
 */
export interface Tolerance {
  absolute?: number;
  relative?: number;
  ulps?: number;
  /** Judges the whole field instead: this norm of the difference must be within `absolute` or within `relative`. */
  norm?: Norm;
  /** Lets any NaN match any NaN. Otherwise any NaN fails. */
  allowNaN?: boolean;
}

export interface Tolerances {
  default?: Tolerance;
  /** By the name of a field, or of one component: `state.density`. */
  fields?: Record<string, Tolerance>;
}

const bound = z.number().nonnegative().optional();

const toleranceSchema = z
  .strictObject({
    absolute: bound,
    relative: bound,
    ulps: bound,
    norm: z.enum(['l1', 'l2', 'linf']).optional(),
    allowNaN: z.boolean().optional(),
  })
  .refine(({ norm, ulps }) => !norm || ulps === undefined, '"ulps" applies to elements, so it cannot go with "norm".');

export const tolerancesSchema = z.strictObject({
  default: toleranceSchema.optional(),
  fields: z.record(z.string(), toleranceSchema).optional(),
});

const fileSchema = tolerancesSchema.extend({
  schema: z.literal(1, 'This version of detcheck reads tolerance files with "schema": 1.').optional(),
  /** Where the figures came from. */
  note: z.string().optional(),
});

export function isBitwise({ absolute, relative, ulps, norm }: Tolerance): boolean {
  return (absolute ?? relative ?? ulps ?? norm) === undefined;
}

/** `state.density`, then `state`. */
function nameAndParents(name: string): string[] {
  const parts = name.split('.');
  return parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join('.'));
}

/** The most specific entry: the component's, the field's, or the default. */
export function toleranceFor(tolerances: Tolerances | undefined, name: string): Tolerance | undefined {
  const fields = tolerances?.fields ?? {};
  const key = nameAndParents(name).find((candidate) => Object.hasOwn(fields, candidate));
  return key === undefined ? tolerances?.default : fields[key];
}

/** Refuses an entry that applies to none of `names`: a misspelt one would leave its field to a looser default. */
export function checkToleranceNames(tolerances: Tolerances | undefined, names: readonly string[]): void {
  const known = new Set(names.flatMap(nameAndParents));
  const stray = Object.keys(tolerances?.fields ?? {}).find((name) => !known.has(name));
  if (stray !== undefined) throw new InputError(`In the tolerances: ${unknownName('field', stray, [...known])}`);
}

export function readToleranceFile(path: string): Tolerances {
  const file = readJsonFile(path, fileSchema);
  return { default: file.default, fields: file.fields };
}

export function writeToleranceFile(path: string, tolerances: Tolerances, note?: string): void {
  const text = jsonText({ schema: 1, note, ...tolerances });
  replaceFile(path, text);
}
