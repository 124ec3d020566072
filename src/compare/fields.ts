// Comparing fields that are in memory: a scenario's outputs against a reference, stored files or another engine.
import { InputError } from '../base/errors.js';
import { unknownName } from '../base/suggest.js';
import { splitComponents } from '../numeric/elements.js';
import { componentNames, elementCount, elementIndexOf, elementLabel, type Field } from '../numeric/field.js';
import { Comparator } from './comparator.js';
import type { FieldComparison } from './comparison.js';
import { checkToleranceNames, type Tolerance, type Tolerances, toleranceFor } from './tolerances.js';

/** One comparison per component. An expected field without components is taken to be laid out like the actual one. */
export function compareFields(actual: Field, expected: Field, tolerance?: Tolerance): FieldComparison[] {
  return compareFieldSets([actual], [{ ...expected, name: actual.name }], { default: tolerance });
}

/**
 * Compares every expected field, or component such as `state.density`, with the actual one of that name, in the
 * order of `actual`. An expected field or a tolerance that names no actual field is an error.
 */
export function compareFieldSets(
  actual: readonly Field[],
  expected: readonly Field[],
  tolerances?: Tolerances,
): FieldComparison[] {
  const names = actual.flatMap(componentNames);
  checkToleranceNames(tolerances, names);
  const actualByName = new Map(actual.map((field) => [field.name, field]));
  const parts = expected.flatMap((field) => splitComponents(laidOutLike(actualByName.get(field.name), field)));
  const wanted = new Map(parts.map((part) => [part.name, part]));
  const known = new Set(names);
  const stray = parts.find(({ name }) => !known.has(name));
  if (stray) throw new InputError(`In the expected values: ${unknownName('output', stray.name, names)}`);

  return actual
    .filter((field) => componentNames(field).some((name) => wanted.has(name)))
    .flatMap((field) =>
      splitComponents(field).flatMap((part, component) => {
        const reference = wanted.get(part.name);
        if (!reference) return [];
        checkSameCells(part, reference);
        const comparator = new Comparator(part.name, part.type, reference.type, toleranceFor(tolerances, part.name));
        comparator.add(part.bytes, reference.bytes, (cell) => ({
          index: elementIndexOf(field, component, cell),
          label: elementLabel(part, cell),
        }));
        return [comparator.result()];
      }),
    );
}

export function laidOutLike(actual: Field | undefined, expected: Field): Field {
  if (!actual?.components || expected.components) return expected;
  checkSameCells({ ...actual, shape: undefined }, expected);
  return { ...actual, type: expected.type, bytes: expected.bytes };
}

/** A flat array may stand for any shape of its length. */
function checkSameCells(actual: Field, expected: Field): void {
  const [count, expectedCount] = [actual, expected].map(elementCount);
  if (count !== expectedCount) {
    throw new InputError(`"${actual.name}" holds ${count} values, but ${expectedCount} are expected.`);
  }
  const [shape, expectedShape] = [actual, expected].map((field) => field.shape?.filter((extent) => extent > 1) ?? []);
  if (shape.length > 1 && shape.length === expectedShape.length && shape.join() !== expectedShape.join()) {
    throw new InputError(
      `"${actual.name}" has the shape ${shape.join(' × ')}, but ${expectedShape.join(' × ')} is expected.`,
    );
  }
}
