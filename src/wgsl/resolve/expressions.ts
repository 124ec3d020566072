// Resolves and types expressions.
import type { Span } from '../../base/source.js';
import type { Operation } from '../operations/algebra.js';
import { OPERATIONS } from '../operations/expand.js';
import type { Attribute, ExpressionNode, NameNode } from '../syntax/nodes.js';
import type { Expression } from '../tree.js';
import { BOOL, isInteger, pointerTo } from '../types.js';
import { dereference, resolveIndex, resolveMember } from './access.js';
import { resolveCall } from './calls.js';
import { constant, isConstant, operation, resolveLiteral } from './constants.js';
import type { Constant, Context } from './context.js';
import { convertTo, load } from './conversions.js';
import { resolveOverload } from './overloads.js';

function resolveName(context: Context, node: NameNode): Expression {
  const { name, span } = node;
  const meaning = context.lookUp(node);
  switch (meaning?.kind) {
    case 'constant':
      return constant(meaning.type, meaning.values, span);
    case 'let':
    case 'parameter':
      return { kind: 'value', type: meaning.type, span, declaration: meaning };
    case 'variable': {
      const { space, access } = meaning;
      const type = space === 'handle' ? meaning.type : pointerTo('reference', space, access, meaning.type);
      return { kind: 'variable', type, span, declaration: meaning };
    }
    default:
      throw context.invalid(span, meaning ? `"${name}" is not a value.` : `Unknown name "${name}".`);
  }
}

/** Applies one of `OPERATIONS`. */
export function applyOperation(context: Context, name: string, args: Expression[], span: Span): Expression {
  const resolved = resolveOverload(context, name, OPERATIONS.get(name) as Operation, args, span);
  return operation(context, name, resolved.args, resolved.type, span);
}

function resolveUnary(context: Context, operator: string, operand: Expression, span: Span): Expression {
  if (operator === '*') return dereference(context, operand, span);
  if (operator !== '&') return applyOperation(context, `unary ${operator}`, [load(context, operand)], span);
  if (operand.type.kind !== 'reference') throw context.invalid(span, 'Only memory has an address.');
  return { kind: 'addressOf', type: { ...operand.type, kind: 'pointer' }, span, reference: operand };
}

function resolveBinary(context: Context, node: Extract<ExpressionNode, { kind: 'binary' }>): Expression {
  const { operator, span } = node;
  const first = resolveValue(context, node.left);
  if (operator !== '&&' && operator !== '||') {
    return applyOperation(context, operator, [first, resolveValue(context, node.right)], span);
  }
  const left = convertTo(context, first, BOOL);
  const wasSkipped = context.isSkipped;
  context.isSkipped ||= isConstant(left) && left.values[0] === Number(operator === '||');
  const right = convertTo(context, resolveValue(context, node.right), BOOL);
  context.isSkipped = wasSkipped;
  if (isConstant(left) && isConstant(right)) return operation(context, operator[0], [left, right], BOOL, span);
  return { kind: 'logical', type: BOOL, span, operator, left, right };
}

/** The result may be a reference, or a call that gives nothing. */
export function resolveExpression(context: Context, node: ExpressionNode): Expression {
  const { span } = node;
  context.descend(span);
  try {
    switch (node.kind) {
      case 'name':
        return resolveName(context, node);
      case 'literal':
        return resolveLiteral(context, node.text, span);
      case 'call':
        return resolveCall(context, node);
      case 'member':
        return resolveMember(context, resolveExpression(context, node.base), node.name, span);
      case 'index':
        return resolveIndex(context, resolveExpression(context, node.base), resolveValue(context, node.index), span);
      case 'unary':
        return resolveUnary(context, node.operator, resolveExpression(context, node.operand), span);
      case 'binary':
        return resolveBinary(context, node);
    }
  } finally {
    context.ascend();
  }
}

/** The result may still be abstract. */
export function resolveValue(context: Context, node: ExpressionNode): Expression {
  return load(context, resolveExpression(context, node));
}

export function requireConstant(context: Context, expression: Expression): Constant {
  if (isConstant(expression)) return expression;
  throw context.invalid(expression.span, 'Expected a constant expression.');
}

/** A constant integer that is at least `least`. */
export function resolveCount(context: Context, node: ExpressionNode, least: number): number {
  const { type, values } = requireConstant(context, resolveValue(context, node));
  if (type.kind === 'scalar' && isInteger(type) && values[0] >= least) return Number(values[0]);
  throw context.invalid(node.span, `Expected an integer of at least ${least}.`);
}

/** The number in an attribute such as `@group(0)`, if the attribute is there. */
export function resolveAttribute(
  context: Context,
  attribute: Attribute | undefined,
  least: number,
): number | undefined {
  if (attribute?.args.length === 0) throw context.invalid(attribute.span, `@${attribute.name} needs a value.`);
  return attribute && resolveCount(context, attribute.args[0], least);
}
