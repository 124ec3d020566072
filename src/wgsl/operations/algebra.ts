// The scalar algebra in which every operator and pure built-in is written. Constant folding implements it with
// numbers, and the engine with JavaScript text.
import type { ScalarType, Type } from '../types.js';

/** On any type that WGSL allows them for. They give a bool. */
export type Comparison = 'eq' | 'ne' | 'lt' | 'le' | 'gt' | 'ge';
/** On integers and floats. */
export type Arithmetic = 'add' | 'sub' | 'mul' | 'div' | 'rem' | 'neg' | 'abs' | 'min' | 'max';
/** On integers; the first four also on bools. A shift count is a u32. */
export type Bitwise =
  'and' | 'or' | 'xor' | 'not' | 'shl' | 'shr' | 'countOneBits' | 'countLeadingZeros' | 'reverseBits';
/** On floats. `ldexp` takes an i32 second, and `exponent` gives the i32 that `frexp` does. */
export type FloatFunction =
  | ('floor' | 'ceil' | 'trunc' | 'round' | 'fma' | 'ldexp' | 'exponent')
  | ('sqrt' | 'inverseSqrt' | 'exp' | 'exp2' | 'log' | 'log2' | 'pow')
  | ('sin' | 'cos' | 'tan' | 'asin' | 'acos' | 'atan' | 'atan2')
  | ('sinh' | 'cosh' | 'tanh' | 'asinh' | 'acosh' | 'atanh');
export type Primitive = Comparison | Arithmetic | Bitwise | FloatFunction;

/** Formulas may use a `V` many times or not at all, so it must stand for a value, not for work still to be done. */
export interface ScalarOps<V> {
  /** `value` is representable in `type`. A bool is 0 or 1. */
  literal(type: ScalarType, value: number): V;
  /** `type` is that of the first argument. */
  apply(primitive: Primitive, type: ScalarType, ...args: V[]): V;
  select(type: ScalarType, whenFalse: V, whenTrue: V, condition: V): V;
  /** A value conversion between two different types. */
  convert(from: ScalarType, to: ScalarType, value: V): V;
  /** The bits of an f32 or an f16, as a u32. */
  toBits(type: ScalarType, value: V): V;
  /** The f32 or f16 with these bits. Those of an f16 are below 2^16. */
  fromBits(type: ScalarType, bits: V): V;
}

/** A value as its flat list of scalars. */
export interface Operand<V> {
  type: Type;
  scalars: readonly V[];
}

/** Computes the scalars of a result of type `type`. */
export type Formula = <V>(ops: ScalarOps<V>, args: Operand<V>[], type: Type) => V[];

/** The scalar types that an operation takes. `bits` are the concrete integers. */
export type Domain = 'any' | 'numeric' | 'signed' | 'float' | 'integer' | 'bits' | 'logical';

export interface Operation {
  domain: Domain;
  /** See `resolve/overloads.ts` for the notation. */
  overloads: string[];
  formula: Formula;
}
