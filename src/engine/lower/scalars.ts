// The scalar algebra as JavaScript text, written so that V8 keeps integers in 32 bits and floats unboxed.
// V8 throws optimised code away when it first reaches an operation, so a choice has none in a branch that is seldom taken.
import type { Span } from '../../base/source.js';
import type { Operand, Primitive, ScalarOps } from '../../wgsl/operations/algebra.js';
import { expandOperation } from '../../wgsl/operations/expand.js';
import {
  COMPARISONS,
  conversionFunction,
  f32ToBits,
  primitiveFunction,
  UNROUNDED,
} from '../../wgsl/operations/primitives.js';
import { BOOL, I32, isFloat, isInteger, type ScalarType, type Type, U32 } from '../../wgsl/types.js';
import type { Code } from '../hooks.js';
import type { RegisterKind } from '../steps.js';
import type { Builder } from './builder.js';
import { halfBits, halfFromBits, roundToHalf } from './halves.js';

/** A u32 is held as the signed number with its bits, and a bool as a boolean. */
export interface Scalar {
  /** A register or a literal. */
  code: Code;
  /** As constant folding has it: a u32 is unsigned, and a bool 0 or 1. */
  constant?: number;
  /** An integer is known to lie between 0 and this. */
  max?: number;
  /** A float is known to be zero, or else NaN. */
  isZero?: boolean;
  /** A float's bits, if it came from bits. Registers lose a NaN's payload, so copies move these instead. */
  bits?: Code;
  /** The bits that a float has if it is NaN. By default, those of the one NaN that arithmetic gives. */
  nanBits?: Code;
}

type Template = (a: Code, b: Code, c: Code) => Code;
type Templates = Partial<Record<Primitive, Template>>;

const COMPARISON_CODE: Templates = {
  eq: (a, b) => `${a}===${b}`,
  ne: (a, b) => `${a}!==${b}`,
  lt: (a, b) => `${a}<${b}`,
  le: (a, b) => `${a}<=${b}`,
  gt: (a, b) => `${a}>${b}`,
  ge: (a, b) => `${a}>=${b}`,
};

const BOOL_CODE: Templates = {
  and: (a, b) => `${a}&&${b}`,
  or: (a, b) => `${a}||${b}`,
  xor: (a, b) => `${a}!==${b}`,
  not: (a) => `!${a}`,
};

const INTEGER_CODE: Templates = {
  add: (a, b) => `${a}+${b}|0`,
  sub: (a, b) => `${a}-${b}|0`,
  mul: (a, b) => `imul(${a},${b})`,
  div: (a, b) => `(${b}===0?${a}:${a}/${b})|0`,
  rem: (a, b) => `${a}%${b}|0`,
  neg: (a) => `0-${a}|0`,
  abs: (a) => `abs(${a})|0`,
  min: (a, b) => `min(${a},${b})|0`,
  max: (a, b) => `max(${a},${b})|0`,
  and: (a, b) => `${a}&${b}`,
  or: (a, b) => `${a}|${b}`,
  xor: (a, b) => `${a}^${b}`,
  not: (a) => `~${a}`,
  shl: (a, b) => `${a}<<${b}`,
  shr: (a, b) => `${a}>>${b}`,
  countLeadingZeros: (a) => `Math.clz32(${a})`,
};

/** These read a u32's top bit as a magnitude. */
const NEEDS_UNSIGNED = new Set<Primitive>(['lt', 'le', 'gt', 'ge', 'div', 'rem', 'abs', 'min', 'max']);

/** Their results need no rounding. */
const EXACT_FLOAT_CODE: Templates = {
  neg: (a) => `-${a}`,
  abs: (a) => `abs(${a})`,
  min: (a, b) => `${a}!==${a}||${b}<${a}?${b}:${a}`,
  max: (a, b) => `${a}!==${a}||${b}>${a}?${b}:${a}`,
  floor: (a) => `floor(${a})`,
  ceil: (a) => `Math.ceil(${a})`,
  trunc: (a) => `Math.trunc(${a})`,
};

const UNROUNDED_CODE: Templates = {
  add: (a, b) => `${a}+${b}`,
  sub: (a, b) => `${a}-${b}`,
  mul: (a, b) => `${a}*${b}`,
  div: (a, b) => `${a}/${b}`,
  fma: (a, b, c) => `${a}*${b}+${c}`,
  sqrt: (a) => `sqrt(${a})`,
  inverseSqrt: (a) => `1/sqrt(${a})`,
};

