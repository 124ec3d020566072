// Compares one field with its reference in a single pass and fixed memory, fed a stretch at a time.
import { bytesOf, elementAt, numbersOf, viewOf } from '../numeric/elements.js';
import { ELEMENT_BYTES, type ElementType, isFloat } from '../numeric/field.js';
import { FLOAT_FORMATS, formatValue, ulpDistance } from '../numeric/floats.js';
import { Norms } from '../numeric/norms.js';
import {
  type ElementDifference,
  epsilonOf,
  type FieldComparison,
  GROSS_RELATIVE_ERROR,
  patternOf,
} from './comparison.js';
import { isBitwise, type Norm, type Tolerance } from './tolerances.js';

/** Names the element at an offset within the stretch being fed. */
export type Locate = (offset: number) => Pick<ElementDifference, 'index' | 'label' | 'cell'>;

/** Small enough for a block's arrays to stay in the processor's cache between passes. */
const BLOCK_ELEMENTS = 2048;

const gaps = new Float64Array(BLOCK_ELEMENTS);
const [actualScratch, expectedScratch] = [0, 1].map(() => ({
  values: new Float64Array(BLOCK_ELEMENTS),
  rounded: new Float64Array(BLOCK_ELEMENTS),
}));

/** One side of a block. */
interface Side {
  type: ElementType;
  bytes: Uint8Array;
  values: Float64Array;
  /** The bits of the values as doubles, after rounding to the narrower type: the low word, then the high. */
  words: Int32Array;
}

/** The first and the worst of a set of elements. Offsets count within the current block; -1 is none. */
class Extremes {
  count = 0;
  firstOffset = -1;
  worstOffset = -1;
  worstGap = -1;
  first: ElementDifference | null = null;
  worst: ElementDifference | null = null;

  add(offset: number, gap: number): void {
    if (this.count++ === 0) this.firstOffset = offset;
    if (gap > this.worstGap) {
      this.worstGap = gap;
      this.worstOffset = offset;
    }
  }

  endBlock(describe: (offset: number) => ElementDifference): void {
    if (this.firstOffset >= 0) this.first = describe(this.firstOffset);
    if (this.worstOffset >= 0) this.worst = describe(this.worstOffset);
    this.firstOffset = this.worstOffset = -1;
  }
}

export class Comparator {
  private readonly type: ElementType;
  private readonly reference = new Norms();
  private readonly difference = new Norms();
  private readonly differing = new Extremes();
  private readonly mismatches = new Extremes();
  private readonly nans = { actual: 0, expected: 0 };
  private count = 0;
  private gross = 0;
  private maxUlps = 0;
  private largestActual = 0;
  private nonFinite = false;
  /** The sum of the hashes of one side minus that of the other: zero if they hold the same values in any order. */
  private hashBalance = 0;

  constructor(
    private readonly name: string,
    private readonly actualType: ElementType,
    private readonly expectedType: ElementType,
    private readonly tolerance: Tolerance = {},
  ) {
    const types = [actualType, expectedType].sort((a, b) => ELEMENT_BYTES[a] - ELEMENT_BYTES[b]);
    this.type = types.find((type) => !isFloat(type)) ?? types[0];
  }

  /** Both stretches hold the same number of aligned, little-endian elements. */
  add(actualBytes: Uint8Array, expectedBytes: Uint8Array, locate: Locate): void {
    const count = actualBytes.length / ELEMENT_BYTES[this.actualType];
    for (let start = 0; start < count; start += BLOCK_ELEMENTS) {
      const actual = this.side(this.actualType, actualBytes, start, actualScratch);
      const expected = this.side(this.expectedType, expectedBytes, start, expectedScratch);
      const { finite, largest } = this.reference.add(expected.values);
      if (finite && actual.type === expected.type && Buffer.compare(actual.bytes, expected.bytes) === 0) {
        this.largestActual = Math.max(this.largestActual, largest);
        continue;
      }
      this.addBlock(actual, expected);
      const describe = (offset: number): ElementDifference => ({
        ...locate(start + offset),
        actual: formatValue(elementAt(actual, offset), actual.type),
        expected: formatValue(elementAt(expected, offset), expected.type),
      });
      this.differing.endBlock(describe);
      this.mismatches.endBlock(describe);
    }
    this.count += count;
  }

  /** `cellVolume` turns the absolute L1 and L2 norms into integrals. */
  result(cellVolume = 1): FieldComparison {
    const { difference, reference, tolerance } = this;
    const { norm } = tolerance;
    const weights = { l1: cellVolume, l2: Math.sqrt(cellVolume), linf: 1 };
    const absolute = byNorm((each) => difference[each] * weights[each]);
    const relative = byNorm((each) => (difference[each] === 0 ? 0 : difference[each] / storable(reference[each])));
    const normPassed =
      !norm || absolute[norm] <= (tolerance.absolute ?? 0) || relative[norm] <= (tolerance.relative ?? 0);
    const failures = normPassed ? this.mismatches : this.differing;
    const { first, worst } = failures.count > 0 ? failures : this.differing;
    const figures = {
      name: this.name,
      count: this.count,
      type: this.type,
      tolerance,
      passed: failures.count === 0,
      absolute,
      relative,
      maxUlps: storable(this.maxUlps),
      largest: { actual: this.largestActual, expected: reference.linf },
      differing: this.differing.count,
      mismatches: failures.count,
      gross: this.gross,
      nans: { ...this.nans },
      first,
      worst,
    };
    const sameValues = this.hashBalance === 0 && this.maxUlps > 0 && figures.differing > 1;
    return { ...figures, pattern: patternOf(figures, { nonFinite: this.nonFinite, sameValues }) };
  }

