// Compares one field with its reference in a single pass and fixed memory, fed a stretch at a time.
import { elementAt, numbersOf } from '../numeric/elements.js';
import { ELEMENT_BYTES, type ElementType, isFloat } from '../numeric/field.js';
import { FLOAT_FORMATS, formatValue } from '../numeric/floats.js';
import { Norms } from '../numeric/norms.js';
import {
  BLOCK_ELEMENTS,
  flagBeyond,
  flagGaps,
  measureBits,
  measureGaps,
  perElement,
  sumOfHashes,
} from './block-passes.js';
import {
  type ElementDifference,
  type FieldComparison,
  GROSS_RELATIVE_ERROR,
  isLastBitNoise,
  patternOf,
  roundOffOf,
} from './comparison.js';
import { isBitwise, type Norm, type Tolerance } from './tolerances.js';

/** Names the element at an offset within the stretch being fed. */
export type Locate = (offset: number) => Pick<ElementDifference, 'index' | 'label' | 'cell'>;

const { gaps, ulps, flags } = perElement;
const [actualScratch, expectedScratch] = [0, 1].map(() => ({
  converted: new Float64Array(BLOCK_ELEMENTS),
  rounded: new Float64Array(BLOCK_ELEMENTS),
}));

/** One side of a block. */
interface Side {
  type: ElementType;
  bytes: Uint8Array;
  values: Float64Array;
}

/** Counts a set of elements, and keeps its first and its worst. */
class Tally {
  count = 0;
  first: ElementDifference | null = null;
  worst: ElementDifference | null = null;
  private worstGap = -1;
  /** Within the current block. */
  private firstOffset = Infinity;
  private worstOffset = -1;

  add(offset: number, gap: number): void {
    this.count++;
    this.rank(offset, gap);
  }

  /** Adds the `count` elements that `flags` marks, and looks at them only if one could be the worst so far. */
  addFlagged(count: number, blockLength: number, largestGap: number): void {
    this.count += count;
    if (count === 0 || (this.first && largestGap <= this.worstGap)) return;
    for (let offset = 0; offset < blockLength; offset++) if (flags[offset]) this.rank(offset, gaps[offset]);
  }

  endBlock(describe: (offset: number) => ElementDifference): void {
    if (this.firstOffset < Infinity) this.first ??= describe(this.firstOffset);
    if (this.worstOffset >= 0) this.worst = describe(this.worstOffset);
    this.worstOffset = -1;
  }

  private rank(offset: number, gap: number): void {
    if (offset < this.firstOffset) this.firstOffset = offset;
    if (gap <= this.worstGap) return;
    this.worstGap = gap;
    this.worstOffset = offset;
  }
}

