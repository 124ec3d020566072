// WGSL's automatic conversions: the load rule, and abstract numbers becoming concrete.
import type { Expression } from '../tree.js';
import {
  ABSTRACT_FLOAT,
  ABSTRACT_INT,
  arrayOf,
  BOOL,
  isFloat,
  leafOf,
  matrixOf,
  SCALARS,
  type ScalarType,
  structOf,
  type Type,
  typeName,
  vectorOf,
} from '../types.js';
import { constant, isConstant, represent } from './constants.js';
import type { Constant, Context } from './context.js';

/** Starts the name of a struct that a built-in returns. No name in a shader can. */
export const BUILTIN_STRUCT_PREFIX = '__';

const constructibleStructs = new WeakMap<Type, boolean>();
const convertedArrays = new WeakMap<readonly number[], Map<ScalarType, readonly number[]>>();

/** The scalar type that a conversion would replace. The result of `modf` or `frexp` goes by its fraction. */
function convertibleLeaf(type: Type): ScalarType | undefined {
  if (type.kind === 'array') return convertibleLeaf(type.element);
  const isBuiltinStruct = type.kind === 'struct' && type.name.startsWith(BUILTIN_STRUCT_PREFIX);
  return leafOf(isBuiltinStruct ? type.members[0].type : type);
}

export function withLeaf(type: Type, leaf: ScalarType): Type {
  const old = convertibleLeaf(type);
  if (old === leaf) return type;
  switch (type.kind) {
    case 'vector':
      return vectorOf(leaf, type.count);
    case 'matrix':
      return matrixOf(leaf, type.count, type.element.count);
    case 'array':
      return arrayOf(withLeaf(type.element, leaf), type.count);
    case 'struct':
      return structOf(
        type.name,
        type.members.map(({ name, type }) => ({ name, type: leafOf(type) === old ? withLeaf(type, leaf) : type })),
      );
    default:
      return leaf;
  }
}

function sameType(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind || a.kind === 'scalar') return false;
  if ('stride' in a && 'stride' in b) return a.count === b.count && sameType(a.element, b.element);
  if ('store' in a && 'store' in b) return a.space === b.space && sameType(a.store, b.store);
  if (a.kind === 'struct' && b.kind === 'struct') {
    return a.name === b.name && sameType(a.members[0].type, b.members[0].type);
  }
  return typeName(a) === typeName(b);
}

export function convertsTo(from: ScalarType, to: ScalarType): boolean {
  return from === to || (from === ABSTRACT_INT && to !== BOOL) || (from === ABSTRACT_FLOAT && isFloat(to));
}

/** Whichever of the two the other converts to. */
export function commonScalar(a: ScalarType, b: ScalarType): ScalarType | undefined {
  if (convertsTo(a, b)) return b;
  return convertsTo(b, a) ? a : undefined;
}

/** The scalar type that all the expressions can take, if there is one. */
export function commonLeaf(expressions: Expression[]): ScalarType | undefined {
  const leaves = expressions.map((expression) => convertibleLeaf(expression.type));
  return leaves.reduce((a, b) => a && b && commonScalar(a, b), leaves[0]);
}

function convertConstant(context: Context, source: Constant, to: ScalarType): Constant {
  const { values, span } = source;
  const type = withLeaf(source.type, to);
  // A table is converted once, however often it is used.
  let converted = convertedArrays.get(values)?.get(to);
  if (!converted) {
    converted = values.map((value) => represent(context, value, to, span)) as number[];
    if (type.kind === 'array') convertedArrays.set(values, new Map(convertedArrays.get(values)).set(to, converted));
  }
  return constant(type, converted, span);
}

/** Gives an abstract constant this scalar type, if it can take it. Anything else is returned as it is. */
export function convertLeaf(context: Context, expression: Expression, to: ScalarType | undefined): Expression {
  if (!to || !isConstant(expression)) return expression;
  const from = convertibleLeaf(expression.type);
  return from && from !== to && convertsTo(from, to) ? convertConstant(context, expression, to) : expression;
}

export function convertTo(context: Context, expression: Expression, type: Type): Expression {
  const converted = convertLeaf(context, expression, convertibleLeaf(type));
  if (sameType(converted.type, type)) return converted;
  throw context.invalid(expression.span, `Expected ${typeName(type)}, but found ${typeName(expression.type)}.`);
}

/** Gives an abstract constant its default type. */
export function concretize(context: Context, expression: Expression): Expression {
  const leaf = convertibleLeaf(expression.type);
  return leaf?.abstract ? convertLeaf(context, expression, SCALARS[leaf.scalar]) : expression;
}

export function isConstructible(type: Type): boolean {
  if (type.kind === 'array') return type.count !== undefined && isConstructible(type.element);
  if (type.kind === 'struct') {
    // Structs that each hold several of the one before would otherwise take exponential time.
    const answer = constructibleStructs.get(type) ?? type.members.every((member) => isConstructible(member.type));
    constructibleStructs.set(type, answer);
    return answer;
  }
  return type.kind === 'scalar' || type.kind === 'vector' || type.kind === 'matrix';
}

export function load(context: Context, expression: Expression): Expression {
  const { type, span } = expression;
  if (type.kind === 'void') throw context.invalid(span, 'This call gives no value.');
  if (type.kind !== 'reference') return expression;
  if (!isConstructible(type.store)) throw context.invalid(span, `${typeName(type.store)} cannot be used as a value.`);
  return { kind: 'load', type: type.store, span, reference: expression };
}
