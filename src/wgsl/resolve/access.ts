// Resolves the ways into a value or into memory: dereference, member, index and swizzle.
import type { Span } from '../../base/source.js';
import type { Expression } from '../tree.js';
import { firstScalarOf, isInteger, scalarCount, type Type, typeName, U32, vectorOf } from '../types.js';
import { constant, isConstant } from './constants.js';
import type { Constant, Context } from './context.js';
import { concretize, load } from './conversions.js';

export function dereference(context: Context, pointer: Expression, span: Span): Expression {
  if (pointer.type.kind !== 'pointer') throw context.invalid(span, `${typeName(pointer.type)} is not a pointer.`);
  return { kind: 'dereference', type: { ...pointer.type, kind: 'reference' }, span, pointer };
}

function throughPointer(context: Context, base: Expression): Expression {
  return base.type.kind === 'pointer' ? dereference(context, base, base.span) : base;
}

function contentOf({ type }: Expression): Type {
  return type.kind === 'reference' ? type.store : type;
}

/** A part of a reference is a reference. */
function partType({ type }: Expression, part: Type): Type {
  return type.kind === 'reference' ? { ...type, store: part } : part;
}

function slice(context: Context, whole: Constant, firstScalar: number, type: Type, span: Span): Constant {
  context.reserveConstant(type, span);
  return constant(type, whole.values.slice(firstScalar, firstScalar + scalarCount(type)), span);
}

export function resolveIndex(context: Context, written: Expression, position: Expression, span: Span): Expression {
  let index = concretize(context, position);
  if (index.type.kind !== 'scalar' || !isInteger(index.type)) {
    throw context.invalid(index.span, 'An index must be an integer.');
  }
  let base = throughPointer(context, written);
  const content = contentOf(base);
  if (!('stride' in content)) throw context.invalid(span, `${typeName(content)} cannot be indexed.`);
  if (isConstant(index)) {
    const [at] = index.values;
    if (at < 0 || at >= (content.count ?? Number.POSITIVE_INFINITY)) {
      // Valid where a constant `&&` or `||` skips it, so it is left to be checked at run time.
      index = { kind: 'operation', type: index.type, span: index.span, name: 'construct', args: [index] };
    } else if (isConstant(base)) return slice(context, base, at * scalarCount(content.element), content.element, span);
  }
  base = concretize(context, base);
  return { kind: 'index', type: partType(base, (contentOf(base) as typeof content).element), span, base, index };
}

function componentsOf(name: string, count: number): number[] | undefined {
  const letters = 'xyzw'.includes(name[0]) ? 'xyzw' : 'rgba';
  const components = Array.from(name, (letter) => letters.indexOf(letter));
  return name.length <= 4 && components.every((i) => i >= 0 && i < count) ? components : undefined;
}

function swizzle(base: Expression, components: number[], type: Type, span: Span): Expression {
  const pick = (list: readonly number[]): number[] => components.map((i) => list[i]);
  if (isConstant(base)) return constant(type, pick(base.values), span);
  if (base.kind === 'swizzle') return { ...base, type, span, components: pick(base.components) };
  return { kind: 'swizzle', type, span, base, components };
}

export function resolveMember(context: Context, written: Expression, name: string, span: Span): Expression {
  const base = throughPointer(context, written);
  const content = contentOf(base);
  if (content.kind === 'struct') {
    const member = content.members.find((candidate) => candidate.name === name);
    if (member && isConstant(base)) return slice(context, base, firstScalarOf(content, member), member.type, span);
    if (member) return { kind: 'member', type: partType(base, member.type), span, base, member };
  } else if (content.kind === 'vector') {
    const components = componentsOf(name, content.count);
    if (components?.length === 1) return resolveIndex(context, base, constant(U32, components, span), span);
    if (components) return swizzle(load(context, base), components, vectorOf(content.element, components.length), span);
  }
  throw context.invalid(span, `${typeName(content)} has no member "${name}".`);
}
