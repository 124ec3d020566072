// Whether a variant's outputs are right: references, invariants and NaN.
import { roundOffOf } from '../compare/comparison.js';
import { compareFieldSets } from '../compare/fields.js';
import { sliceOfWidest } from '../compare/slice.js';
import { type Tolerance, type Tolerances, toleranceFor } from '../compare/tolerances.js';
import { numbersOf, viewOf } from '../numeric/elements.js';
import { componentNames, elementLabel, type Field, isFloat } from '../numeric/field.js';
import { type Expectation, fieldsOf, type RunRecord } from '../runner/subject.js';
import type { Reduction, ReferenceCheck, WrongFinding } from './report.js';

export async function judge(
  record: RunRecord,
  expectations: readonly Expectation[],
  reduction: Reduction,
): Promise<{ references: ReferenceCheck[]; findings: WrongFinding[] }> {
  const fields = fieldsOf(record.outputValues ?? {}, record.layouts);
  const allowsNaN = ({ name }: Field): boolean => record.layouts?.[name]?.allowNaN === true;
  const references = await Promise.all(
    expectations.map(async ({ source, load }): Promise<ReferenceCheck> => {
      const { fields: expected, notes = {}, tolerances } = await load(reduction);
      const compared = compareFieldSets(fields, expected, completed(tolerances, fields, allowsNaN));
      const names = new Set(compared.map(({ name }) => name));
      const uncompared = fields.flatMap(componentNames).filter((name) => !names.has(name));
      const failed = compared.filter(({ passed }) => !passed);
      const slice = sliceOfWidest(failed, fields, expected);
      return { source, passed: failed.length === 0, fields: compared, uncompared, slice, notes };
    }),
  );
  const wrong = { kind: 'wrong', severity: 'error', sites: [] as never[] } as const;
  const findings: WrongFinding[] = [
    ...references
      .filter(({ passed }) => !passed)
      .map(({ source, fields: all }) => ({
        ...wrong,
        cause: 'reference' as const,
        source,
        fields: all.filter(({ passed }) => !passed),
      })),
    ...(record.invariants?.violations ?? []).map((violation) => ({ ...wrong, cause: 'invariant' as const, violation })),
    ...[...fields, ...fieldsOf(record.checkpointedFloats ?? {}, record.layouts)]
      .filter((field) => !allowsNaN(field) && !record.layouts?.[field.name]?.untyped)
      .flatMap(nansIn)
      .map((nans) => ({ ...wrong, cause: 'nan' as const, ...nans })),
  ];
  return { references, findings };
}

/** Where no tolerance is given, floats must keep half of the digits of their largest value, and integers all. */
function completed(
  given: Tolerances | undefined,
  fields: readonly Field[],
  allowsNaN: (field: Field) => boolean,
): Tolerances {
  const own = fields.flatMap((field) =>
    componentNames(field).map((name): [string, Tolerance] => {
      const fallback: Tolerance = isFloat(field.type) ? { norm: 'linf', relative: halfTheDigits(field) } : {};
      return [name, { allowNaN: allowsNaN(field) || undefined, ...(toleranceFor(given, name) ?? fallback) }];
    }),
  );
  return { fields: { ...given?.fields, ...Object.fromEntries(own) } };
}

/** An f64 output is a number on the host, which the device computed in f32 at best. */
function halfTheDigits({ type }: Field): number {
  return Number(roundOffOf(type === 'f64' ? 'f32' : type).toPrecision(2));
}

function nansIn(field: Field): { output: string; element: string; count: number }[] {
  if (!isFloat(field.type)) return [];
  const values = field.type === 'f32' ? viewOf('f32', field.bytes) : numbersOf(field);
  let count = 0;
  let first = -1;
  for (let index = values.length - 1; index >= 0; index--) {
    if (!Number.isNaN(values[index])) continue;
    count++;
    first = index;
  }
  return count > 0 ? [{ output: field.name, element: elementLabel(field, first), count }] : [];
}
