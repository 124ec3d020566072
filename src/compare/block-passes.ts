// The loops over one block of finite values. Each is small and free of unpredictable branches, which makes several
// passes over cached data much faster than one loop that does everything.
import { bytesOf, viewOf } from '../numeric/elements.js';
import type { FloatType } from '../numeric/field.js';
import { FLOAT_FORMATS, ulpDistance } from '../numeric/floats.js';
import type { BlockSums } from '../numeric/norms.js';

/** Small enough for a block's arrays to stay in the processor's cache between passes. */
export const BLOCK_ELEMENTS = 2048;

const SIGN_BIT = 1 << 31;

/** What the passes leave for each element. Comparators share them, as none keeps anything here between blocks. */
const gaps = new Float64Array(BLOCK_ELEMENTS);
const ulps = new Float64Array(BLOCK_ELEMENTS);
const flags = new Uint8Array(BLOCK_ELEMENTS);
/** Exported as a group, because V8 does not treat an exported name as a constant within these loops. */
export const perElement = { gaps, ulps, flags };

/** Fills `gaps`. The figures hold only if `finite`. */
export function measureGaps(actual: Float64Array, expected: Float64Array): BlockSums & { largestActual: number } {
  let sum = 0;
  let squares = 0;
  let largest = 0;
  let largestActual = 0;
  for (let offset = 0; offset < actual.length; offset++) {
    const value = actual[offset];
    const gap = Math.abs(value - expected[offset]);
    gaps[offset] = gap;
    sum += gap;
    squares += gap * gap;
    if (gap > largest) largest = gap;
    if (Math.abs(value) > largestActual) largestActual = Math.abs(value);
  }
  return { sum, squares, largest, largestActual, finite: sum < Infinity };
}

export interface BitFigures {
  /** Elements whose bits differ. */
  unequal: number;
  maxUlps: number;
}

/** Fills `ulps`, and flags the elements whose bits differ. Both sides are already rounded to `type`. */
export function measureBits(actual: Float64Array, expected: Float64Array, type: FloatType): BitFigures {
  const actualWords = viewOf('i32', bytesOf(actual));
  const expectedWords = viewOf('i32', bytesOf(expected));
  const { fractionBits, smallestNormal } = FLOAT_FORMATS[type];
  const ulpsPerDouble = 2 ** (fractionBits - 52);
  const smallestNormalHigh = (Math.round(Math.log2(smallestNormal)) + 1023) << 20;
  let unequal = 0;
  let maxUlps = 0;

  for (let offset = 0; offset < actual.length; offset++) {
    const actualLow = actualWords[2 * offset];
    const actualHigh = actualWords[2 * offset + 1];
    const expectedLow = expectedWords[2 * offset];
    const expectedHigh = expectedWords[2 * offset + 1];
    const bits = (actualLow ^ expectedLow) | (actualHigh ^ expectedHigh);
    const differs = +(bits !== 0);
    // Between normal floats of one sign, the distance is the difference of their bits as doubles.
    const irregular =
      (actualHigh ^ expectedHigh) |
      ((actualHigh & 0x7fffffff) - smallestNormalHigh) |
      ((expectedHigh & 0x7fffffff) - smallestNormalHigh);
    let distance =
      Math.abs((actualHigh - expectedHigh) * 4294967296 + ((actualLow ^ SIGN_BIT) - (expectedLow ^ SIGN_BIT))) *
      ulpsPerDouble;
    if ((irregular >>> 31) & differs) distance = +ulpDistance(actual[offset], expected[offset], type);
    if (distance > maxUlps) maxUlps = distance;
    ulps[offset] = distance;
    flags[offset] = differs;
    unequal = (unequal + differs) | 0;
  }
  return { unequal, maxUlps };
}

/** The same in any order. The hashes have 20 bits so that the sum never wraps, which would cancel 2^n equal values. */
export function sumOfHashes(values: Float64Array): number {
  const words = viewOf('i32', bytesOf(values));
  let sum = 0;
  for (let offset = 0; offset < words.length; offset += 2) {
    const high = words[offset + 1];
    const mixed = Math.imul(words[offset] ^ (high >> 11), 0x9e3779b1) ^ high;
    sum = (sum + (Math.imul(mixed, mixed >> 15) >> 12)) | 0;
  }
  return sum;
}

/** Flags and counts the elements whose gap exceeds `absolute + relative * |expected|` and that are over `maxUlps` apart. */
export function flagBeyond(expected: Float64Array, absolute: number, relative: number, maxUlps: number): number {
  let count = 0;
  for (let offset = 0; offset < expected.length; offset++) {
    const beyond = +(gaps[offset] > absolute + relative * Math.abs(expected[offset])) & +(ulps[offset] > maxUlps);
    flags[offset] = beyond;
    count = (count + beyond) | 0;
  }
  return count;
}

/** Also flags the elements that have any gap, and counts all that are flagged. */
export function flagGaps(length: number): number {
  let count = 0;
  for (let offset = 0; offset < length; offset++) {
    flags[offset] |= +(gaps[offset] > 0);
    count = (count + flags[offset]) | 0;
  }
  return count;
}
