// f16 for generated code. These are small enough for V8 to inline, which a general library's are not.
import { f16FromBits } from '../../wgsl/operations/primitives.js';

const OVERFLOW = 65520;
const SMALLEST_NORMAL = 2 ** -14;
const float = new Float32Array(new ArrayBuffer(4));
const word = new Int32Array(float.buffer);

let values: Float32Array | undefined;

/** The value of each bit pattern. */
export function halfValues(): Float32Array {
  values ??= Float32Array.from({ length: 2 ** 16 }, (_, bits) => f16FromBits(bits));
  return values;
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
  if (magnitude < SMALLEST_NORMAL) return sign | (magnitude * 2 ** 24);
  return sign | Math.min(0x7c00, ((word[0] & 0x7fffffff) >> 13) - ((127 - 15) << 10));
}
