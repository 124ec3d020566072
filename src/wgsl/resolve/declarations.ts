// Resolves module-scope declarations, and gives overrides their values.
import { attributeOf, type DeclarationNode, type FunctionNode, type ValueNode } from '../syntax/nodes.js';
import type { Expression, FunctionDeclaration, NamedValue, Variable } from '../tree.js';
import { BOOL, isInteger, VOID } from '../types.js';
import { constant, represent } from './constants.js';
import type { Constant, Context, Meaning } from './context.js';
import { requireConstant, resolveAttribute } from './expressions.js';
import { resolveInitializer, resolveStatements } from './statements.js';
import { resolveSpace, resolveStruct, resolveType } from './type-names.js';

/** Pipeline overrides, by name or numeric id. */
export type Constants = Readonly<Record<string, number>>;

function resolveVariable(context: Context, node: ValueNode): Variable {
  const { name, span } = node.identifier;
  const { type, initializer } = resolveInitializer(context, node);
  const [spaceNode, accessNode] = node.template ?? [];
  const isHandle = type.kind === 'texture' || type.kind === 'sampler';
  const { space, access } = spaceNode
    ? resolveSpace(context, spaceNode, accessNode)
    : ({ space: 'handle', access: type.kind === 'texture' ? type.access : 'read' } as const);
  if (isHandle !== (space === 'handle') || space === 'function' || type.kind === 'pointer') {
    throw context.invalid(span, `"${name}" needs an address space that suits its type.`);
  }
  const group = resolveAttribute(context, attributeOf(node, 'group'), 0);
  const binding = resolveAttribute(context, attributeOf(node, 'binding'), 0);
  if ((isHandle || space === 'storage' || space === 'uniform') && (group === undefined || binding === undefined)) {
    throw context.invalid(span, `"${name}" needs @group and @binding.`);
  }
  if (initializer) requireConstant(context, initializer);
  return { kind: 'variable', name, id: context.nextId(), span, type, initializer, space, access, group, binding };
}

function resolveFunction(context: Context, node: FunctionNode): FunctionDeclaration {
  const parameters = node.parameters.map(({ name, span, type }): NamedValue => {
    return { kind: 'parameter', name, id: context.nextId(), span, type: resolveType(context, type) };
  });
  const returnType = node.returnType ? resolveType(context, node.returnType) : VOID;
  context.returnType = returnType;
  const body = context.inScope(() => {
    for (const parameter of parameters) context.declare(parameter.name, parameter);
    return resolveStatements(context, node.body);
  });
  return { kind: 'function', ...node.identifier, id: context.nextId(), parameters, returnType, body };
}

export function overrideId(context: Context, node: ValueNode): number | undefined {
  return resolveAttribute(context, attributeOf(node, 'id'), 0);
}

function resolveOverride(context: Context, node: ValueNode, constants: Constants): Constant {
  const { name, span } = node.identifier;
  const key = String(overrideId(context, node) ?? name);
  const isGiven = Object.hasOwn(constants, key);
  // A default that is not needed may depend on overrides that have no value.
  const { type, initializer } = resolveInitializer(
    context,
    isGiven && node.type ? { ...node, initializer: undefined } : node,
  );
  if (type.kind !== 'scalar') throw context.invalid(span, 'An override must be a scalar.');
  if (!isGiven) {
    if (initializer) return requireConstant(context, initializer);
    throw context.invalid(span, `The override "${name}" has no default. Give "${key}" a value in the constants.`);
  }
  const given = Number(constants[key]);
  if (type === BOOL) return constant(type, [given ? 1 : 0], span);
  // Adding zero turns the -0 that truncation can give into 0.
  return constant(type, [represent(context, isInteger(type) ? Math.trunc(given) + 0 : given, type, span)], span);
}

export function resolveDeclaration(context: Context, node: DeclarationNode, constants: Constants): Meaning {
  switch (node.kind) {
    case 'fn':
      return resolveFunction(context, node);
    case 'var':
      return resolveVariable(context, node);
    case 'override':
      return resolveOverride(context, node, constants);
    case 'struct':
      return { kind: 'type', type: resolveStruct(context, node) };
    case 'alias':
      return { kind: 'type', type: resolveType(context, node.type) };
    default:
      return requireConstant(context, resolveInitializer(context, node).initializer as Expression);
  }
}
