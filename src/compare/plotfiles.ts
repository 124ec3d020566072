// Compares two plotfiles level by level, as `fcompare` does, holding one slab of each in memory.
import { type Box, carve, type Overlap, offsetIn, overlapsOf, sameBox, shapeOf } from '../formats/plotfile/boxes.js';
import { type Fab, type Level, type Patches, type Plotfile, variableNames } from '../formats/plotfile/header.js';
import { type FabReader, readableParts, withReaders } from '../formats/plotfile/reader.js';
import { numbersOf } from '../numeric/elements.js';
import { cellIndices, product } from '../numeric/field.js';
import { Comparator, type Locate } from './comparator.js';
import type { FieldComparison } from './comparison.js';
import { type CompareOptions, type Discrepancy, type Findings, matchNames, withoutIgnored } from './file-comparison.js';
import { toleranceFor } from './tolerances.js';

/** Variables that lie on one set of boxes in A and on one in B. */
export interface Pairing {
  a: Patches;
  b: Patches;
  variables: { name: string; inA: number; inB: number }[];
}

export function comparePlotfiles(a: Plotfile, b: Plotfile, options: CompareOptions): Findings {
  const findings: Findings = { sections: [], discrepancies: [] };
  const { sections, discrepancies } = findings;
  if (a.dimensions !== b.dimensions) {
    discrepancies.push({ kind: 'dimensions', a: a.dimensions, b: b.dimensions, allowed: false });
    return findings;
  }
  if (a.levels.length !== b.levels.length) {
    discrepancies.push({
      kind: 'levels',
      a: a.levels.length,
      b: b.levels.length,
      allowed: options.allowDifferentLevels ?? false,
    });
    if (!options.allowDifferentLevels) return findings;
  }
  const [names, namesOfB] = [a, b].map((plotfile) => withoutIgnored(variableNames(plotfile), options));
  if (names.length !== namesOfB.length)
    discrepancies.push({ kind: 'variable-count', a: names.length, b: namesOfB.length, allowed: true });
  const shared = new Set(matchNames('variable', [names, namesOfB], options, discrepancies));

  for (const [level, levelOfB] of b.levels.slice(0, a.levels.length).entries()) {
    const { spacing } = a.levels[level];
    if (spacing.some((size, axis) => size !== levelOfB.spacing[axis])) {
      discrepancies.push({ kind: 'spacing', level, allowed: false });
      continue;
    }
    const fields = pairVariables(a.levels[level], levelOfB, shared).flatMap((pairing) => {
      const { overlaps, fault } = matchBoxes(pairing, level, options);
      if (fault) discrepancies.push(fault);
      if (fault && !fault.allowed) return [];
      if (!options.tolerances?.default?.allowNaN) discrepancies.push(...ghostNaNs(pairing, level));
      return compareVariables(pairing, overlaps, spacing, options);
    });
    if (fields.length > 0) sections.push({ level, names, fields });
  }
  return findings;
}

export function pairVariables(a: Level, b: Level, wanted: ReadonlySet<string>): Pairing[] {
  const pairings = b.sets.flatMap((setOfB) => {
    const indexInB = new Map(setOfB.names.map((name, index) => [name, index]));
    return a.sets.map((setOfA) => ({
      a: setOfA,
      b: setOfB,
      variables: setOfA.names.flatMap((name, inA) => {
        const inB = indexInB.get(name);
        return inB !== undefined && wanted.has(name) ? { name, inA, inB } : [];
      }),
    }));
  });
  return pairings.filter(({ variables }) => variables.length > 0);
}

/** For each box of A, where B holds its cells. */
export function matchBoxes(
  { a, b }: Pairing,
  level: number,
  options: CompareOptions,
): { overlaps: Overlap[][]; fault?: Discrepancy } {
  const [boxesOfA, boxesOfB] = [a, b].map(({ fabs }) => fabs.map(({ box }) => box));
  const sameCentring = a.nodal.join() === b.nodal.join();
  if (
    sameCentring &&
    boxesOfA.length === boxesOfB.length &&
    boxesOfA.every((box, index) => sameBox(box, boxesOfB[index]))
  ) {
    return { overlaps: boxesOfA.map((region, other) => [{ region, other }]) };
  }
  if (!sameCentring || !options.allowDifferentGrids)
    return { overlaps: [], fault: { kind: 'grids', level, allowed: false } };
  const { overlaps, covered } = overlapsOf(boxesOfA, boxesOfB);
  if (!overlapsOf(boxesOfB, boxesOfA).covered)
    return { overlaps, fault: { kind: 'coverage', level, smaller: 'A', allowed: false } };
  return {
    overlaps,
    fault: covered ? undefined : { kind: 'coverage', level, smaller: 'B', allowed: options.allowPartial ?? false },
  };
}

function compareVariables(
  { a, b, variables }: Pairing,
  overlaps: Overlap[][],
  spacing: number[],
  options: CompareOptions,
): FieldComparison[] {
  const comparators = variables.map(
    ({ name }) => new Comparator(name, b.type, a.type, toleranceFor(options.tolerances, name)),
  );
  withReaders((readerOfA, readerOfB) => {
    for (const [index, fab] of a.fabs.entries()) {
      for (const { region, other } of overlaps[index]) {
        const parts = [...readableParts(region, fab, b.fabs[other])];
        for (const [variable, { name, inA, inB }] of variables.entries()) {
          for (const part of parts) {
            const [expected, actual] = [readerOfA.read(fab, inA, part), readerOfB.read(b.fabs[other], inB, part)];
            comparators[variable].add(actual.bytes, expected.bytes, locator(name, fab.box, part, spacing.length));
          }
        }
      }
    }
  });
  return comparators.map((comparator) => comparator.result(product(spacing)));
}

function locator(name: string, box: Box, part: Box, dimensions: number): Locate {
  return (offset) => {
    const indices = cellIndices(shapeOf(part), offset).map((index, axis) => index + part.lo[axis]);
    const cell = indices.slice(0, dimensions);
    return { index: offsetIn(box, indices), label: `${name}[${cell.join(', ')}]`, cell };
  };
}

/** Ghost cells are not compared, but `fcompare` fails on a NaN among them. */
function ghostNaNs({ a, b, variables }: Pairing, level: number): Discrepancy[] {
  return withReaders((reader) =>
    variables.flatMap(({ name, inA, inB }) =>
      (
        [
          ['A', a, inA],
          ['B', b, inB],
        ] as const
      )
        .filter(([, { fabs }, variable]) => fabs.some((fab) => hasGhostNaN(reader, fab, variable)))
        .map(([side]): Discrepancy => ({ kind: 'ghost-nan', level, name, side, allowed: false })),
    ),
  );
}

function hasGhostNaN(reader: FabReader, fab: Fab, variable: number): boolean {
  if (fab.stored === fab.box) return false;
  return carve(fab.stored, fab.box)
    .outside.flatMap((region) => [...readableParts(region, fab)])
    .some((part) => numbersOf(reader.read(fab, variable, part)).includes(NaN));
}
