// Exact arithmetic on BigInt, written apart from the product's, and seeded data that is hard to sum.
import { randomStream } from '../../src/base/random.js';

export const F32_MAX = 3.4028234663852886e38;
export const LEAST = 2 ** -149;

/** In units of 2^-149. Scaling an f32 by a power of two is exact in f64. */
const unitsOf = (value) => BigInt(value * 2 ** 149);

const total = (units) => units.reduce((sum, each) => sum + each, 0n);

/** The float of `precision` bits nearest to the number that `compare(candidate, exponent)` orders against. */
function nearest(compare, topExponent, format) {
  const [precision, leastExponent, overflow] = format === 'f32' ? [24, -149, 2 ** 128] : [53, -1074, Infinity];
  let exponent = topExponent;
  while (compare(1n, exponent) > 0) exponent--;
  exponent = Math.max(exponent - precision + 1, leastExponent);
  let below = 0n;
  for (let bit = 1n << BigInt(precision); bit > 0n; bit >>= 1n) if (compare(below | bit, exponent) <= 0) below |= bit;
  const side = compare(2n * below + 1n, exponent - 1);
  const value = Number(side < 0 || (side === 0 && below % 2n === 1n) ? below + 1n : below) * 2 ** exponent;
  return value >= overflow ? Infinity : value;
}

function order(a, aExponent, b, bExponent) {
  const shift = BigInt(aExponent - bExponent);
  const [left, right] = shift > 0n ? [a << shift, b] : [a, b << -shift];
  return left < right ? -1 : left > right ? 1 : 0;
}

function rounded(units, unitExponent, format) {
  if (units === 0n) return 0;
  if (units < 0n) return -rounded(-units, unitExponent, format);
  return nearest((value, at) => order(value, at, units, unitExponent), units.toString(2).length + unitExponent, format);
}

function roundedRoot(units, unitExponent, format) {
  if (units === 0n) return 0;
  return nearest((value, at) => order(value * value, 2 * at, units, unitExponent), 170, format);
}

/** The correctly rounded results of an operation on finite values. */
export function expected(operation, values, others, format) {
  const units = Array.from(values, unitsOf);
  const fold = (pick, start) => values.reduce((a, b) => pick(a, b), start);
  const sum = () => rounded(total(units), -149, format);
  return {
    sum: () => [sum()],
    sumMax: () => [sum(), fold(Math.max, -Infinity)],
    min: () => [fold(Math.min, Infinity)],
    max: () => [fold(Math.max, -Infinity)],
    maxAbs: () => [fold((a, b) => Math.max(a, Math.abs(b)), 0)],
    norm1: () => [rounded(total(units.map((each) => (each < 0n ? -each : each))), -149, format)],
    norm2: () => [roundedRoot(total(units.map((each) => each * each)), -298, format)],
    dot: () => [rounded(total(units.map((each, index) => each * unitsOf(others[index]))), -298, format)],
  }[operation]();
}

export function shuffled(values, random) {
  const copy = values.slice();
  for (let index = copy.length - 1; index > 0; index--) {
    const other = Math.floor(random() * (index + 1));
    [copy[index], copy[other]] = [copy[other], copy[index]];
  }
  return copy;
}

function withExponents(random, low, high) {
  const exponent = low + Math.floor(random() * (high - low + 1));
  const bits = (random() < 0.5 ? 2 ** 31 : 0) + exponent * 2 ** 23 + Math.floor(random() * 2 ** 23);
  return new Float32Array(Uint32Array.of(bits).buffer)[0];
}

const repeat = (count, draw) => Float32Array.from({ length: count }, draw);

/** `survivors`, hidden among pairs that cancel. */
function amongPairs(survivors, count, random) {
  const half = repeat(Math.max(0, (count - survivors.length) >> 1), () => withExponents(random, 0, 254));
  const all = [...survivors, ...half, ...half.map((value) => -value), 0].slice(0, count);
  return shuffled(Float32Array.from(all), random);
}

const KINDS = {
  uniform: (count, random) => repeat(count, () => 2 * random() - 1),
  'every exponent': (count, random) => repeat(count, () => withExponents(random, 0, 254)),
  'one band of exponents'(count, random) {
    const low = Math.floor(random() * 245);
    return repeat(count, () => withExponents(random, low, low + 9));
  },
  subnormal: (count, random) => repeat(count, () => withExponents(random, 0, 0)),
  'products near underflow': (count, random) => repeat(count, () => withExponents(random, 40, 56)),
  cancellation: (count, random) => amongPairs([withExponents(random, 0, 254), LEAST], count, random),
  ties(count, random) {
    // Half a unit in the last place of an f32 or an f64, and perhaps the least nudge either way.
    const value = withExponents(random, 60, 254);
    const half = 2 ** (Math.floor(Math.log2(Math.abs(value))) - (random() < 0.7 ? 24 : 53));
    return amongPairs([value, half, LEAST * (Math.floor(3 * random()) - 1)], count, random);
  },
  'all maximum': (count, random) => new Float32Array(count).fill(random() < 0.5 ? F32_MAX : -F32_MAX),
};

export const DATA_KINDS = Object.keys(KINDS);

export const hardData = (kind, count, seed) => KINDS[kind](count, randomStream(seed, kind));
