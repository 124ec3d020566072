// The float formats: rounding to one, distance in units in the last place (ULPs), and printing in full.
import { f16round } from '@petamoriken/float16';
import { type ElementType, type FloatType, isFloat } from './field.js';

interface FloatTraits {
  /** Stored bits of the significand. */
  fractionBits: number;
  smallestNormal: number;
  round(value: number): number;
}

export const FLOAT_FORMATS: Readonly<Record<FloatType, FloatTraits>> = {
  f16: { fractionBits: 10, smallestNormal: 2 ** -14, round: f16round },
  f32: { fractionBits: 23, smallestNormal: 2 ** -126, round: Math.fround },
  f64: { fractionBits: 52, smallestNormal: 2 ** -1022, round: (value) => value },
};

const pair = new Float64Array(2);
const words = new Uint32Array(pair.buffer);

/** The number of doubles from one magnitude up to another. */
function doublesBetween(low: number, high: number): number {
  pair[0] = low;
  pair[1] = high;
  return (words[3] - words[1]) * 2 ** 32 + (words[2] - words[0]);
}

function stepsBetween(low: number, high: number, { fractionBits, smallestNormal }: FloatTraits): number {
  const subnormalSpan = Math.min(high, smallestNormal) - Math.min(low, smallestNormal);
  const normalDoubles = doublesBetween(Math.max(low, smallestNormal), Math.max(high, smallestNormal));
  return (
    (subnormalSpan / smallestNormal + normalDoubles / 2 ** 52) * (fractionBits === 52 ? 2 ** 52 : 1 << fractionBits)
  );
}

/**
 * How many values of `type` lie from `a` to `b`, once both are rounded to it. The two zeros are 0 apart, and a NaN or
 * an infinity is infinitely far from anything else. For integers it is the plain difference.
 */
export function ulpDistance(a: number, b: number, type: ElementType): number {
  if (!isFloat(type)) return Math.abs(a - b);
  const format = FLOAT_FORMATS[type];
  const x = format.round(a);
  const y = format.round(b);
  if (x === y) return 0;
  const low = Math.min(Math.abs(x), Math.abs(y));
  const high = Math.max(Math.abs(x), Math.abs(y));
  if (!Number.isFinite(high)) return Infinity;
  return x < 0 === y < 0
    ? stepsBetween(low, high, format)
    : stepsBetween(0, low, format) + stepsBetween(0, high, format);
}

/** The shortest decimal that reads back as the same value of `type`, so different values never print alike. */
export function formatValue(value: number | bigint, type: ElementType): string {
  if (Object.is(value, -0)) return '-0';
  if (typeof value === 'bigint' || !isFloat(type) || !Number.isFinite(value)) return String(value);
  const { round } = FLOAT_FORMATS[type];
  let digits = 1;
  while (digits < 17 && round(Number(value.toPrecision(digits))) !== round(value)) digits++;
  const shortest = Number(value.toPrecision(digits));
  const magnitude = Math.abs(shortest);
  return magnitude >= 1e9 || (magnitude > 0 && magnitude < 1e-4) ? shortest.toExponential() : String(shortest);
}

/** Two values that differ by more than this share of their own size differ in more than their rounding. */
export const STRAY_RELATIVE = 2 ** -5;

/** Round-off leaves a few such values, where terms cancel. More are a fault, however small beside the largest value. */
export const STRAY_SHARE = 0.01;
