// The baseline file: its format, which is a promise, and updating it so that concurrent writers lose nothing.
import { existsSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { addIfNew } from '../base/collections.js';
import { InputError, messageOf } from '../base/errors.js';
import { jsonText } from '../base/json.js';
import { replaceFile } from '../formats/atomic-file.js';
import { accessing } from '../formats/file-errors.js';
import { makeFolder } from '../formats/folders.js';
import { readJsonFile } from '../formats/text-file.js';
import { REDUCTION_MODES } from '../reduce/types.js';
import { paramValueSchema } from '../scenario/params.js';

const FORMAT = 1;

/** A lock that a killed process left behind is taken over after 10 s, well within these tries. */
const LOCK_RETRIES = { retries: 120, minTimeout: 10, maxTimeout: 500, randomize: true };

const digest = z.string().regex(/^[0-9a-f]{32}$/, 'A digest is 32 hexadecimal digits.');
const digests = z.record(z.string(), digest);

/** The order of the keys here is their order in the file. */
const entrySchema = z.strictObject({
  scenario: z.string(),
  params: z.record(z.string(), paramValueSchema),
  seed: z.int(),
  reduction: z.enum(REDUCTION_MODES).nullable(),
  adapter: z.string(),
  driver: z.string(),
  dawn: z.string().nullable(),
  numerics: z.int(),
  digest,
  outputs: digests,
  steps: z.array(digests),
});

const fileSchema = z.strictObject({
  detcheckBaseline: z.literal(FORMAT, `This is no baseline, or one in a later format than ${FORMAT}.`),
  entries: z.array(entrySchema),
});

export type BaselineEntry = z.output<typeof entrySchema>;

/** Equal for entries that differ at most in their driver. */
export function familyOf({ scenario, params, seed, reduction, adapter }: BaselineEntry): string {
  return JSON.stringify([scenario, sortedKeys(params), seed, reduction, adapter]);
}

export function keyOf(entry: BaselineEntry): string {
  return `${familyOf(entry)} ${entry.driver}`;
}

/** A file that does not exist has no entries. */
export function readBaseline(path: string): BaselineEntry[] {
  if (!existsSync(path)) return [];
  const { entries } = readJsonFile(path, fileSchema);
  const keys = new Set<string>();
  const twin = entries.find((entry) => !addIfNew(keys, keyOf(entry)));
  if (twin) throw new InputError(`${path} has two entries for ${twin.scenario} on ${twin.adapter}. Delete one.`);
  return entries;
}

export function formatBaseline(entries: readonly BaselineEntry[]): string {
  const sorted = entries
    .toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))
    .map((entry) => ({
      ...entrySchema.parse(entry),
      params: sortedKeys(entry.params),
      outputs: sortedKeys(entry.outputs),
      steps: entry.steps.map(sortedKeys),
    }));
  return jsonText({ detcheckBaseline: FORMAT, entries: sorted });
}

function sortedKeys<Value>(record: Record<string, Value>): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Adds entries, each in place of any with its key. Resolves to the entries from before and after. */
export async function updateBaseline(
  path: string,
  fresh: readonly BaselineEntry[],
): Promise<{ before: BaselineEntry[]; after: BaselineEntry[] }> {
  accessing('write', path, () => makeFolder(dirname(path)));
  // It installs signal handlers as it loads, which only an update should cause.
  const { lock } = await import('proper-lockfile');
  const target = existsSync(path) ? realpathSync(path) : path;
  const release = await lock(target, { realpath: false })
    .catch((error) => {
      // The library would retry after any error, and so wait a minute for a folder that cannot be written.
      if (error.code !== 'ELOCKED') throw error;
      return lock(target, { realpath: false, retries: LOCK_RETRIES });
    })
    .catch((error) => {
      throw new InputError(`Cannot lock ${path}: ${messageOf(error)}.`);
    });
  try {
    const before = readBaseline(path);
    const after = [...new Map([...before, ...fresh].map((entry) => [keyOf(entry), entry])).values()];
    replaceFile(path, formatBaseline(after));
    return { before, after };
  } finally {
    await release();
  }
}
