// Subgroup and quad operations: each invocation leaves its operand in a table and pauses, and the scheduler fills in
// the results for those that meet there.
import type { ExpressionOf } from '../../wgsl/tree.js';
import { BOOL, leafOf, type ScalarType, scalarSlots } from '../../wgsl/types.js';
import { EXCHANGE } from '../control.js';
import type { Code } from '../hooks.js';
import type { Context } from './context.js';
import { STATE } from './places.js';
import type { Scalar } from './scalars.js';

export function lowerSubgroup(
  { builder, ops, tables, invocations, lane }: Context,
  { name, args, type }: ExpressionOf<'subgroup'>,
  [operand = [], selector]: (readonly Scalar[])[],
): Scalar[] {
  tables.exchange ??= builder.reserveState(EXCHANGE.tables * invocations);
  const { exchange } = tables;
  const entry = (table: number): Code => `${STATE.ints}[${exchange + table * invocations}+${lane}]`;
  const scalar = args.length > 0 ? (leafOf(args[0].type) as ScalarType) : BOOL;
  for (const [component, value] of operand.entries()) {
    builder.effect(`${entry(EXCHANGE.operands + component)}=${ops.toWord(scalar, value)};`);
  }
  if (selector) builder.effect(`${entry(EXCHANGE.selector)}=${selector[0].code};`);
  builder.pause({ kind: 'subgroup', operation: { name, scalar, components: operand.length } });
  return scalarSlots(type).map((slot, component) =>
    ops.fromWord(slot.type, builder.read('i', entry(EXCHANGE.results + component))),
  );
}
