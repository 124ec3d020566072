// Resolves statements and the declarations inside functions.
import { unreachable } from '../../base/errors.js';
import type {
  AssignmentNode,
  BlockNode,
  ExpressionNode,
  ForNode,
  LoopNode,
  StatementNode,
  ValueNode,
} from '../syntax/nodes.js';
import type { Assignment, Block, Expression, ExpressionOf, Loop, NamedValue, Statement, Variable } from '../tree.js';
import { BOOL, isInteger, SCALARS, type Type, typeName, U32, vectorOf } from '../types.js';
import { resolveIndex } from './access.js';
import { constant } from './constants.js';
import type { Context } from './context.js';
import { commonLeaf, concretize, convertTo, isConstructible, load } from './conversions.js';
import { applyOperation, requireConstant, resolveExpression, resolveValue } from './expressions.js';
import { resolveType } from './type-names.js';

/** The type and the value, if any, of a declaration. Only a `const` may stay abstract. */
export function resolveInitializer(context: Context, node: ValueNode): { type: Type; initializer?: Expression } {
  const declared = node.type && resolveType(context, node.type);
  if (!node.initializer) return { type: declared as Type };
  let initializer = resolveValue(context, node.initializer);
  if (declared) initializer = convertTo(context, initializer, declared);
  else if (node.kind !== 'const') initializer = concretize(context, initializer);
  return { type: initializer.type, initializer };
}

function resolveLocal(context: Context, node: ValueNode): Statement | undefined {
  const { type, initializer } = resolveInitializer(context, node);
  const { name, span } = node.identifier;
  if (node.kind === 'const') {
    context.declare(name, requireConstant(context, initializer as Expression));
    return undefined;
  }
  if (node.kind === 'var' && !isConstructible(type)) {
    throw context.invalid(span, `A variable in a function cannot hold ${typeName(type)}.`);
  }
  const id = context.nextId();
  const declaration: Variable | NamedValue =
    node.kind === 'var'
      ? { kind: 'variable', name, id, span, type, initializer, space: 'function', access: 'read_write' }
      : { kind: 'let', name, id, span, type, initializer };
  context.declare(name, declaration);
  return { kind: 'declare', span: node.span, declaration };
}

/** A swizzle resolves to a load, so that is undone here to get at the memory. */
function targetOf(context: Context, written: Expression): Pick<Assignment, 'target' | 'components'> {
  const swizzle = written.kind === 'index' ? written.base : written;
  if (swizzle.kind !== 'swizzle' || swizzle.base.kind !== 'load') return { target: written };
  const { components, span } = swizzle;
  if (written.kind !== 'index') return { target: swizzle.base.reference, components };
  const component = resolveIndex(
    context,
    constant(vectorOf(U32, components.length), components, span),
    written.index,
    span,
  );
  return { target: resolveIndex(context, swizzle.base.reference, component, written.span) };
}

function resolveAssignment(context: Context, node: AssignmentNode): Assignment {
  const { operator, span } = node;
  const written = resolveExpression(context, node.target);
  const { target, components } = targetOf(context, written);
  if (target.type.kind !== 'reference' || target.type.access === 'read') {
    throw context.invalid(written.span, 'This cannot be assigned to.');
  }
  const old = load(context, written);
  const operand = resolveValue(context, node.value);
  const result = convertTo(
    context,
    operator ? applyOperation(context, operator, [old, operand], span) : operand,
    old.type,
  );
  const value = operator ? (result as ExpressionOf<'operation'>).args[1] : result;
  return { kind: 'assign', span, target, components, operator, value };
}

function resolveCondition(context: Context, node: ExpressionNode): Expression {
  return convertTo(context, resolveValue(context, node), BOOL);
}

/** Resolves a block's statements in the present scope. */
export function resolveStatements(context: Context, { span, statements: nodes }: Omit<BlockNode, 'kind'>): Block {
  const statements: Statement[] = [];
  for (const node of nodes) {
    const statement = resolveStatement(context, node);
    if (statement) statements.push(statement);
  }
  return { kind: 'block', span, statements };
}

