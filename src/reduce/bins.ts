// How an exact reduction keeps the invocations of a workgroup from meeting at one bin.

import { floorPowerOfTwo, roundUp } from '../numeric/multiples.js';

/** The workgroup memory that every device has, less a margin for the kernels' other variables. */
const BIN_BYTES = 16384 - 1024;
/** GPUs serve this many banks of workgroup memory at once, one invocation each. */
const BANKS = 32;
/** Longer shuffles cost more instructions than they save in waiting. */
const MAX_SHUFFLE = 8;
/** For a small input, clearing and folding more copies would cost more than it saves. */
const SMALL_COPIES = 4;

export interface BinLayout {
  /** Of each term's bins. */
  copies: number;
  /** Words in a row, which holds one bin of every term and copy. */
  columns: number;
  /** Invocations that share a copy add up to this many terms in different orders. */
  shuffle: number;
}

export function layOutBins(terms: number, bins: number, small: boolean): BinLayout {
  const room = Math.floor(BIN_BYTES / 4 / bins);
  const copies = floorPowerOfTwo(Math.min(room / terms, small ? SMALL_COPIES : BANKS));
  if (small) return { copies, columns: terms * copies, shuffle: 1 };
  const columns = Math.min(roundUp(terms * copies, BANKS), room);
  return { copies, columns, shuffle: Math.min(BANKS / copies, MAX_SHUFFLE) };
}

function addCalls(targets: string[], values: string[]): string[] {
  if (targets.length < 4) return targets.map((target, index) => `reduce_add(${target}, ${values[index]});`);
  const call = `reduce_add_four(vec4u(${targets.slice(0, 4).join(', ')}), vec4u(${values.slice(0, 4).join(', ')}));`;
  return [call, ...addCalls(targets.slice(4), values.slice(4))];
}

/**
 * WGSL that adds each element of `values` to its term. It is written out, and shuffles by swapping, because indexing at
 * run time would move the values out of registers.
 */
export function addTerms(terms: number, { copies, shuffle }: Omit<BinLayout, 'columns'>): string[] {
  const lines = shuffle > 1 ? [`let turn = reduce_lane / ${copies}u;`] : [];
  for (let first = 0, size = 0; first < terms; first += size) {
    size = floorPowerOfTwo(Math.min(shuffle, terms - first));
    let names = Array.from({ length: size }, (_, index) => `bitcast<u32>(values[${first + index}])`);
    for (let bit = 1; bit < size; bit *= 2) {
      const before = names;
      names = before.map((_, index) => `swapped_${bit}_${first + index}`);
      lines.push(
        ...names.map(
          (name, index) => `let ${name} = select(${before[index]}, ${before[index ^ bit]}, (turn & ${bit}u) != 0u);`,
        ),
      );
    }
    const targets = names.map((_, index) => (size > 1 ? `${first}u + (${index}u ^ (turn % ${size}u))` : `${first}u`));
    lines.push(...addCalls(targets, names));
  }
  return lines;
}
