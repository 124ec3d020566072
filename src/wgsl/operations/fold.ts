// The scalar algebra on known values, for constant expressions. Abstract integers are bigints.
// A result that WGSL calls an error in a constant expression, such as 1 / 0, is what it would be at run time.
import { ABSTRACT_INT, F16, isFloat } from '../types.js';
import type { Comparison, Primitive, ScalarOps } from './algebra.js';
import {
  COMPARISONS,
  conversionFunction,
  f16FromBits,
  f16ToBits,
  f32FromBits,
  f32ToBits,
  primitiveFunction,
} from './primitives.js';

export type Folded = number | bigint;

const ABSTRACT_INTEGER: Partial<Record<Primitive, (a: bigint, b: bigint) => bigint>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => (b === 0n ? a : a / b),
  rem: (a, b) => (b === 0n ? 0n : a % b),
  neg: (a) => -a,
  abs: (a) => (a < 0n ? -a : a),
  min: (a, b) => (COMPARISONS.lt(b, a) ? b : a),
  max: (a, b) => (COMPARISONS.gt(b, a) ? b : a),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  not: (a) => ~a,
  shl: (a, b) => (b < 64n ? a << b : 0n),
  shr: (a, b) => a >> b,
};

export const FOLD: ScalarOps<Folded> = {
  literal: (type, value) => (type === ABSTRACT_INT ? BigInt(value) : value),
  apply(primitive, type, a, b = 0, c = 0) {
    if (type !== ABSTRACT_INT) return primitiveFunction(primitive, type)(Number(a), Number(b), Number(c));
    const compute = ABSTRACT_INTEGER[primitive];
    return compute ? BigInt.asIntN(64, compute(BigInt(a), BigInt(b))) : COMPARISONS[primitive as Comparison](a, b);
  },
  select: (_, whenFalse, whenTrue, condition) => (condition ? whenTrue : whenFalse),
  convert(from, to, value) {
    const wraps = typeof value === 'bigint' && !isFloat(to) && to.scalar !== 'bool';
    return conversionFunction(from, to)(Number(wraps ? BigInt.asIntN(32, value) : value));
  },
  toBits: (type, value) => (type === F16 ? f16ToBits : f32ToBits)(Number(value)),
  fromBits: (type, bits) => (type === F16 ? f16FromBits : f32FromBits)(Number(bits)),
};
