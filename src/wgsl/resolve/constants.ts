// Builds constants: from literals, and by folding operations on other constants.
import type { Span } from '../../base/source.js';
import { expandOperation } from '../operations/expand.js';
import { FOLD, type Folded } from '../operations/fold.js';
import { rounderFor, UNROUNDED } from '../operations/primitives.js';
import type { Expression } from '../tree.js';
import {
  ABSTRACT_FLOAT,
  ABSTRACT_INT,
  BOOL,
  F16,
  F32,
  I32,
  isFloat,
  type ScalarType,
  type Type,
  typeName,
  U32,
} from '../types.js';
import type { Constant, Context } from './context.js';

const INTEGER_LITERAL = /^(0x[\da-f]+|\d+)([iu]?)$/i;
const HEX_FLOAT_LITERAL = /^0x([\da-f]*)\.?([\da-f]*)(?:p([+-]?\d+)([fh]?))?$/i;
/** Of literals, and of names such as `vec3f`. */
export const SUFFIXES: Record<string, ScalarType | undefined> = { i: I32, u: U32, f: F32, h: F16 };

/** Until they are converted, abstract integers are bigints, although the finished tree holds only numbers. */
export function constant(type: Type, values: readonly Folded[], span: Span): Constant {
  return { kind: 'constant', type, span, values: values as readonly number[] };
}

export function isConstant(expression: Expression): expression is Constant {
  return expression.kind === 'constant';
}

/** An operation, folded if all its arguments are constants. */
export function operation(context: Context, name: string, args: Expression[], type: Type, span: Span): Expression {
  if (!args.every(isConstant)) return { kind: 'operation', type, span, name, args };
  context.reserveConstant(type, span);
  const operands = args.map((arg) => ({ type: arg.type, scalars: arg.values }));
  return constant(type, expandOperation(FOLD, name, operands, type), span);
}

/** The value in type `to`, which must be able to hold it. */
export function represent(context: Context, value: Folded, to: ScalarType, span: Span): Folded {
  let result: Folded;
  let fits: boolean;
  if (isFloat(to)) {
    result = rounderFor(to)(Number(value));
    fits = Number.isFinite(result);
  } else if (to === ABSTRACT_INT) {
    result = value;
    fits = value < 2 ** 63;
  } else {
    result = Number(value);
    fits = result === (to === I32 ? result | 0 : result >>> 0);
  }
  if (!fits && !context.isSkipped) throw context.invalid(span, `${value} is out of range for ${typeName(to)}.`);
  return result;
}

function readNumber(text: string): { type: ScalarType; value: Folded } {
  const integer = INTEGER_LITERAL.exec(text);
  if (integer) {
    // Reading a bigint takes quadratic time, so it is spared what cannot fit.
    const value = Number(integer[1]) > 2 ** 64 ? Number(integer[1]) : BigInt(integer[1]);
    return { type: SUFFIXES[integer[2]] ?? ABSTRACT_INT, value };
  }
  const hex = HEX_FLOAT_LITERAL.exec(text);
  if (!hex) return { type: SUFFIXES[text.slice(-1)] ?? ABSTRACT_FLOAT, value: Number.parseFloat(text) };
  const [, whole, fraction, exponent = '0', suffix] = hex;
  const value = UNROUNDED.ldexp(Number(`0x${whole}${fraction}`), Number(exponent) - 4 * fraction.length, 0);
  return { type: SUFFIXES[suffix] ?? ABSTRACT_FLOAT, value };
}

export function resolveLiteral(context: Context, text: string, span: Span): Constant {
  if (text === 'true' || text === 'false') return constant(BOOL, [+(text === 'true')], span);
  const { type, value } = readNumber(text);
  return constant(type, [represent(context, value, type, span)], span);
}
