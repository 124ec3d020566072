// Carries out a subgroup or quad operation for the invocations that have met at it.
import type { Primitive } from '../../wgsl/operations/algebra.js';
import { f16FromBits, f16ToBits, f32FromBits, f32ToBits, primitiveFunction } from '../../wgsl/operations/primitives.js';
import type { SubgroupName } from '../../wgsl/tree.js';
import type { ScalarKind } from '../../wgsl/types.js';
import { EXCHANGE } from '../control.js';
import type { SubgroupOperation } from '../steps.js';

/** Fills in the results of `lanes[0..count]`, which are ascending and in one subgroup. */
export type Exchange = (lanes: Uint16Array, count: number) => void;

export interface ExchangeTables {
  state: Int32Array;
  /** The word at which the tables start. */
  start: number;
  invocations: number;
  subgroupSize: number;
}

const same = (value: number): number => value;
const CODECS: Record<ScalarKind, [decode: (word: number) => number, encode: (value: number) => number]> = {
  bool: [same, same],
  i32: [same, same],
  u32: [(word) => word >>> 0, same],
  f32: [f32FromBits, (value) => (Number.isNaN(value) ? 0x7fc00000 : f32ToBits(value))],
  f16: [f16FromBits, (value) => (Number.isNaN(value) ? 0x7e00 : f16ToBits(value))],
};

/** The subgroup invocation id whose operand an invocation gets, from its own, its selector and the first active one. */
const SOURCES: Partial<Record<SubgroupName, (id: number, selector: number, first: number) => number>> = {
  subgroupBroadcast: (_, selector) => selector,
  subgroupBroadcastFirst: (_, __, first) => first,
  subgroupShuffle: (_, selector) => selector,
  subgroupShuffleUp: (id, selector) => id - selector,
  subgroupShuffleDown: (id, selector) => id + selector,
  subgroupShuffleXor: (id, selector) => id ^ selector,
  quadBroadcast: (id, selector) => (id & ~3) + selector,
  quadSwapX: (id) => id ^ 1,
  quadSwapY: (id) => id ^ 2,
  quadSwapDiagonal: (id) => id ^ 3,
};

export function exchangeFor(operation: SubgroupOperation, tables: ExchangeTables): Exchange {
  const { name, scalar, components } = operation;
  const { state, start, invocations, subgroupSize } = tables;
  const [operands, selectors, results] = [EXCHANGE.operands, EXCHANGE.selector, EXCHANGE.results].map(
    (table) => start + table * invocations,
  );
  const mask = subgroupSize - 1;
  const tablesEnd = components * invocations;

  if (name === 'subgroupElect') {
    return (lanes, count) => {
      for (let at = 0; at < count; at++) state[results + lanes[at]] = at === 0 ? 1 : 0;
    };
  }
  if (name === 'subgroupBallot') {
    return (lanes, count) => {
      for (let word = 0; word < 4; word++) {
        let bits = 0;
        for (let at = 0; at < count; at++) {
          const id = lanes[at] & mask;
          if (id >> 5 === word) bits |= state[operands + lanes[at]] << id;
        }
        for (let at = 0; at < count; at++) state[results + word * invocations + lanes[at]] = bits;
      }
    };
  }

  const sourceOf = SOURCES[name];
  if (sourceOf) {
    const active = new Uint8Array(subgroupSize);
    return (lanes, count) => {
      for (let at = 0; at < count; at++) active[lanes[at] & mask] = 1;
      for (let at = 0; at < count; at++) {
        const lane = lanes[at];
        const source = sourceOf(lane & mask, state[selectors + lane], lanes[0] & mask);
        // What an inactive or absent invocation gives is indeterminate. Here it is zero.
        const isActive = source >= 0 && source < subgroupSize && active[source] === 1;
        for (let table = 0; table < tablesEnd; table += invocations) {
          state[results + table + lane] = isActive ? state[operands + table + (lane & ~mask) + source] : 0;
        }
      }
      for (let at = 0; at < count; at++) active[lanes[at] & mask] = 0;
    };
  }

  const [, scan, verb] = /^subgroup(Inclusive|Exclusive)?(\w+)$/.exec(name) as RegExpExecArray;
  const primitive = ({ All: 'and', Any: 'or' }[verb] ?? verb.toLowerCase()) as Primitive;
  const combine = primitiveFunction(primitive, scalar);
  const [decode, encode] = CODECS[scalar.scalar];
  const identity = primitive === 'mul' ? 1 : 0;
  return (lanes, count) => {
    for (let table = 0; table < tablesEnd; table += invocations) {
      let total = identity;
      for (let at = 0; at < count; at++) {
        const before = total;
        const value = decode(state[operands + table + lanes[at]]);
        total = at === 0 ? value : combine(total, value, 0);
        if (scan) state[results + table + lanes[at]] = encode(scan === 'Inclusive' ? total : before);
      }
      if (scan) continue;
      const word = encode(total);
      for (let at = 0; at < count; at++) state[results + table + lanes[at]] = word;
    }
  };
}
