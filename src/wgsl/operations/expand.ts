// Expands any operator, constructor, conversion or pure built-in into scalar primitives.
import { internalError } from '../../base/errors.js';
import { leafOf, type ScalarType, scalarCount, type Type } from '../types.js';
import type { Operand, Operation, ScalarOps } from './algebra.js';
import { BITS } from './bits.js';
import { Calculator } from './calculator.js';
import { GEOMETRY } from './geometry.js';
import { NUMERIC } from './numeric.js';
import { OPERATORS } from './operators.js';
import { bitcast, PACKING } from './packing.js';

/** All but `construct` and `bitcast`, whose result type is written in the source. */
export const OPERATIONS: ReadonlyMap<string, Operation> = new Map(
  Object.entries({ ...OPERATORS, ...NUMERIC, ...GEOMETRY, ...BITS, ...PACKING }),
);

function construct<V>(ops: ScalarOps<V>, args: Operand<V>[], type: Type): V[] {
  if (type.kind === 'array' || type.kind === 'struct') return args.flatMap((arg) => arg.scalars);
  const c = new Calculator(ops, leafOf(type) as ScalarType);
  const scalars = args.flatMap((arg) => arg.scalars.map((x) => c.from(leafOf(arg.type) as ScalarType, x)));
  return scalars.length === 1 ? new Array<V>(scalarCount(type)).fill(scalars[0]) : scalars;
}

/** The flat list of scalars of the result, which has type `type`. */
export function expandOperation<V>(ops: ScalarOps<V>, name: string, args: Operand<V>[], type: Type): V[] {
  if (name === 'construct') return construct(ops, args, type);
  if (name === 'bitcast') return bitcast(ops, args, type);
  const operation = OPERATIONS.get(name);
  if (!operation) throw internalError(`no operation ${name}`);
  return operation.formula(ops, args, type);
}