/** Upper bounds of results, from those of operands that are not negative. They let most bounds checks go. */
const MAXIMA: Partial<Record<Primitive, (a: number, b: number, divisor: number) => number>> = {
  add: (a, b) => a + b,
  mul: (a, b) => a * b,
  and: (a, b) => Math.min(a, b),
  div: (a, _, divisor) => Math.floor(a / (divisor || 1)),
};

const I32_MAX = 2 ** 31 - 1;
const DEFAULT_NAN_BITS = { f32: `${0x7fc00000}`, f16: `${0x7e00}` };

export function kindOf(type: ScalarType): RegisterKind {
  if (type.scalar === 'bool') return 'b';
  return isFloat(type) ? 'f' : 'i';
}

export function numberCode(value: number): Code {
  if (Object.is(value, -0)) return '(-0)';
  return value < 0 ? `(${value})` : `${value}`;
}

/** The true value of an integer. */
export function integerCode(type: ScalarType, value: Scalar): Code {
  return type.scalar === 'u32' && value.max === undefined ? `(${value.code}>>>0)` : value.code;
}

export function nanBitsOf(type: ScalarType, value: Scalar): Code {
  const fallback = DEFAULT_NAN_BITS[type.scalar as 'f32' | 'f16'];
  return value.constant === undefined ? (value.bits ?? value.nanBits ?? fallback) : fallback;
}

export class ScalarCode implements ScalarOps<Scalar> {
  protected readonly builder: Builder;
  /** Of the operation that is being expanded. */
  protected span: Span = { start: 0, end: 0 };

  constructor(builder: Builder) {
    this.builder = builder;
  }

  /** An operator, a constructor or a pure built-in. */
  expand(name: string, args: Operand<Scalar>[], type: Type, span: Span): Scalar[] {
    this.span = span;
    return expandOperation(this, name, args, type);
  }

  literal(type: ScalarType, value: number): Scalar {
    if (type.scalar === 'bool') return { code: `${value !== 0}`, constant: value };
    if (isFloat(type)) return { code: numberCode(value), constant: value };
    return { code: numberCode(value | 0), constant: value, max: (value | 0) >= 0 ? value : undefined };
  }

  apply(primitive: Primitive, type: ScalarType, ...args: Scalar[]): Scalar {
    const isComparison = primitive in COMPARISONS;
    if (args.every(({ constant }) => constant !== undefined)) {
      const [a, b, c] = args.map(({ constant }) => constant as number);
      const resultType = isComparison ? BOOL : primitive === 'exponent' ? I32 : type;
      return this.literal(resultType, primitiveFunction(primitive, type)(a, b, c));
    }
    const unsigned = type.scalar === 'u32' && NEEDS_UNSIGNED.has(primitive);
    const { 0: a, 1: b, 2: c } = args.map((arg) => (unsigned ? integerCode(type, arg) : arg.code));
    const logical = COMPARISON_CODE[primitive] ?? (type.scalar === 'bool' ? BOOL_CODE[primitive] : undefined);
    if (logical) return this.computed(BOOL, logical(a, b, c));
    if (isInteger(type)) {
      const result = this.computed(type, this.integerOperation(primitive, type, a, b));
      return { code: result.code, max: maxOf(primitive, type, args[0], args[1]) };
    }
    const exact = EXACT_FLOAT_CODE[primitive];
    if (exact) return this.computed(type, exact(a, b, c));
    if (primitive === 'exponent') return this.computed(I32, `${this.builder.import(UNROUNDED.exponent)}(${a})|0`);
    // Unit vectors bring many operations that need no rounding.
    const hasZero = args.some(({ constant, isZero }) => isZero || constant === 0);
    const hasUnit = args.some(({ constant }) => constant === 1 || constant === -1);
    if (primitive === 'mul' ? hasZero || hasUnit : hasZero && (primitive === 'add' || primitive === 'sub')) {
      return { ...this.computed(type, this.unrounded(primitive, args)), isZero: primitive === 'mul' && hasZero };
    }
    return this.inexact(primitive, type, args);
  }

  select(type: ScalarType, whenFalse: Scalar, whenTrue: Scalar, condition: Scalar): Scalar {
    if (condition.constant !== undefined) return condition.constant ? whenTrue : whenFalse;
    const choose = (kind: RegisterKind, no: Code, yes: Code): Code =>
      no === yes ? no : this.builder.compute(kind, `${condition.code}?${yes}:${no}`);
    const code = choose(kindOf(type), whenFalse.code, whenTrue.code);
    if (!isFloat(type)) return { code };
    return { code, nanBits: choose('i', nanBitsOf(type, whenFalse), nanBitsOf(type, whenTrue)) };
  }

