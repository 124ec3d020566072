// Exact values as scaled integers: summing f32 values into one, and rounding one to a float.

export type FloatFormat = 'f32' | 'f64';

/** The exponent of the least f32, of which every other is a multiple. */
export const F32_UNIT_EXPONENT = -149;

/** More than rounding to f32 needs, and few enough for an f64 to hold. */
const GUARDED_BITS = 40;

function bitLength(value: bigint): number {
  return value.toString(2).length;
}

/** `units × 2^exponent`, rounded once, ties to even. It must lie in the normal range of f64, or be zero. */
export function roundScaled(units: bigint, exponent: number, format: FloatFormat): number {
  if (format === 'f64') return Number(units) * 2 ** exponent;
  if (units < 0n) return -roundScaled(-units, exponent, format);
  // Setting the lowest bit when any is cut off keeps the second rounding from seeing a false tie.
  const cut = Math.max(0, bitLength(units) - GUARDED_BITS);
  const kept = units >> BigInt(cut);
  const sticky = kept << BigInt(cut) === units ? 0n : 1n;
  return Math.fround(Number(kept | sticky) * 2 ** (exponent + cut));
}

/** The square root of `units × 2^exponent`, rounded once. The exponent is even. */
export function roundScaledRoot(units: bigint, exponent: number, format: FloatFormat): number {
  if (units === 0n) return 0;
  const extraBits = 64;
  const square = units << BigInt(2 * extraBits);
  // Newton's iteration falls to the integer root from any start above it.
  let root = 1n << BigInt(Math.ceil(bitLength(square) / 2));
  while (root * root > square) root = (root + square / root) >> 1n;
  return roundScaled(root * root === square ? root : root | 1n, exponent / 2 - extraBits, format);
}

/** So many significands of 24 bits add up exactly in an f64. */
const VALUES_PER_PASS = 2 ** 29;

/** The correctly rounded sum, as the `exact` reductions give it. */
export function exactSum(values: Float32Array, format: FloatFormat = 'f64'): number {
  const bits = new Uint32Array(values.buffer, values.byteOffset, values.length);
  let units = 0n;
  let notFinite = 0;
  for (let start = 0; start < values.length; start += VALUES_PER_PASS) {
    const sumsByExponent = new Float64Array(256);
    const end = Math.min(values.length, start + VALUES_PER_PASS);
    for (let index = start; index < end; index++) sumsByExponent[(bits[index] >>> 23) & 255] += values[index];
    notFinite += sumsByExponent[255];
    for (const sum of sumsByExponent.subarray(0, 255)) units += BigInt(sum * 2 ** -F32_UNIT_EXPONENT);
  }
  return notFinite === 0 ? roundScaled(units, F32_UNIT_EXPONENT, format) : notFinite;
}
