// f16 for generated code. These are small enough for V8 to inline, which a general library's are not.

const OVERFLOW = 65520;
const SMALLEST_NORMAL = 2 ** -14;
const SMALLEST = 2 ** -24;
/** Turns the exponent field of an f16 into that of an f32. Twice, it turns the highest into the highest. */
const REBIAS = (127 - 15) << 10;
const float = new Float32Array(new ArrayBuffer(4));
const word = new Int32Array(float.buffer);

export function halfFromBits(bits: number): number {
  const magnitude = bits & 0x7fff;
  if (magnitude < 0x400) return magnitude * (bits > 0x7fff ? -SMALLEST : SMALLEST);
  word[0] = ((bits & 0x8000) << 16) | ((magnitude + (magnitude < 0x7c00 ? REBIAS : 2 * REBIAS)) << 13);
  return float[0];
}

export function roundToHalf(value: number): number {
  const magnitude = Math.abs(value);
  if (!(magnitude < OVERFLOW)) return value * Infinity;
  // A double whose last place is that of the f16: adding it rounds to nearest, ties to even.
  const shifter = (1 << (31 - Math.clz32((magnitude / SMALLEST_NORMAL) | 1))) * 2 ** 28;
  return (magnitude + shifter - shifter) * Math.sign(value);
}

/** Of a number that is an f16 already, and not NaN. */
export function halfBits(value: number): number {
  const magnitude = Math.abs(value);
  float[0] = value;
  const sign = (word[0] >> 16) & 0x8000;
  if (magnitude < SMALLEST_NORMAL) return sign | (magnitude / SMALLEST);
  return sign | Math.min(0x7c00, ((word[0] & 0x7fffffff) >> 13) - REBIAS);
}
