// The built-ins that count, find and move the bits of integers.
import { U32 } from '../types.js';
import type { Operation } from './algebra.js';
import { type Calculator, componentwise } from './calculator.js';
import { primitives, uniform } from './numeric.js';

/** The index of the highest set bit, or all ones if there is none. */
function highestBit<V>(c: Calculator<V>, x: V): V {
  return c.sub(c.number(31), c.apply('countLeadingZeros', x));
}

/** A bit field cut to fit a word, with the count of bits outside it. */
function fieldOf<V>(u: Calculator<V>, offset: V, count: V): { start: V; spare: V; isEmpty: V } {
  const wordBits = u.number(32);
  const start = u.apply('min', offset, wordBits);
  const width = u.apply('min', count, u.sub(wordBits, start));
  return { start, spare: u.sub(wordBits, width), isEmpty: u.apply('eq', width, u.number(0)) };
}

const firstLeadingBit = componentwise((c, x) => {
  if (c.type === U32) return highestBit(c, x);
  return highestBit(c, c.apply('xor', x, c.apply('shr', x, c.as(U32).number(31))));
});

const firstTrailingBit = componentwise((c, x) => highestBit(c, c.apply('and', x, c.sub(c.number(0), x))));

const countTrailingZeros = componentwise((c, x) =>
  c.apply('countOneBits', c.apply('and', c.apply('not', x), c.sub(x, c.number(1)))),
);

const extractBits = componentwise((c, x, offset, count) => {
  const u = c.as(U32);
  const { start, spare, isEmpty } = fieldOf(u, offset, count);
  return c.select(c.apply('shr', c.apply('shl', x, u.sub(spare, start)), spare), c.number(0), isEmpty);
});

const insertBits = componentwise((c, x, inserted, offset, count) => {
  const u = c.as(U32);
  const { start, spare, isEmpty } = fieldOf(u, offset, count);
  const mask = c.from(U32, u.apply('shl', u.apply('shr', u.number(0xffffffff), spare), start));
  const changes = c.apply('and', c.apply('xor', x, c.apply('shl', inserted, start)), mask);
  return c.select(c.apply('xor', x, changes), x, isEmpty);
});

export const BITS: Record<string, Operation> = {
  ...primitives('bits', 1, ['countOneBits', 'countLeadingZeros', 'reverseBits']),
  countTrailingZeros: uniform('bits', 1, countTrailingZeros),
  firstLeadingBit: uniform('bits', 1, firstLeadingBit),
  firstTrailingBit: uniform('bits', 1, firstTrailingBit),
  extractBits: { domain: 'bits', overloads: ['T S<u32> S<u32> : T'], formula: extractBits },
  insertBits: { domain: 'bits', overloads: ['T T S<u32> S<u32> : T'], formula: insertBits },
};
