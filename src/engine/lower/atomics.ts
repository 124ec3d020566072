// Atomics. Invocations take turns, so each is a plain read and write, after the offer of a switch.
import type { Span } from '../../base/source.js';
import type { Primitive } from '../../wgsl/operations/algebra.js';
import type { AtomicName, Variable } from '../../wgsl/tree.js';
import { BOOL } from '../../wgsl/types.js';
import { controlCode } from '../control.js';
import type { Code } from '../hooks.js';
import { Cell, offerSwitch } from './access.js';
import { Bounds } from './bounds.js';
import type { Context } from './context.js';
import type { MemoryPlace } from './places.js';
import type { Scalar } from './scalars.js';

const UPDATES: Partial<Record<AtomicName, Primitive>> = {
  atomicAdd: 'add',
  atomicSub: 'sub',
  atomicMax: 'max',
  atomicMin: 'min',
  atomicAnd: 'and',
  atomicOr: 'or',
  atomicXor: 'xor',
};

function familyOf(name: AtomicName, resultUsed: boolean): string | undefined {
  if (name === 'atomicLoad') return 'load';
  if (resultUsed) return undefined;
  return name === 'atomicSub' ? 'add' : UPDATES[name];
}

interface AtomicCall {
  name: AtomicName;
  span: Span;
  resultUsed: boolean;
}

export function lowerAtomic(context: Context, call: AtomicCall, place: MemoryPlace, operands: Scalar[]): Scalar[] {
  const variable = place.variable as Variable;
  offerSwitch(context, { kind: 'switch', variable, atomic: { family: familyOf(call.name, call.resultUsed) } });
  return context.builder.indivisible(() => readAndWrite(context, call, place, operands));
}

function readAndWrite(
  context: Context,
  { name, span, resultUsed }: AtomicCall,
  place: MemoryPlace,
  operands: Scalar[],
): Scalar[] {
  const { builder, ops } = context;
  const bounds = new Bounds(context, place, name === 'atomicLoad' ? 'load' : 'store');
  const cell = new Cell(context, place);
  const [word] = cell.words;
  const poll = resultUsed ? { span, atomic: true } : undefined;
  const old = bounds.loaded(cell.scalar, { code: builder.read('i', word, poll) });
  const results = [old];

  let wrote: Code = `${name !== 'atomicLoad'}`;
  if (name === 'atomicCompareExchangeWeak') {
    wrote = builder.read('b', ops.apply('eq', cell.scalar, old, operands[0]).code);
    const mayFail = builder.derive('u', `${controlCode('spuriousFailures')}!==0`);
    builder.when(mayFail, () => builder.set(wrote, `${wrote}&&!failsSpuriously()`)).disturbs = true;
    // A dropped exchange succeeds, or its retry loop would never end.
    if (bounds.dropped) wrote = ops.computed(BOOL, `${bounds.dropped}||${wrote}`).code;
    results.push({ code: wrote });
  }
  bounds.unlessDropped(() => {
    const operand = operands.at(-1);
    if (operand) {
      const update = UPDATES[name];
      const { code } = update ? ops.apply(update, cell.scalar, old, operand) : operand;
      const write = (): void => builder.effect(`${word}=${code};`, `${old.code}!==${code}`);
      if (wrote === 'true') write();
      else builder.when(wrote, write);
    }
    cell.announce({ span, kind: 'atomic', oldBits: [old.code], atomic: { name, resultUsed, wrote } });
  });
  return results;
}
