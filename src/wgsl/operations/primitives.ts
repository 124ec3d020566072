// What each scalar primitive does to numbers. An i32 is a signed number, a u32 an unsigned one, and a bool 0 or 1.
import { f16round, getFloat16, setFloat16 } from '@petamoriken/float16';
import { internalError } from '../../base/errors.js';
import { isFloat, type ScalarType } from '../types.js';
import type { Arithmetic, Bitwise, Comparison, FloatFunction, Primitive } from './algebra.js';

export type NumberFunction = (a: number, b: number, c: number) => number;

const scratch = new DataView(new ArrayBuffer(8));

export const COMPARISONS: Record<Comparison, <N extends number | bigint>(a: N, b: N) => number> = {
  eq: (a, b) => +(a === b),
  ne: (a, b) => +(a !== b),
  lt: (a, b) => +(a < b),
  le: (a, b) => +(a <= b),
  gt: (a, b) => +(a > b),
  ge: (a, b) => +(a >= b),
};

function roundToEven(x: number): number {
  const nearest = Math.round(x);
  return nearest - x === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

function exponentOf(x: number): number {
  if (x === 0 || !Number.isFinite(x)) return 0;
  scratch.setFloat64(0, x);
  const biased = (scratch.getUint16(0) >> 4) & 0x7ff;
  return biased === 0 ? exponentOf(x * 2 ** 64) - 64 : biased - 1022;
}

function scaleByPowerOfTwo(x: number, exponent: number): number {
  // In two steps, because 2^exponent alone may be out of range when the product is not.
  const limited = Math.max(-2046, Math.min(2046, exponent));
  const half = limited >> 1;
  return x * 2 ** half * 2 ** (limited - half);
}

/** In double precision: the caller rounds. */
export const UNROUNDED: Record<Arithmetic | FloatFunction, NumberFunction> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  rem: (a, b) => a % b,
  neg: (a) => -a,
  abs: Math.abs,
  // Given one NaN, these return the other operand.
  min: (a, b) => (b < a || Number.isNaN(a) ? b : a),
  max: (a, b) => (b > a || Number.isNaN(a) ? b : a),
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  round: roundToEven,
  fma: (a, b, c) => a * b + c,
  ldexp: scaleByPowerOfTwo,
  exponent: exponentOf,
  sqrt: Math.sqrt,
  inverseSqrt: (a) => 1 / Math.sqrt(a),
  exp: Math.exp,
  exp2: (a) => 2 ** a,
  log: Math.log,
  log2: Math.log2,
  pow: (a, b) => a ** b,
  sin: Math.sin,
  cos: Math.cos,
  tan: Math.tan,
  asin: Math.asin,
  acos: Math.acos,
  atan: Math.atan,
  atan2: Math.atan2,
  sinh: Math.sinh,
  cosh: Math.cosh,
  tanh: Math.tanh,
  asinh: Math.asinh,
  acosh: Math.acosh,
  atanh: Math.atanh,
};

function countOneBits(x: number): number {
  const pairs = x - ((x >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

function reverseBits(x: number): number {
  const pairs = ((x >>> 1) & 0x55555555) | ((x & 0x55555555) << 1);
  const nibbles = ((pairs >>> 2) & 0x33333333) | ((pairs & 0x33333333) << 2);
  const bytes = ((nibbles >>> 4) & 0x0f0f0f0f) | ((nibbles & 0x0f0f0f0f) << 4);
  return (bytes << 24) | ((bytes & 0xff00) << 8) | ((bytes >>> 8) & 0xff00) | (bytes >>> 24);
}

const SIGNED: Record<Arithmetic | Bitwise, NumberFunction> = {
  add: (a, b) => (a + b) | 0,
  sub: (a, b) => (a - b) | 0,
  mul: Math.imul,
  div: (a, b) => (b === 0 ? a : (a / b) | 0),
  rem: (a, b) => (b === 0 ? 0 : (a % b) | 0),
  neg: (a) => -a | 0,
  abs: (a) => Math.abs(a) | 0,
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  not: (a) => ~a,
  shl: (a, b) => a << b,
  shr: (a, b) => a >> b,
  countOneBits,
  countLeadingZeros: Math.clz32,
  reverseBits,
};

// Each is a function of its own, not a wrapper, so that V8 can inline it into generated code.
const UNSIGNED: Record<Arithmetic | Bitwise, NumberFunction> = {
  ...SIGNED,
  add: (a, b) => (a + b) >>> 0,
  sub: (a, b) => (a - b) >>> 0,
  mul: (a, b) => Math.imul(a, b) >>> 0,
  div: (a, b) => (b === 0 ? a : (a / b) >>> 0),
  rem: (a, b) => (b === 0 ? 0 : a % b),
  neg: (a) => -a >>> 0,
  abs: (a) => a,
  and: (a, b) => (a & b) >>> 0,
  or: (a, b) => (a | b) >>> 0,
  xor: (a, b) => (a ^ b) >>> 0,
  not: (a) => ~a >>> 0,
  shl: (a, b) => (a << b) >>> 0,
  shr: (a, b) => a >>> b,
  reverseBits: (a) => reverseBits(a) >>> 0,
};

const BOOLEAN = { and: SIGNED.and, or: SIGNED.or, xor: SIGNED.xor, not: (a: number): number => a ^ 1 };

/** Rounds a double to the nearest value of a float type. */
export function rounderFor(type: ScalarType): (value: number) => number {
  if (type.abstract) return (value) => value;
  return type.scalar === 'f16' ? f16round : Math.fround;
}

/** The primitive on a concrete type or on abstract floats. Float results are rounded to nearest. */
export function primitiveFunction(primitive: Primitive, type: ScalarType): NumberFunction {
  if (primitive in COMPARISONS) return COMPARISONS[primitive as Comparison];
  const table = { bool: BOOLEAN, i32: SIGNED, u32: UNSIGNED, f32: UNROUNDED, f16: UNROUNDED }[type.scalar];
  const compute = (table as Partial<Record<Primitive, NumberFunction>>)[primitive];
  if (!compute) throw internalError(`no primitive ${primitive} on ${type.scalar}`);
  if (!isFloat(type)) return compute;
  const round = rounderFor(type);
  return (a, b, c) => round(compute(a, b, c));
}

/** The value conversion. A float saturates at the last integer that both types can hold, and NaN gives 0. */
export function conversionFunction(from: ScalarType, to: ScalarType): (value: number) => number {
  if (to.scalar === 'bool') return (value) => +(value !== 0);
  if (isFloat(to)) return rounderFor(to);
  const signed = to.scalar === 'i32';
  if (!isFloat(from)) return signed ? (value) => value | 0 : (value) => value >>> 0;
  const limit = signed ? 2 ** 31 : 2 ** 32;
  const high = from.scalar === 'f16' ? 65504 : limit - (from.abstract ? 1 : limit / 2 ** 24);
  if (!signed) return (value) => Math.max(0, Math.min(high, value)) >>> 0;
  const low = from.scalar === 'f16' ? -high : -limit;
  return (value) => Math.max(low, Math.min(high, value)) | 0;
}

export function f32ToBits(value: number): number {
  scratch.setFloat32(0, value, true);
  return scratch.getUint32(0, true);
}

export function f32FromBits(bits: number): number {
  scratch.setUint32(0, bits, true);
  return scratch.getFloat32(0, true);
}

export function f16ToBits(value: number): number {
  setFloat16(scratch, 0, value, true);
  return scratch.getUint16(0, true);
}

export function f16FromBits(bits: number): number {
  scratch.setUint16(0, bits, true);
  return getFloat16(scratch, 0, true);
}
