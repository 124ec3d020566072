// What becomes of one access whose indices may be out of bounds.
import { conversionFunction } from '../../wgsl/operations/primitives.js';
import { ABSTRACT_FLOAT, type ScalarType } from '../../wgsl/types.js';
import type { Code } from '../hooks.js';
import type { Context } from './context.js';
import type { Place } from './places.js';
import type { Scalar } from './scalars.js';

/** A negative poison would saturate to zero. Its low bits differ from the positive one's, and still bound a loop. */
const UNSIGNED_POISON_MASK = 2 ** 20 - 1;

export class Bounds {
  /** Holds when the access does not happen. Empty if it always does, at its clamped indices. */
  readonly dropped: Code;
  private readonly context: Context;
  private readonly replacements: { outside: Code; value: number }[] = [];

  /** Tells the hooks of each index that is out of bounds. */
  constructor(context: Context, { guards, variable }: Pick<Place, 'guards' | 'variable'>, kind: 'load' | 'store') {
    const { builder, hooks, policyAt } = context;
    for (const { outside, ...guard } of guards) {
      const heard = hooks.outOfBounds?.({ variable, kind, ...guard });
      if (heard) builder.when(outside, () => builder.hook(heard));
      const policy = policyAt({ span: guard.span, kind });
      if (policy !== 'clamp') this.replacements.push({ outside, value: policy === 'zero' ? 0 : policy.poison });
    }
    this.context = context;
    this.dropped = this.replacements.map(({ outside }) => outside).join('||');
  }

  unlessDropped(build: () => void): void {
    if (this.dropped) this.context.builder.when(`!(${this.dropped})`, build);
    else build();
  }

  /** What a load gives, from what it would give if clamped. */
  loaded(type: ScalarType, clamped: Scalar): Scalar {
    const { ops } = this.context;
    return this.replacements.reduce((otherwise, { outside, value }) => {
      const fitting = value < 0 && type.scalar === 'u32' ? value & UNSIGNED_POISON_MASK : value;
      const replacement = ops.literal(type, conversionFunction(ABSTRACT_FLOAT, type)(fitting));
      return ops.select(type, otherwise, replacement, { code: outside });
    }, clamped);
  }
}
