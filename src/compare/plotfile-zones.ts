// A closer look at one variable of two plotfiles: the zone where it differs most, and a plotfile of its differences.
import { existsSync, renameSync } from 'node:fs';
import { InputError } from '../base/errors.js';
import { unknownName } from '../base/suggest.js';
import { accessing } from '../formats/file-errors.js';
import { meets, volume } from '../formats/plotfile/boxes.js';
import { type Plotfile, variableNames } from '../formats/plotfile/header.js';
import { withReaders } from '../formats/plotfile/reader.js';
import { writePlotfile } from '../formats/plotfile/writer.js';
import { numbersOf } from '../numeric/elements.js';
import type { FieldComparison } from './comparison.js';
import type { CompareOptions, Section } from './file-comparison.js';
import { matchBoxes, pairVariables } from './plotfiles.js';

export interface Zone {
  variable: string;
  level: number;
  cell: number[];
  /** Every variable of A there. */
  values: { name: string; value: number }[];
}

export function checkSharedVariable(a: Plotfile, b: Plotfile, name: string): void {
  const shared = variableNames(a).filter((each) => variableNames(b).includes(each));
  if (!shared.includes(name)) {
    throw new InputError(`Among the variables that both plotfiles have: ${unknownName('variable', name, shared)}`);
  }
}

function byWidestFirst(a: FieldComparison, b: FieldComparison): number {
  const nonFinite = Number(b.pattern === 'non-finite') - Number(a.pattern === 'non-finite');
  return nonFinite || b.absolute.linf - a.absolute.linf;
}

/** Undefined if the variable does not differ. */
export function worstZone(a: Plotfile, sections: readonly Section[], variable: string): Zone | undefined {
  const [worst] = sections
    .flatMap(({ level = 0, fields }) =>
      fields.filter(({ name }) => name === variable).map((field) => ({ level, field })),
    )
    .filter(({ field }) => field.worst)
    .sort((x, y) => byWidestFirst(x.field, y.field));
  const cell = worst?.field.worst?.cell;
  if (!cell) return undefined;
  const corner = [...cell, 0, 0].slice(0, 3);
  const point = { lo: corner, hi: corner };
  const values = withReaders((reader) =>
    a.levels[worst.level].sets.flatMap(({ names, fabs }) => {
      const fab = fabs.find(({ box }) => meets(box, point));
      return fab ? names.map((name, index) => ({ name, value: numbersOf(reader.read(fab, index, point))[0] })) : [];
    }),
  );
  return { variable, level: worst.level, cell, values };
}

/**
 * Writes |B - A| of one variable on A's boxes, NaN where B has no values. Whatever is at `folder` is first renamed,
 * as AMReX does.
 */
export function writeDifferences(
  folder: string,
  a: Plotfile,
  b: Plotfile,
  variable: string,
  options: CompareOptions,
): void {
  const levels = a.levels.slice(0, b.levels.length).map((level, index) => {
    const [pairing] = pairVariables(level, b.levels[index], new Set([variable]));
    return {
      ...level,
      pairing,
      boxes: pairing.a.fabs.map(({ box }) => box),
      overlaps: matchBoxes(pairing, index, options).overlaps,
    };
  });
  moveAside(folder);
  withReaders((readerOfA, readerOfB) => {
    const values = (level: number, boxIndex: number): Float64Array => {
      const { pairing, overlaps } = levels[level];
      const [{ inA, inB }] = pairing.variables;
      const fab = pairing.a.fabs[boxIndex];
      const [expected, actual] = [0, 1].map(() => new Float64Array(volume(fab.box)).fill(NaN));
      readerOfA.copy(fab, inA, fab.box, expected, fab.box);
      for (const { region, other } of overlaps[boxIndex] ?? []) {
        readerOfB.copy(pairing.b.fabs[other], inB, region, actual, fab.box);
      }
      for (let cell = 0; cell < actual.length; cell++) actual[cell] = Math.abs(actual[cell] - expected[cell]);
      return actual;
    };
    writePlotfile(folder, { ...a, names: [variable], type: 'f64', nodal: levels[0].pairing.a.nodal, levels, values });
  });
}

function moveAside(path: string): void {
  if (!existsSync(path)) return;
  let number = 1;
  while (existsSync(`${path}.old.${number}`)) number++;
  accessing('write', path, () => renameSync(path, `${path}.old.${number}`));
}
