// Whether a variant's outputs are right: references, invariants and NaN.
import { roundOffOf } from '../compare/comparison.js';
import { compareFieldSets } from '../compare/fields.js';
import { sliceOfWidest } from '../compare/slice.js';
import { type Tolerance, type Tolerances, toleranceFor } from '../compare/tolerances.js';
import { componentNames, type Field, isFloat, isPartOf } from '../numeric/field.js';
import { type Expectation, fieldsOf, forbidsNaN, type RunRecord } from '../runner/subject.js';
import { findNaNs } from './nan.js';
import type { Reduction, ReferenceCheck, WrongFinding } from './report.js';
import { withFloatsApart } from './structures.js';

export async function judge(
  record: RunRecord,
  expectations: readonly Expectation[],
  reduction: Reduction,
): Promise<{ references: ReferenceCheck[]; findings: WrongFinding[] }> {
  const outputs = fieldsOf(record.outputValues ?? {}, record.layouts);
  const { layouts = {} } = record;
  const searched = [...outputs, ...fieldsOf(record.checkpointedFloats ?? {}, layouts)]
    .filter(({ name }) => layouts[name] && forbidsNaN(layouts[name]))
    .map((field) => ({ output: field.name, ...findNaNs(field, layouts[field.name]) }));
  // NaN bits that are all padding or integers may match a reference's.
  const allowsNaN = ({ name }: Field): boolean =>
    Object.entries(layouts).some(([output, { allowNaN }]) => allowNaN && isPartOf(name, output)) ||
    searched.some(({ output, count, lookalikes }) => output === name && count === 0 && lookalikes);
  const references = await Promise.all(
    expectations.map(async ({ source, load }): Promise<ReferenceCheck> => {
      const { fields: given, notes = {}, tolerances } = await load(reduction);
      // Only words, as another engine or `--save` gives them, can be taken apart like the output's.
      const areWords = ({ name }: Field): boolean => given.some((each) => each.name === name && each.type === 'u32');
      const [fields, expected] = [outputs, given].map((list) =>
        list.flatMap((field) => (areWords(field) ? withFloatsApart(field, layouts[field.name]) : field)),
      );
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
    ...searched.flatMap(({ output, element, count }) =>
      element === undefined ? [] : { ...wrong, cause: 'nan' as const, output, element, count },
    ),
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