  private side(type: ElementType, all: Uint8Array, start: number, scratch: typeof actualScratch): Side {
    const size = ELEMENT_BYTES[type];
    const bytes = all.subarray(start * size, (start + BLOCK_ELEMENTS) * size);
    const values = numbersOf({ type, bytes }, scratch.values);
    let rounded = values;
    if (type !== this.type && isFloat(this.type)) {
      const { round } = FLOAT_FORMATS[this.type];
      rounded = scratch.rounded;
      for (let offset = 0; offset < values.length; offset++) rounded[offset] = round(values[offset]);
    }
    return { type, bytes, values, words: viewOf('i32', bytesOf(rounded)) };
  }

  private addBlock(actual: Side, expected: Side): void {
    const { type, tolerance, differing, mismatches } = this;
    const { values: actualValues, words: actualWords } = actual;
    const { values: expectedValues, words: expectedWords } = expected;
    const count = actualValues.length;
    const floats = isFloat(type);
    const wideIntegers = !floats && ELEMENT_BYTES[type] === 8;
    const bitwise = isBitwise(tolerance);
    const absolute = tolerance.norm ? Infinity : (tolerance.absolute ?? 0);
    const relative = tolerance.relative ?? 0;
    const ulpLimit = tolerance.ulps ?? -1;
    const epsilon = epsilonOf(type);
    const ulpsPerDouble = Number.EPSILON / epsilon;
    const smallestNormal = floats ? FLOAT_FORMATS[type].smallestNormal : 0;
    const grossRelative = floats ? GROSS_RELATIVE_ERROR : 0;
    const noiseFloor = Math.sqrt(epsilon) * this.reference.linf;
    let { maxUlps, largestActual, hashBalance } = this;
    let gross = 0;

    for (let offset = 0; offset < count; offset++) {
      const value = actualValues[offset];
      const wanted = expectedValues[offset];
      const gap = wideIntegers ? exactGap(actual, expected, offset) : Math.abs(value - wanted);
      const actualLow = actualWords[2 * offset];
      const actualHigh = actualWords[2 * offset + 1];
      const expectedLow = expectedWords[2 * offset];
      const expectedHigh = expectedWords[2 * offset + 1];
      const sameBits = actualLow === expectedLow && actualHigh === expectedHigh;
      const magnitude = Math.abs(value);
      if (magnitude > largestActual && magnitude < Infinity) largestActual = magnitude;
      if (!(gap < Infinity)) {
        gaps[offset] = this.addNonFinite(offset, value, wanted, sameBits);
        continue;
      }
      gaps[offset] = gap;
      if (gap === 0 && (sameBits || !floats)) continue;

      // Between normal floats of one sign, the distance is the difference of their bits.
      const scale = Math.abs(wanted);
      let ulps = gap;
      if (floats) {
        ulps =
          (actualHigh ^ expectedHigh) >= 0 && magnitude >= smallestNormal && scale >= smallestNormal
            ? Math.abs((actualHigh - expectedHigh) * 2 ** 32 + ((actualLow >>> 0) - (expectedLow >>> 0))) *
              ulpsPerDouble
            : ulpDistance(value, wanted, type);
      }
      if (ulps > maxUlps) maxUlps = ulps;
      if (gap > grossRelative * scale + noiseFloor) gross++;
      hashBalance = (hashBalance + hash(actualLow, actualHigh) - hash(expectedLow, expectedHigh)) | 0;
      differing.add(offset, gap);
      if (bitwise ? !(sameBits && floats) : gap > absolute + relative * scale && ulps > ulpLimit)
        mismatches.add(offset, gap);
    }

    this.difference.add(gaps.subarray(0, count));
    this.gross += gross;
    this.maxUlps = Math.max(this.maxUlps, maxUlps);
    this.largestActual = largestActual;
    this.hashBalance = hashBalance;
  }

  /** Judges a pair whose difference is not a finite number, and returns what it adds to the norms. */
  private addNonFinite(offset: number, value: number, wanted: number, sameBits: boolean): number {
    if (value === wanted) return 0;
    const [actualNaN, expectedNaN] = [Number.isNaN(value), Number.isNaN(wanted)];
    if (actualNaN) this.nans.actual++;
    if (expectedNaN) this.nans.expected++;
    const payloadMatters = isBitwise(this.tolerance) && this.actualType === this.expectedType;
    if (actualNaN && expectedNaN && this.tolerance.allowNaN && (sameBits || !payloadMatters)) return 0;
    this.nonFinite = true;
    this.differing.add(offset, Infinity);
    this.mismatches.add(offset, Infinity);
    if (actualNaN || expectedNaN) return 0;
    this.maxUlps = Infinity;
    return Number.MAX_VALUE;
  }
}

/** Doubles cannot tell neighbouring 64-bit integers apart. */
function exactGap(actual: Side, expected: Side, offset: number): number {
  const [value, wanted] = [actual.values[offset], expected.values[offset]];
  const bothLarge = [value, wanted].every((each) => Number.isInteger(each) && Math.abs(each) >= 2 ** 52);
  return Math.abs(
    bothLarge ? Number(BigInt(elementAt(actual, offset)) - BigInt(elementAt(expected, offset))) : value - wanted,
  );
}

function hash(low: number, high: number): number {
  const mixed = Math.imul(low ^ (low >>> 15) ^ Math.imul(high ^ (high >>> 15), 0x9e3779b1), 0x85ebca6b);
  return mixed ^ (mixed >>> 15);
}

function storable(figure: number): number {
  return Math.min(figure, Number.MAX_VALUE);
}

function byNorm(figure: (norm: Norm) => number): Record<Norm, number> {
  return { l1: storable(figure('l1')), l2: storable(figure('l2')), linf: storable(figure('linf')) };
}
