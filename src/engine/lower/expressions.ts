// Lowers expressions to steps, and gives their values.
import { unreachable } from '../../base/errors.js';
import { type Expression, type ExpressionOf, memoryOf, walk } from '../../wgsl/tree.js';
import { type ArrayType, type ScalarType, scalarSlots } from '../../wgsl/types.js';
import { allocate, constantPlace, isScalars, load, store } from './access.js';
import { lowerAtomic } from './atomics.js';
import type { Context, TextureHandle, Value } from './context.js';
import {
  elementOf,
  holdsArray,
  inRegisters,
  lengthOf,
  type MemoryPlace,
  memberOf,
  type Place,
  partAt,
  viewOf,
} from './places.js';
import type { Scalar } from './scalars.js';
import { lowerSubgroup } from './subgroups.js';
import { lowerTexture, refuseUnsupportedTexture } from './textures.js';

export const scalarsOf = (context: Context, expression: Expression): readonly Scalar[] =>
  evaluate(context, expression) as readonly Scalar[];

export const scalarOf = (context: Context, expression: Expression): Scalar => scalarsOf(context, expression)[0];

/** Of a reference or a pointer. */
export const placeOf = (context: Context, expression: Expression): Place => evaluate(context, expression) as Place;

/** Evaluates `expression` into `place`, with no copy in between. */
export function evaluateInto(context: Context, place: Place, expression: Expression, span = expression.span): void {
  store(context, place, evaluate(context, expression, 'at once'), span, expression.span);
}

/** `use` says when the value will be used. */
export function evaluate(
  context: Context,
  expression: Expression,
  use: 'later' | 'at once' | 'never' = 'later',
): Value {
  const { builder, ops } = context;
  const { type, span } = expression;
  const listsOf = (args: Expression[]): (readonly Scalar[])[] => args.map((arg) => scalarsOf(context, arg));
  switch (expression.kind) {
    case 'constant':
      if (holdsArray(type)) return constantPlace(context, type, expression.values);
      return scalarSlots(type).map((slot, index) => ops.literal(slot.type, expression.values[index]));
    case 'value':
    case 'variable':
      return context.meanings.get(expression.declaration) as Value;
    case 'load':
      return load(context, placeOf(context, expression.reference), span, use === 'at once');
    case 'addressOf':
      return evaluate(context, expression.reference);
    case 'dereference':
      return evaluate(context, expression.pointer);
    case 'member':
    case 'index':
      return evaluatePart(context, expression);
    case 'swizzle': {
      const base = scalarsOf(context, expression.base);
      return expression.components.map((component) => base[component]);
    }
    case 'operation': {
      if (holdsArray(type)) return construct(context, expression);
      const argumentUse = usesArgumentsAtOnce(expression) ? 'at once' : 'later';
      const args = expression.args.map((arg) => ({
        type: arg.type,
        scalars: evaluate(context, arg, argumentUse) as readonly Scalar[],
      }));
      return ops.expand(expression.name, args, type, span);
    }
    case 'logical': {
      const code = builder.read('b', scalarOf(context, expression.left).code);
      const undecided = expression.operator === '&&' ? code : `!${code}`;
      builder.when(undecided, () => builder.set(code, scalarOf(context, expression.right).code));
      return [{ code }];
    }
    case 'call': {
      const args = expression.args.map((arg) => evaluate(context, arg));
      return context.inline(expression.callee, args);
    }
    case 'atomic': {
      const [pointer, ...operands] = expression.args;
      const place = placeOf(context, pointer) as MemoryPlace;
      const resultUsed = use !== 'never' && type.kind !== 'void';
      return lowerAtomic(context, { name: expression.name, span, resultUsed }, place, listsOf(operands).flat());
    }
    case 'barrier':
      builder.pause({ kind: 'barrier', name: expression.name, span });
      return [];
    case 'uniformLoad': {
      const place = placeOf(context, expression.pointer);
      builder.pause({ kind: 'barrier', name: 'workgroupUniformLoad', span });
      const value = load(context, place, span);
      builder.pause({ kind: 'barrier', name: 'workgroupUniformLoad', span });
      return value;
    }
    case 'subgroup':
      return lowerSubgroup(context, expression, listsOf(expression.args));
    case 'texture': {
      refuseUnsupportedTexture(context, expression);
      const [texture, ...args] = expression.args;
      return lowerTexture(context, expression, evaluate(context, texture) as TextureHandle, listsOf(args));
    }
    case 'length': {
      const place = placeOf(context, expression.pointer) as MemoryPlace;
      if (place.type.kind !== 'buffer') return [{ code: lengthOf(builder, place) }];
      return [{ code: builder.compute('i', `${place.type.size || place.roomBytes}`) }];
    }
    case 'view': {
      const buffer = placeOf(context, expression.pointer) as MemoryPlace;
      const offset = scalarOf(context, expression.byteOffset).code;
      const size = expression.byteSize && scalarOf(context, expression.byteSize).code;
      return viewOf(builder, buffer, memoryOf(expression).store, { offset, size, span });
    }
    default:
      return unreachable(expression);
  }
}

const BINARY_OPERATOR = /^\W/;

/** An operator's result is never one of its operands, and only a call in the right one could change the left one. */
function usesArgumentsAtOnce({ name, args }: ExpressionOf<'operation'>): boolean {
  if (!BINARY_OPERATOR.test(name)) return false;
  let calls = false;
  if (args[0].kind === 'load') {
    walk(args[1], ({ kind }) => {
      calls ||= kind === 'call';
    });
  }
  return !calls;
}

/** A member or an element, of a reference or of a value. */
function evaluatePart(context: Context, expression: ExpressionOf<'member' | 'index'>): Value {
  const { base, span } = expression;
  const value = evaluate(context, base);
  const whole = isScalars(value) ? inRegisters(base.type, value) : (value as Place);
  const part =
    expression.kind === 'member'
      ? memberOf(whole, expression.member)
      : elementOf(
          context.builder,
          whole,
          scalarOf(context, expression.index),
          expression.index.type as ScalarType,
          span,
        );
  return expression.type.kind === 'reference' ? part : load(context, part, span, true);
}

/** An array, or a struct that holds one. */
function construct(context: Context, { type, args }: ExpressionOf<'operation'>): Value {
  const place = allocate(context, type) as MemoryPlace;
  for (const [index, arg] of args.entries()) {
    const bytes = type.kind === 'struct' ? type.members[index].offset : index * (type as ArrayType).stride;
    evaluateInto(context, partAt(place, arg.type, bytes), arg);
  }
  return place;
}
