// Where two runs' versions of one output differ, and by how much.
import { ArrayBuffers, compareArrays } from '../../compare/arrays.js';
import type { FieldComparison } from '../../compare/comparison.js';
import { compareFields } from '../../compare/fields.js';
import type { CompareOptions, Findings } from '../../compare/file-comparison.js';
import { compareDatasets } from '../../compare/files.js';
import { comparePlotfiles } from '../../compare/plotfiles.js';
import type { FileDifference } from '../../diagnose/file-report.js';
import { stemOf } from '../../formats/dataset.js';
import { ifReadable } from '../../formats/file-errors.js';
import { openPlotfile } from '../../formats/plotfile/header.js';
import { openRawDump, type RawLayout } from '../../formats/raw-dump.js';
import { fieldOf } from '../../numeric/elements.js';
import { openArrays } from './numpy-output.js';
import type { Output } from './outputs.js';
import { comparableLines, numbersIn } from './text-output.js';

const BITWISE: CompareOptions = {
  tolerances: { default: { allowNaN: true } },
  allowDifferentGrids: true,
  allowDifferentLevels: true,
};
const EXCERPT_CHARACTERS = 120;

export interface OutputDifference {
  where: FileDifference;
  /** Every field, if the output holds numbers. */
  fields: FieldComparison[];
}

/** Undefined if they cannot be read as numbers of one format. */
export async function compareNumbers(
  a: Output,
  b: Output,
  raw: RawLayout | undefined,
  options = BITWISE,
): Promise<Findings | undefined> {
  if (a.format !== b.format || a.format === 'text' || (a.format === 'bytes' && !raw)) return undefined;
  if (a.format === 'plotfile') return comparePlotfiles(openPlotfile(a.path), openPlotfile(b.path), options);
  return ifReadable(() => compareAsArrays(a, b, a.format === 'bytes' ? raw : undefined, options));
}

async function compareAsArrays(
  a: Output,
  b: Output,
  raw: RawLayout | undefined,
  options: CompareOptions,
): Promise<Findings> {
  return compareDatasets([await openArrays(a.path, raw), await openArrays(b.path, raw)], stemOf(a.name), options);
}

/** `a` and `b` have different digests. */
export async function differenceOf(
  a: Output | undefined,
  b: Output | undefined,
  raw: RawLayout | undefined,
): Promise<OutputDifference> {
  if (!a || !b) return { where: { kind: 'absent', from: a ? 1 : 0 }, fields: [] };
  if (a.format === 'text' && b.format === 'text') return textDifference(a, b);
  const findings = await compareNumbers(a, b, raw);
  if (!findings) return { where: await byteDifference(a, b), fields: [] };

  const fields = findings.sections.flatMap(({ level, fields }) =>
    fields.map((field) => (level ? { ...field, name: `${field.name} (level ${level})` } : field)),
  );
  const section = findings.sections.find((each) => each.fields.some(({ first }) => first));
  const field = section?.fields.find(({ first }) => first);
  const where: FileDifference = field
    ? { kind: 'values', level: section?.level, field }
    : { kind: 'layout', discrepancy: findings.discrepancies[0] };
  return { where, fields };
}

async function byteDifference(a: Output, b: Output): Promise<FileDifference> {
  if (a.format === 'plotfile' || b.format === 'plotfile') return { kind: 'layout' };
  const [bytesOfA, bytesOfB] = [a, b].map(({ path }) => openRawDump(path, { dtype: 'u8' }));
  if (bytesOfA.shape[0] !== bytesOfB.shape[0]) return { kind: 'size', bytes: [bytesOfA.shape[0], bytesOfB.shape[0]] };
  const [{ first }] = await compareArrays(a.name, [bytesOfA, bytesOfB], {}, [], new ArrayBuffers());
  return first ? { kind: 'bytes', byteOffset: first.index } : { kind: 'layout' };
}

function textDifference(a: Output, b: Output): OutputDifference {
  const [linesOfA, linesOfB] = [a, b].map(({ path, rules }) => comparableLines(path, rules) ?? []);
  const longer = linesOfA.length >= linesOfB.length ? linesOfA : linesOfB;
  const at = longer.findIndex((_, index) => linesOfA[index]?.text !== linesOfB[index]?.text);
  const [x, y] = [linesOfA, linesOfB].map((lines) => lines[at]?.text ?? '');
  let column = 0;
  while (column < x.length && x[column] === y[column]) column++;
  const start = Math.max(0, column - EXCERPT_CHARACTERS / 2);
  const excerpt = (text: string): string => text.slice(start, start + EXCERPT_CHARACTERS);

  const [expected, actual] = [linesOfA, linesOfB].map(numbersIn);
  const fields =
    actual.length === expected.length ? compareFields(fieldOf('numbers', actual), fieldOf('numbers', expected)) : [];
  return {
    where: { kind: 'line', line: (linesOfA[at] ?? longer[at]).number, texts: [excerpt(x), excerpt(y)] },
    fields,
  };
}
