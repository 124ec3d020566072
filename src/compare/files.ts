// Compares two plotfiles, NumPy files, raw dumps, or folders of these.
import * as z from 'zod';
import { InputError } from '../base/errors.js';
import { unknownName } from '../base/suggest.js';
import { type Dataset, openDataset, stemOf } from '../formats/dataset.js';
import { openPlotfile, variableNames } from '../formats/plotfile/header.js';
import { parseWith } from '../formats/text-file.js';
import { ArrayBuffers, columnsByName, compareArrays } from './arrays.js';
import type { FieldComparison } from './comparison.js';
import {
  type CompareOptions,
  type FileComparison,
  type Findings,
  isWithin,
  matchNames,
  withoutIgnored,
} from './file-comparison.js';
import { comparePlotfiles } from './plotfiles.js';
import { checkToleranceNames, tolerancesSchema } from './tolerances.js';

export const rawLayoutSchema = z.strictObject({ dtype: z.string(), shape: z.array(z.int().nonnegative()).optional() });

const optionsSchema = z
  .strictObject({
    tolerances: tolerancesSchema,
    ignore: z.array(z.string()),
    raw: rawLayoutSchema,
    allowDifferentGrids: z.boolean(),
    allowDifferentLevels: z.boolean(),
    allowMissing: z.boolean(),
    allowPartial: z.boolean(),
  })
  .partial();

/** Judges B against the reference A. A comparison that passes without having compared any value is an error. */
export async function compareFiles(a: string, b: string, options: CompareOptions = {}): Promise<FileComparison> {
  parseWith(optionsSchema, options, 'The options');
  const datasets = [await openDataset(a, options.raw), await openDataset(b, options.raw)];
  const kinds = [kindOf(a, datasets[0]), kindOf(b, datasets[1])];
  if (kinds[0] !== kinds[1])
    throw new InputError(`Cannot compare ${a}, which is ${kinds[0]}, with ${b}, which is ${kinds[1]}.`);
  const { sections, discrepancies, names } = await compareDatasets(datasets, stemOf(a), options);

  const stray = options.ignore?.find((ignored) => !names.some((name) => isWithin(name, ignored)));
  if (stray !== undefined)
    throw new InputError(`Cannot ignore what neither side has. ${unknownName('name', stray, names)}`);
  const fields = sections.flatMap((section) => section.fields);
  const sound = discrepancies.every(({ allowed }) => allowed);
  if (sound) checkToleranceNames(options.tolerances, names);
  if (sound && !fields.some(({ count }) => count > 0))
    throw new InputError(`${a} and ${b} have no values in common to compare.`);
  return { a, b, passed: sound && fields.every(({ passed }) => passed), sections, discrepancies };
}

function kindOf(path: string, { plotfiles, arrays }: Dataset): string {
  if (plotfiles.has('')) return 'a plotfile';
  if (arrays.get('')?.opaque)
    throw new InputError(`${path} is not a plotfile or a NumPy file. For a raw dump, give its type with --dtype.`);
  if (plotfiles.size + arrays.size === 0)
    throw new InputError(`${path} holds no plotfile (a folder with a Header file) and no arrays.`);
  return arrays.has('') ? 'one array' : 'a collection of arrays or plotfiles';
}

/** `loneName` names an array that was given directly. Also returns every name that either side has. */
export async function compareDatasets(
  datasets: readonly Dataset[],
  loneName: string,
  options: CompareOptions,
): Promise<Findings & { names: string[] }> {
  const { sections, discrepancies }: Findings = { sections: [], discrepancies: [] };
  const names = new Set(
    datasets.flatMap(({ plotfiles, arrays, unread }) => [...plotfiles.keys(), ...arrays.keys(), ...unread]),
  );
  const shared = (what: 'plotfile' | 'array'): string[] =>
    matchNames(
      what,
      datasets.map((dataset) => withoutIgnored(dataset[`${what}s`].keys(), options)),
      options,
      discrepancies,
    );

  for (const plotfile of shared('plotfile')) {
    const [a, b] = datasets.flatMap(({ plotfiles }) => plotfiles.get(plotfile) ?? []).map(openPlotfile);
    for (const name of [a, b].flatMap(variableNames)) names.add(name);
    const findings = await comparePlotfiles(a, b, options);
    for (const section of findings.sections) sections.push({ plotfile, ...section });
    for (const discrepancy of findings.discrepancies) discrepancies.push({ plotfile, ...discrepancy });
  }

  const buffers = new ArrayBuffers();
  const fields: FieldComparison[] = [];
  for (const key of shared('array')) {
    const name = key || loneName;
    const entries = datasets.flatMap(({ arrays }) => arrays.get(key) ?? []);
    const arrays = [await entries[0].open(), await entries[1].open()];
    for (const label of arrays.flatMap((array) => [...columnsByName(name, array).keys()])) names.add(label);
    const tolerances = entries.some(({ opaque }) => opaque) ? undefined : options.tolerances;
    fields.push(...(await compareArrays(name, arrays, { ...options, tolerances }, discrepancies, buffers)));
  }
  if (fields.length > 0) sections.push({ names: fields.map(({ name }) => name), fields });

  for (const name of withoutIgnored(new Set(datasets.flatMap(({ unread }) => unread)), options))
    discrepancies.push({ kind: 'unread', name, allowed: true });
  names.delete('');
  return { sections, discrepancies, names: [...names] };
}
