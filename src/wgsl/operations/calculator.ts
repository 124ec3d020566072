// Shorthand for writing formulas: the primitives of one scalar type, and ways to spread them over vectors.
import { isFloat, leafOf, type ScalarType } from '../types.js';
import type { Formula, Operand, Primitive, ScalarOps } from './algebra.js';
import { rounderFor } from './primitives.js';

export class Calculator<V> {
  constructor(
    readonly ops: ScalarOps<V>,
    readonly type: ScalarType,
  ) {}

  as(type: ScalarType): Calculator<V> {
    return new Calculator(this.ops, type);
  }

  number(value: number): V {
    return this.ops.literal(this.type, isFloat(this.type) ? rounderFor(this.type)(value) : value);
  }

  apply(primitive: Primitive, ...args: V[]): V {
    return this.ops.apply(primitive, this.type, ...args);
  }

  add(a: V, b: V): V {
    return this.apply('add', a, b);
  }

  sub(a: V, b: V): V {
    return this.apply('sub', a, b);
  }

  mul(a: V, b: V): V {
    return this.apply('mul', a, b);
  }

  div(a: V, b: V): V {
    return this.apply('div', a, b);
  }

  clamp(x: V, low: V, high: V): V {
    return this.apply('min', this.apply('max', x, low), high);
  }

  select(whenFalse: V, whenTrue: V, condition: V): V {
    return this.ops.select(this.type, whenFalse, whenTrue, condition);
  }

  /** Converts a value of another type to this one. */
  from(type: ScalarType, value: V): V {
    return type === this.type ? value : this.ops.convert(type, this.type, value);
  }

  /** Combines values from left to right. */
  reduce(primitive: Primitive, values: readonly V[]): V {
    return values.reduce((total, value) => this.apply(primitive, total, value));
  }

  dot(a: readonly V[], b: readonly V[]): V {
    const products = a.map((x, i) => this.mul(x, b[i]));
    return this.reduce('add', products);
  }
}

export function calculatorFor<V>(ops: ScalarOps<V>, operand: Operand<V>): Calculator<V> {
  return new Calculator(ops, leafOf(operand.type) as ScalarType);
}

/** A formula over the flat lists of its arguments, in the first one's scalar type. */
export function overLists(compute: <V>(c: Calculator<V>, ...lists: (readonly V[])[]) => V[]): Formula {
  return (ops, args) => compute(calculatorFor(ops, args[0]), ...args.map((arg) => arg.scalars));
}

/** A formula for one component. A scalar argument among vectors serves every component. */
export function componentwise(compute: <V>(c: Calculator<V>, ...args: V[]) => V): Formula {
  return <V>(ops: ScalarOps<V>, args: Operand<V>[]): V[] => {
    const c = calculatorFor(ops, args[0]);
    let count = 1;
    for (const arg of args) count = Math.max(count, arg.scalars.length);
    const results: V[] = [];
    for (let i = 0; i < count; i++) {
      results.push(compute(c, ...args.map(({ scalars }) => scalars[scalars.length === 1 ? 0 : i])));
    }
    return results;
  };
}

export function primitiveFormula(primitive: Primitive): Formula {
  return componentwise((c, ...args) => c.apply(primitive, ...args));
}

export function chunks<V>(values: readonly V[], length: number): V[][] {
  return Array.from({ length: values.length / length }, (_, i) => values.slice(i * length, (i + 1) * length));
}

export function transposed<V>(columns: readonly V[][]): V[][] {
  return columns[0].map((_, row) => columns.map((column) => column[row]));
}