function resolveBlock(context: Context, node: BlockNode): Block {
  return context.inScope(() => resolveStatements(context, node));
}

function resolveLoop(context: Context, node: LoopNode): Loop {
  const body = resolveStatements(context, node.body);
  return context.inScope(() => {
    const continuing = node.continuing && resolveStatements(context, node.continuing);
    const breakIf = node.breakIf && resolveCondition(context, node.breakIf);
    return { kind: 'loop', span: node.span, body, continuing, breakIf };
  });
}

function resolveFor(context: Context, node: ForNode): Statement {
  const { span, update } = node;
  const initializer = node.initializer && resolveStatement(context, node.initializer);
  const condition = node.condition && resolveCondition(context, node.condition);
  const continuing = update && resolveBlock(context, { kind: 'block', span: update.span, statements: [update] });
  const loop: Loop = { kind: 'loop', span, condition, body: resolveBlock(context, node.body), continuing };
  return initializer ? { kind: 'block', span, statements: [initializer, loop] } : loop;
}

function resolveSwitch(context: Context, node: Extract<StatementNode, { kind: 'switch' }>): Statement {
  const selector = resolveValue(context, node.selector);
  const cases = node.clauses.map((clause) => clause.selectors.map((value) => resolveValue(context, value)));
  const leaf = commonLeaf([selector, ...cases.flat()]);
  if (!leaf || !isInteger(leaf)) throw context.invalid(selector.span, 'A switch and its cases need one integer type.');
  const type = SCALARS[leaf.scalar];
  const clauses = node.clauses.map(({ isDefault, body }, i) => ({
    values: cases[i].map((value) => requireConstant(context, convertTo(context, value, type)).values[0]),
    isDefault,
    body: resolveBlock(context, body),
  }));
  return { kind: 'switch', span: node.span, selector: convertTo(context, selector, type), clauses };
}

function resolveByKind(context: Context, node: StatementNode): Statement | undefined {
  const { span } = node;
  switch (node.kind) {
    case 'var':
    case 'let':
    case 'const':
    case 'override':
      return resolveLocal(context, node);
    case 'assign':
      return resolveAssignment(context, node);
    case 'evaluate': {
      const result = resolveExpression(context, node.expression);
      const expression = result.type.kind === 'void' ? result : load(context, result);
      return expression.kind === 'constant' ? undefined : { kind: 'evaluate', span, expression };
    }
    case 'block':
      return resolveBlock(context, node);
    case 'if': {
      const condition = resolveCondition(context, node.condition);
      const body = resolveBlock(context, node.body);
      return {
        kind: 'if',
        span,
        condition,
        body,
        otherwise: node.otherwise && resolveStatement(context, node.otherwise),
      };
    }
    case 'switch':
      return resolveSwitch(context, node);
    case 'loop':
      return context.inScope(() => resolveLoop(context, node));
    case 'for':
      return context.inScope(() => resolveFor(context, node));
    case 'return': {
      const { returnType } = context;
      if (!node.value && returnType.kind !== 'void') throw context.invalid(span, 'This must return a value.');
      return {
        kind: 'return',
        span,
        value: node.value && convertTo(context, resolveValue(context, node.value), returnType),
      };
    }
    case 'break':
    case 'continue':
      return { kind: node.kind, span };
    case 'assert':
      if (requireConstant(context, resolveCondition(context, node.expression)).values[0]) return undefined;
      throw context.invalid(span, 'This assertion is false.');
    case 'discard':
      throw context.invalid(span, '"discard" cannot be used in a compute shader.');
    default:
      return unreachable(node);
  }
}

/** Undefined for a statement that does nothing at run time. */
function resolveStatement(context: Context, node: StatementNode): Statement | undefined {
  context.descend(node.span);
  const statement = resolveByKind(context, node);
  context.ascend();
  return statement;
}