  convert(from: ScalarType, to: ScalarType, value: Scalar): Scalar {
    const convert = conversionFunction(from, to);
    if (value.constant !== undefined) return this.literal(to, convert(value.constant));
    const { code, max } = value;
    if (from.scalar === 'bool') return this.computed(to, `${code}?1:0`);
    if (to.scalar === 'bool') return this.computed(to, `${code}!==0`);
    if (isFloat(to)) return this.computed(to, this.rounded(to, integerCode(from, value)));
    if (isInteger(from)) return { code, max };
    const [low, high] = [convert(-Infinity), convert(Infinity)];
    return this.computed(to, `${code}>${high}?${high | 0}:${code}<${low}?${low}:${code}|0`);
  }

  toBits(type: ScalarType, value: Scalar): Scalar {
    const { code, constant, bits } = value;
    const encode = type.scalar === 'f16' ? halfBits : f32ToBits;
    if (constant !== undefined && !Number.isNaN(constant)) return this.literal(U32, encode(constant));
    if (bits) return { code: bits };
    const ordinary =
      type.scalar === 'f16' ? `${this.builder.import(encode)}(${code})` : `(castFloats[0]=${code},castInts[0])`;
    return this.computed(U32, `${code}===${code}?${ordinary}:${nanBitsOf(type, value)}`);
  }

  fromBits(type: ScalarType, { code: bits }: Scalar): Scalar {
    if (type.scalar === 'f32') return { ...this.computed(type, `(castInts[0]=${bits},castFloats[0])`), bits };
    return { ...this.computed(type, `${this.builder.import(halfFromBits)}(${bits})`), bits };
  }

  /** The word that stands for a scalar in memory. */
  toWord(type: ScalarType, value: Scalar): Code {
    if (type.scalar === 'bool') return this.convert(type, U32, value).code;
    return isFloat(type) ? this.toBits(type, value).code : value.code;
  }

  fromWord(type: ScalarType, code: Code): Scalar {
    if (type.scalar === 'bool') return this.convert(U32, type, { code });
    return isFloat(type) ? this.fromBits(type, { code }) : { code };
  }

  computed(type: ScalarType, code: Code): Scalar {
    return { code: this.builder.compute(kindOf(type), code) };
  }

  /** A float operation whose result has to be rounded. */
  protected inexact(primitive: Primitive, type: ScalarType, args: Scalar[]): Scalar {
    return this.computed(type, this.rounded(type, this.unrounded(primitive, args)));
  }

  protected unrounded(primitive: Primitive, args: Scalar[]): Code {
    const codes = args.map(({ code }) => code);
    const inline = UNROUNDED_CODE[primitive]?.(codes[0], codes[1], codes[2]);
    return inline ?? `${this.builder.import(UNROUNDED[primitive as keyof typeof UNROUNDED])}(${codes})`;
  }

  protected rounded(type: ScalarType, code: Code): Code {
    return `${type.scalar === 'f16' ? this.builder.import(roundToHalf) : 'fround'}(${code})`;
  }

  private integerOperation(primitive: Primitive, type: ScalarType, a: Code, b: Code): Code {
    if (primitive === 'shr' && type.scalar === 'u32') return `${a}>>>${b}|0`;
    return INTEGER_CODE[primitive]?.(a, b, '') ?? `${this.builder.import(primitiveFunction(primitive, I32))}(${a})|0`;
  }
}

function maxOf(primitive: Primitive, type: ScalarType, a: Scalar, b: Scalar | undefined): number | undefined {
  if (!b) return undefined;
  // A u32 with no known bound still has one, but an i32 may be negative, which only `and` forgives.
  const unknown = type.scalar === 'u32' || primitive === 'and' ? 2 ** 32 - 1 : Infinity;
  const [maxA, maxB] = [a.max ?? unknown, b.max ?? unknown];
  let max = maxB === Infinity ? Infinity : MAXIMA[primitive]?.(maxA, maxB, b.constant ?? 1);
  if (primitive === 'rem' && maxA < Infinity) max = Math.min(maxA, Math.max(0, maxB - 1));
  if (primitive === 'shr' && b.constant !== undefined) max = Math.floor(maxA / 2 ** (b.constant & 31));
  return max !== undefined && max <= I32_MAX ? max : undefined;
}
