// Compares two plotfiles level by level, as `fcompare` does: matches their variables and boxes, then their values.
import { carve, type Overlap, overlapsOf, sameBox } from '../formats/plotfile/boxes.js';
import { type Fab, type Level, type Patches, type Plotfile, variableNames } from '../formats/plotfile/header.js';
import { type FabReader, readableParts, withReaders } from '../formats/plotfile/reader.js';
import { numbersOf } from '../numeric/elements.js';
import type { FieldComparison } from './comparison.js';
import {
  type CompareOptions,
  type Discrepancy,
  type Findings,
  matchNames,
  type Side,
  withoutIgnored,
} from './file-comparison.js';
import { compareValues, type Pairing } from './plotfile-values.js';

export async function comparePlotfiles(a: Plotfile, b: Plotfile, options: CompareOptions): Promise<Findings> {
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
  if (names.length !== namesOfB.length) {
    discrepancies.push({ kind: 'variable-count', a: names.length, b: namesOfB.length, allowed: true });
  }
  const shared = new Set(matchNames('variable', [names, namesOfB], options, discrepancies));

  for (const [level, levelOfB] of b.levels.slice(0, a.levels.length).entries()) {
    const { spacing } = a.levels[level];
    if (spacing.some((size, axis) => size !== levelOfB.spacing[axis])) {
      discrepancies.push({ kind: 'spacing', level, allowed: false });
      continue;
    }
    const { tolerances } = options;
    const fields: FieldComparison[] = [];
    for (const pairing of pairVariables(a.levels[level], levelOfB, shared)) {
      const { overlaps, fault } = matchBoxes(pairing, level, options);
      if (fault) discrepancies.push(fault);
      if (fault && !fault.allowed) continue;
      if (!tolerances?.default?.allowNaN) discrepancies.push(...ghostNaNs(pairing, level));
      fields.push(...(await compareValues({ ...pairing, overlaps, spacing, tolerances })));
    }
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
  if (!sameCentring || !options.allowDifferentGrids) {
    return { overlaps: [], fault: { kind: 'grids', level, allowed: false } };
  }
  const { overlaps, covered } = overlapsOf(boxesOfA, boxesOfB);
  if (!overlapsOf(boxesOfB, boxesOfA).covered) {
    return { overlaps, fault: { kind: 'coverage', level, smaller: 'A', allowed: false } };
  }
  return {
    overlaps,
    fault: covered ? undefined : { kind: 'coverage', level, smaller: 'B', allowed: options.allowPartial ?? false },
  };
}

/** Ghost cells are not compared, but `fcompare` fails on a NaN among them. */
function ghostNaNs({ a, b, variables }: Pairing, level: number): Discrepancy[] {
  const found: Discrepancy[] = [];
  withReaders((reader) => {
    const look = (side: Side, { fabs }: Patches, name: string, variable: number): void => {
      if (fabs.some((fab) => hasGhostNaN(reader, fab, variable))) {
        found.push({ kind: 'ghost-nan', level, name, side, allowed: false });
      }
    };
    for (const { name, inA, inB } of variables) {
      look('A', a, name, inA);
      look('B', b, name, inB);
    }
  });
  return found;
}

function hasGhostNaN(reader: FabReader, fab: Fab, variable: number): boolean {
  if (fab.stored === fab.box) return false;
  return carve(fab.stored, fab.box)
    .outside.flatMap((region) => [...readableParts(region, fab)])
    .some((part) => numbersOf(reader.read(fab, variable, part)).includes(NaN));
}
