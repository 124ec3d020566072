// Properties that a scenario's values must keep at every step, and the checker that watches them.
import * as z from 'zod';
import { InputError, unreachable } from '../base/errors.js';
import { unknownName } from '../base/suggest.js';
import { elementAt, fieldOf, numbersOf, splitComponents } from '../numeric/elements.js';
import { componentNames, elementCount, elementLabel, type Field, isFloat, isPartOf } from '../numeric/field.js';
import { FLOAT_FORMATS, formatValue } from '../numeric/floats.js';
import { compareFields } from './fields.js';

/** A `field` is an output, a checkpointed value, or one component of either: `state.density`. */
export type Invariant = RangeInvariant | ConservedInvariant | UnchangedInvariant | CustomInvariant;

/** Every element lies within the bounds, which are inclusive. */
export interface RangeInvariant {
  kind: 'range';
  field: string;
  min?: number;
  max?: number;
}

/** The sum of all elements of the fields stays within `absolute + relative * |value|` of its value. */
export interface ConservedInvariant {
  kind: 'conserved';
  field: string | string[];
  /** By default, the sum in the first step that has the fields. */
  value?: number;
  /** Sums over the fields and their components in each cell alone, as for mass fractions. */
  perCell?: boolean;
  absolute?: number;
  relative?: number;
}

/** The bits stay those of `values`, or by default those in the first step that has the field. */
export interface UnchangedInvariant {
  kind: 'unchanged';
  field: string;
  values?: ArrayLike<number>;
}

export interface CustomInvariant {
  kind: 'custom';
  name: string;
  fields: string[];
  /** Returns true if all is well. Otherwise false, a message, or the index of the element at fault in the first field. */
  check(values: Record<string, Float64Array>, step: number): boolean | string | number;
}

interface Breach {
  /** The label of the first element at fault, if the fault lies in one. */
  element?: string;
  /** What was found there, or the sum, in full. */
  actual?: string;
  /** What it should have been, or the bound that it passed. */
  expected?: string;
  /** The message of a custom check. */
  message?: string;
}

export interface Violation extends Breach {
  invariant: Invariant['kind'];
  /** The field or fields, or the name of a custom invariant. */
  name: string;
  /** The first step that breaks it, counting from 1. */
  step: number;
}

const field = z.string();
const bound = z.number().optional();
const slack = z.number().nonnegative().optional();

export const invariantsSchema: z.ZodType<Invariant[]> = z.array(
  z.discriminatedUnion('kind', [
    z
      .strictObject({ kind: z.literal('range'), field, min: bound, max: bound })
      .refine(({ min, max }) => (min ?? max) !== undefined, 'A range needs "min" or "max".'),
    z.strictObject({
      kind: z.literal('conserved'),
      field: z.union([field, z.array(field).min(1)]),
      value: bound,
      perCell: z.boolean().optional(),
      absolute: slack,
      relative: slack,
    }),
    z.strictObject({ kind: z.literal('unchanged'), field, values: z.custom<ArrayLike<number>>().optional() }),
    z.strictObject({
      kind: z.literal('custom'),
      name: z.string(),
      fields: z.array(field).min(1),
      check: z.custom<CustomInvariant['check']>((check) => typeof check === 'function', 'Expected a function.'),
    }),
  ]),
);

/** Judges one step's fields, given in the order in which the invariant names them. */
type Judge = (fields: Field[], step: number) => Breach | undefined;

interface Watch {
  invariant: Invariant;
  name: string;
  fieldNames: string[];
  judge: Judge;
  stepsSeen: number;
  violation?: Violation;
}

/** Checks one run. An invariant is judged at each step that has all of its fields. */
export class InvariantChecker {
  private readonly watches: Watch[];
  private readonly namesSeen = new Set<string>();

  constructor(invariants: readonly Invariant[]) {
    this.watches = invariants.map((invariant) => {
      const fieldNames = invariant.kind === 'custom' ? invariant.fields : [invariant.field].flat();
      const name = invariant.kind === 'custom' ? invariant.name : fieldNames.join(' + ');
      return { invariant, name, fieldNames, judge: judgeOf(invariant), stepsSeen: 0 };
    });
  }

  /** Whether `check` has a use for the output or checkpointed value of this name. */
  needs(name: string): boolean {
    return this.watches.some(({ fieldNames }) => fieldNames.some((wanted) => isPartOf(wanted, name)));
  }

  /** Call once for each step, in order. */
  check(step: number, fields: readonly Field[]): void {
    const byName = new Map<string, Field>();
    for (const whole of fields) {
      for (const name of [whole.name, ...componentNames(whole)]) this.namesSeen.add(name);
      if (this.needs(whole.name)) for (const part of [whole, ...splitComponents(whole)]) byName.set(part.name, part);
    }
    for (const watch of this.watches) {
      const inputs = watch.fieldNames.flatMap((name) => byName.get(name) ?? []);
      if (watch.violation || inputs.length < watch.fieldNames.length) continue;
      watch.stepsSeen++;
      const breach = watch.judge(inputs, step);
      if (breach) watch.violation = { invariant: watch.invariant.kind, name: watch.name, step, ...breach };
    }
  }

