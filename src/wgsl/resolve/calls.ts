// Resolves all that is written as a call: the shader's functions, constructors, `bitcast` and the built-ins.
import type { Span } from '../../base/source.js';
import { OPERATIONS } from '../operations/expand.js';
import type { CallNode } from '../syntax/nodes.js';
import type { Expression } from '../tree.js';
import {
  ABSTRACT_FLOAT,
  ABSTRACT_INT,
  arrayOf,
  BOOL,
  leafOf,
  scalarCount,
  type Type,
  typeName,
  U32,
} from '../types.js';
import { constant, operation } from './constants.js';
import type { Context } from './context.js';
import { commonLeaf, concretize, convertLeaf, convertTo, isConstructible, withLeaf } from './conversions.js';
import { resolveEffect } from './effects.js';
import { applyOperation, resolveValue } from './expressions.js';
import { noOverload } from './overloads.js';
import { checkComposite, predeclaredType, resolveType, templateOf } from './type-names.js';

const FRAGMENT_ONLY = /^(?:(?:dpdx|dpdy|fwidth)(?:Coarse|Fine)?|textureSample(?:Bias|Compare)?)$/;

/** Converts the arguments of a function, or of a constructor with one argument for each part. */
function convertEach(context: Context, name: string, args: Expression[], types: Type[], span: Span): Expression[] {
  if (args.length !== types.length) throw noOverload(context, name, args, span);
  return args.map((arg, i) => convertTo(context, arg, types[i]));
}

function constructorArguments(context: Context, type: Type, args: Expression[], span: Span): Expression[] {
  if (type.kind === 'struct') {
    const types = type.members.map((member) => member.type);
    return convertEach(context, type.name, args, types, span);
  }
  if (type.kind === 'array') {
    if (args.length === type.count) return args.map((arg) => convertTo(context, arg, type.element));
  } else if (args.every((arg) => arg.type.kind !== 'array' && leafOf(arg.type))) {
    const count = args.reduce((sum, arg) => sum + scalarCount(arg.type), 0);
    if (count === scalarCount(type) || (count === 1 && type.kind === 'vector')) {
      return args.map((arg) => convertLeaf(context, arg, leafOf(type)));
    }
  }
  throw noOverload(context, typeName(type), args, span);
}

function construct(context: Context, type: Type, args: Expression[], span: Span): Expression {
  if (!isConstructible(type)) throw context.invalid(span, `${typeName(type)} has no constructor.`);
  if (args.length > 0) {
    return operation(context, 'construct', constructorArguments(context, type, args, span), type, span);
  }
  context.reserveConstant(type, span);
  return constant(type, new Array(scalarCount(type)).fill(leafOf(type) === ABSTRACT_INT ? 0n : 0), span);
}

/** The type that a predeclared constructor makes, which its name may leave for the arguments to decide. */
function constructedType(context: Context, { callee, span }: CallNode, args: Expression[]): Type | undefined {
  if (callee.template) return predeclaredType(context, callee);
  const leaf = commonLeaf(args);
  if (callee.name === 'array' && args.length > 0) {
    const element = leaf ? withLeaf(args[0].type, leaf) : args[0].type;
    return checkComposite(context, arrayOf(element, args.length), [element], span);
  }
  if (args.length === 0) return predeclaredType(context, callee, ABSTRACT_INT);
  return predeclaredType(
    context,
    callee,
    leaf === ABSTRACT_INT && callee.name.startsWith('mat') ? ABSTRACT_FLOAT : leaf,
  );
}

function resolveBitcast(context: Context, { callee, span }: CallNode, args: Expression[]): Expression {
  const type = resolveType(context, templateOf(context, callee, 1)[0]);
  const sources = args.map((arg) =>
    leafOf(arg.type) === ABSTRACT_INT
      ? operation(context, 'construct', [arg], withLeaf(arg.type, U32), arg.span)
      : concretize(context, arg),
  );
  const hasBits = (side: Type): boolean => (side.kind === 'scalar' || side.kind === 'vector') && leafOf(side) !== BOOL;
  if (sources.length !== 1 || !hasBits(type) || !hasBits(sources[0].type) || sources[0].type.size !== type.size) {
    throw noOverload(context, `bitcast<${typeName(type)}>`, args, span);
  }
  return operation(context, 'bitcast', sources, type, span);
}

function resolvePredeclared(context: Context, node: CallNode, args: Expression[]): Expression {
  const { name } = node.callee;
  if (OPERATIONS.has(name)) return applyOperation(context, name, args, node.span);
  if (name === 'bitcast') return resolveBitcast(context, node, args);
  const type = constructedType(context, node, args);
  if (type) return construct(context, type, args, node.span);
  const effect = resolveEffect(context, node, args);
  if (effect) return effect;
  if (FRAGMENT_ONLY.test(name)) throw context.invalid(node.span, `"${name}" cannot be used in a compute shader.`);
  throw context.invalid(node.span, `Unknown function "${name}".`);
}

export function resolveCall(context: Context, node: CallNode): Expression {
  const { span } = node;
  const callee = context.lookUp(node.callee);
  const args: Expression[] = [];
  for (const arg of node.args) args.push(resolveValue(context, arg));
  if (!callee) return resolvePredeclared(context, node, args);
  if (callee.kind === 'type') return construct(context, callee.type, args, span);
  if (callee.kind !== 'function') throw context.invalid(span, `"${node.callee.name}" is not a function.`);
  const types = callee.parameters.map((parameter) => parameter.type);
  return {
    kind: 'call',
    type: callee.returnType,
    span,
    callee,
    args: convertEach(context, callee.name, args, types, span),
  };
}