export class Comparator {
  private readonly type: ElementType;
  private readonly reference = new Norms();
  private readonly difference = new Norms();
  private readonly differing = new Tally();
  private readonly mismatches = new Tally();
  private readonly nans = { actual: 0, expected: 0 };
  private count = 0;
  private gross = 0;
  private maxUlps = 0;
  private largestActual = 0;
  private nonFinite = false;
  /** Zero if both sides hold the same values in any order. */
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
      const actual = sideOf(this.actualType, actualBytes, start, actualScratch.converted);
      const expected = sideOf(this.expectedType, expectedBytes, start, expectedScratch.converted);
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
    const sameValues = this.hashBalance === 0 && figures.differing > 1;
    return { ...figures, pattern: patternOf(figures, { nonFinite: this.nonFinite, sameValues }) };
  }

  private addBlock(actual: Side, expected: Side): void {
    const { type, tolerance, differing, mismatches } = this;
    const { length } = actual.values;
    let measured = measureGaps(actual.values, expected.values);
    if (!measured.finite) {
      this.setAsideNonFinite(actual, expected);
      measured = measureGaps(actual.values, expected.values);
    }
    const wide = type === 'i64' || type === 'u64';
    if (wide) measureWideGaps(actual, expected);
    const largestGap = this.difference.add(gaps.subarray(0, length), wide ? undefined : measured).largest;

    const roundedActual = this.rounded(actual, actualScratch.rounded);
    const roundedExpected = this.rounded(expected, expectedScratch.rounded);
    let { unequal, maxUlps } = measureBits(roundedActual, roundedExpected, isFloat(type) ? type : 'f64');
    if (!isFloat(type)) {
      ulps.set(gaps);
      maxUlps = largestGap;
      unequal = flagBeyond(expected.values, 0, 0, -1);
    }
    if (isBitwise(tolerance)) mismatches.addFlagged(unequal, length, largestGap);
    // Values of two types can differ by less than rounding to the narrower one keeps.
    if (actual.type !== expected.type && isFloat(type)) unequal = flagGaps(length);
    differing.addFlagged(unequal, length, largestGap);

    const { absolute = 0, relative = 0, ulps: ulpLimit = -1 } = tolerance;
    if (!isBitwise(tolerance) && !tolerance.norm && largestGap > absolute && maxUlps > ulpLimit) {
      mismatches.addFlagged(flagBeyond(expected.values, absolute, relative, ulpLimit), length, largestGap);
    }
    const noiseFloor = roundOffOf(type) * this.reference.linf;
    if (largestGap > noiseFloor) {
      this.gross += flagBeyond(expected.values, noiseFloor, isFloat(type) ? GROSS_RELATIVE_ERROR : 0, -1);
    }
    this.maxUlps = Math.max(this.maxUlps, maxUlps);
    this.largestActual = Math.max(this.largestActual, measured.largestActual);
    if (!isLastBitNoise(type, maxUlps)) this.hashBalance += sumOfHashes(roundedActual) - sumOfHashes(roundedExpected);
  }

  private rounded({ type, values }: Side, scratch: Float64Array): Float64Array {
    if (type === this.type || !isFloat(this.type)) return values;
    const { round } = FLOAT_FORMATS[this.type];
    for (let offset = 0; offset < values.length; offset++) scratch[offset] = round(values[offset]);
    return scratch.subarray(0, values.length);
  }

  /** Judges the pairs whose difference is not a finite number, and leaves two zeros in the place of each. */
  private setAsideNonFinite(actual: Side, expected: Side): void {
    for (const side of [actual, expected]) side.values = side.values.slice();
    for (let offset = 0; offset < actual.values.length; offset++) {
      if (gaps[offset] < Infinity) continue;
      const [value, wanted] = [actual.values[offset], expected.values[offset]];
      const [actualNaN, expectedNaN] = [Number.isNaN(value), Number.isNaN(wanted)];
      actual.values[offset] = expected.values[offset] = 0;
      this.nans.actual += Number(actualNaN);
      this.nans.expected += Number(expectedNaN);
      if (value === wanted || (actualNaN && expectedNaN && this.tolerance.allowNaN)) continue;
      this.nonFinite = true;
      this.differing.add(offset, Infinity);
      this.mismatches.add(offset, Infinity);
      if (actualNaN || expectedNaN) continue;
      this.maxUlps = Infinity;
      this.difference.l1 = this.difference.l2 = this.difference.linf = Infinity;
    }
  }
}

function sideOf(type: ElementType, all: Uint8Array, start: number, scratch: Float64Array): Side {
  const size = ELEMENT_BYTES[type];
  const bytes = all.subarray(start * size, (start + BLOCK_ELEMENTS) * size);
  return { type, bytes, values: numbersOf({ type, bytes }, scratch) };
}

/** Doubles cannot tell large 64-bit integers apart. */
function measureWideGaps(actual: Side, expected: Side): void {
  for (let offset = 0; offset < actual.values.length; offset++) {
    if (Math.min(Math.abs(actual.values[offset]), Math.abs(expected.values[offset])) < 2 ** 52) continue;
    gaps[offset] = Math.abs(Number(BigInt(elementAt(actual, offset)) - BigInt(elementAt(expected, offset))));
  }
}

function storable(figure: number): number {
  return Math.min(figure, Number.MAX_VALUE);
}

function byNorm(figure: (norm: Norm) => number): Record<Norm, number> {
  return { l1: storable(figure('l1')), l2: storable(figure('l2')), linf: storable(figure('linf')) };
}