  /** The first violation of each invariant, earliest first. One that could never have failed is an error. */
  finish(otherNames: readonly string[] = []): Violation[] {
    for (const { invariant, name, fieldNames, stepsSeen, violation } of this.watches) {
      if (violation) continue;
      const missing = fieldNames.find((wanted) => !this.namesSeen.has(wanted));
      const lacksStart =
        (invariant.kind === 'conserved' && invariant.value === undefined) ||
        (invariant.kind === 'unchanged' && !invariant.values);
      const refuse = (cause: string): InputError =>
        new InputError(`The ${invariant.kind} invariant "${name}" was never checked. ${cause}`);
      if (missing !== undefined) throw refuse(unknownName('field', missing, [...this.namesSeen, ...otherNames]));
      if (stepsSeen === 0) throw refuse('No step has all of its fields.');
      if (stepsSeen === 1 && lacksStart) {
        throw refuse('Only one step has it: checkpoint it earlier too, or state what it should be.');
      }
    }
    return this.watches.flatMap(({ violation }) => violation ?? []).sort((a, b) => a.step - b.step);
  }
}

function judgeOf(invariant: Invariant): Judge {
  switch (invariant.kind) {
    case 'range':
      return rangeJudge(invariant);
    case 'conserved':
      return conservedJudge(invariant);
    case 'unchanged':
      return unchangedJudge(invariant);
    case 'custom':
      return customJudge(invariant);
    default:
      return unreachable(invariant);
  }
}

function elementBreach(values: Field, index: number): Breach {
  return { element: elementLabel(values, index), actual: formatValue(elementAt(values, index), values.type) };
}

function rangeJudge({ min = -Infinity, max = Infinity }: RangeInvariant): Judge {
  return ([values]) => {
    // A floor of 1e-10 in a kernel is the f32 nearest to it, which may lie just below.
    const round = isFloat(values.type) ? FLOAT_FORMATS[values.type].round : Number;
    const [low, high] = [round(min), round(max)];
    const numbers = numbersOf(values);
    const index = numbers.findIndex((value) => !(value >= low && value <= high));
    if (index < 0) return undefined;
    return {
      ...elementBreach(values, index),
      expected: numbers[index] > high || min === -Infinity ? `≤ ${max}` : `≥ ${min}`,
    };
  };
}

function conservedJudge({ value, perCell, absolute = 0, relative = 0 }: ConservedInvariant): Judge {
  let start: Float64Array | undefined;
  return (fields) => {
    const parts = perCell ? fields.flatMap(splitComponents) : fields;
    const name = fields.map((each) => each.name).join(' + ');
    const totals = perCell ? sumPerCell(name, parts) : Float64Array.of(accurateSum(parts));
    const sums = fieldOf(name, totals, perCell ? { shape: parts[0].shape } : {});
    start ??= value === undefined ? totals : totals.map(() => value);
    const [{ passed, first }] = compareFields(sums, fieldOf(name, start), { absolute, relative });
    if (passed || !first) return undefined;
    return { element: perCell ? first.label : undefined, actual: first.actual, expected: first.expected };
  };
}

function sumPerCell(name: string, parts: readonly Field[]): Float64Array {
  const totals = new Float64Array(elementCount(parts[0]));
  for (const numbers of parts.map((part) => numbersOf(part))) {
    if (numbers.length !== totals.length) {
      throw new InputError(`Cannot sum ${name} per cell: the fields differ in length.`);
    }
    for (let cell = 0; cell < totals.length; cell++) totals[cell] += numbers[cell];
  }
  return totals;
}

/** Compensated, so that the check's own round-off does not count against the values. */
function accurateSum(fields: readonly Field[]): number {
  let [sum, lost] = [0, 0];
  for (const numbers of fields.map((each) => numbersOf(each))) {
    for (const term of numbers) {
      const next = sum + term;
      lost += Math.abs(sum) >= Math.abs(term) ? sum - next + term : term - next + sum;
      sum = next;
    }
  }
  return sum + lost;
}

function unchangedJudge({ values }: UnchangedInvariant): Judge {
  let start: Field | undefined;
  return ([current]) => {
    start ??= values ? fieldOf(current.name, values) : { ...current, bytes: Uint8Array.from(current.bytes) };
    const [first] = compareFields(current, start, { allowNaN: true })
      .flatMap((comparison) => (comparison.passed ? [] : (comparison.first ?? [])))
      .sort((a, b) => a.index - b.index);
    return first && { element: first.label, actual: first.actual, expected: first.expected };
  };
}

function customJudge({ name, check }: CustomInvariant): Judge {
  return (fields, step) => {
    const outcome = check(Object.fromEntries(fields.map((each) => [each.name, numbersOf(each)])), step);
    // -1 is what `findIndex` returns when it finds no fault.
    if (outcome === true || outcome === -1) return undefined;
    if (outcome === false) return {};
    if (typeof outcome === 'string') return { message: outcome };
    if (Number.isInteger(outcome) && outcome >= 0 && outcome < elementCount(fields[0])) {
      return elementBreach(fields[0], outcome);
    }
    throw new InputError(
      `The invariant "${name}" returned ${outcome}. Return true, false, a message or an element's index.`,
    );
  };
}
