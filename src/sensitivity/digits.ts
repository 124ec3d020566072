// From an ensemble's differences to significant digits, the envelope of round-off, and tolerances.
import type { FieldComparison } from '../compare/comparison.js';
import type { Norm, Tolerance, Tolerances } from '../compare/tolerances.js';
import type { EnvelopeCheck } from '../diagnose/report.js';
import { type ElementType, isFloat } from '../numeric/field.js';
import { FLOAT_FORMATS } from '../numeric/floats.js';
import type { Member } from './ensemble.js';
import type { OutputSensitivity } from './types.js';

/** A few members do not find the extremes, so the envelope is this many times their widest difference. */
const MARGIN = 4;

/** An f64 output is a number on the host, which the device computed in f32 at best. */
const precisionOf = (type: ElementType): number => 2 ** -FLOAT_FORMATS[type === 'f16' ? type : 'f32'].fractionBits;

export function digitsAt(type: ElementType, relativeSpread: number): Pick<OutputSensitivity, 'digits' | 'digitsLost'> {
  const held = -Math.log10(precisionOf(type) / 2);
  const digits = Math.max(0, Math.min(held, -Math.log10(relativeSpread)));
  return { digits, digitsLost: held - digits };
}

function differencesOf(members: readonly Member[], name: string): (FieldComparison | undefined)[] {
  return members.map(({ outputs }) => outputs.find((field) => field.name === name));
}

const isUnstable = (field: FieldComparison | undefined): boolean => !field || field.pattern === 'non-finite';

/** The root mean square of the relative L2 differences. Past 1 no digit is left, so it stops there. */
export function spreadOf(members: readonly Member[], name: string): number {
  const each = differencesOf(members, name).map((field) =>
    isUnstable(field) ? 1 : Math.min(1, field?.relative.l2 ?? 1),
  );
  return Math.hypot(...each) / Math.sqrt(members.length);
}

export function sensitivityOf({ name, type, largest }: FieldComparison, members: readonly Member[]): OutputSensitivity {
  const differences = differencesOf(members, name);
  const compared = differences.filter((field) => field !== undefined);
  const widest = (norm: Norm): number => Math.max(0, ...compared.map(({ relative }) => relative[norm]));
  const [worst] = compared.toSorted((a, b) => b.absolute.linf - a.absolute.linf);
  const lastPlace = isFloat(type) ? precisionOf(type) * largest.expected : 0;
  return {
    name,
    type,
    ...digitsAt(type, spreadOf(members, name)),
    relative: { l1: widest('l1'), l2: widest('l2'), linf: widest('linf') },
    envelope: Math.min(Number.MAX_VALUE, MARGIN * Math.max(worst?.absolute.linf ?? 0, lastPlace)),
    largest: largest.expected,
    worst: worst?.worst?.label ?? null,
    unstable: differences.some(isUnstable),
  };
}

/** Null if no float field differs. Round-off never accounts for a NaN. */
export function checkEnvelope(
  differences: readonly FieldComparison[],
  outputs: readonly OutputSensitivity[],
  method: EnvelopeCheck['method'],
): EnvelopeCheck | null {
  const checks = differences.flatMap((field) => {
    const output = outputs.find(({ name }) => name === field.name);
    if (!output || !isFloat(output.type) || field.differing === 0) return [];
    const factor = isUnstable(field) ? Infinity : field.absolute.linf / (output.envelope || Number.MIN_VALUE);
    return [{ field: field.name, factor: Math.min(factor, Number.MAX_VALUE), method }];
  });
  return checks.sort((a, b) => b.factor - a.factor)[0] ?? null;
}

/** An unstable output is left out: no tolerance would mean anything. */
export function tolerancesOf(outputs: readonly OutputSensitivity[]): Tolerances {
  const roundedUp = (value: number): number => Number((1.05 * value).toPrecision(2));
  const toleranceOf = ({ type, envelope, largest }: OutputSensitivity): Tolerance => {
    if (envelope === 0) return {};
    if (!isFloat(type)) return { absolute: envelope };
    return largest > 0
      ? { norm: 'linf', relative: roundedUp(envelope / largest) }
      : { norm: 'linf', absolute: roundedUp(envelope) };
  };
  const stable = outputs.filter(({ unstable }) => !unstable);
  return { fields: Object.fromEntries(stable.map((output) => [output.name, toleranceOf(output)])) };
}
