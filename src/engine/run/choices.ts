// The seeded choices of one dispatch. A dispatch may last a microsecond, so they come from a counter and a hash,
// which cost nothing to set up.
import type { Order } from '../schedule.js';

function scramble(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x7feb352d);
  const twice = Math.imul(once ^ (once >>> 15), 0x846ca68b);
  return twice ^ (twice >>> 16);
}

export class Choices {
  private counter = 0;

  reset(seed: number, salt: number): void {
    this.counter = scramble(scramble(seed | 0) + salt);
  }

  word(): number {
    this.counter = (this.counter + 0x9e3779b9) | 0;
    return scramble(this.counter);
  }

  below(limit: number): number {
    return ((this.word() >>> 0) * 2 ** -32 * limit) | 0;
  }
}

/** An order of the numbers below a count, which takes no memory however many there are. */
export class Sequence {
  private order: Order = 'forward';
  private count = 0;
  private key = 0;
  private starved = 0;
  private bits = 0;

  reset(order: Order, count: number, choices: Choices): void {
    this.order = order;
    this.count = count;
    this.key = choices.word();
    this.starved = choices.below(count);
    this.bits = 32 - Math.clz32(count - 1);
  }

  at(turn: number): number {
    const { order, count, starved } = this;
    if (order === 'forward') return turn;
    if (order === 'reverse') return count - 1 - turn;
    if (order === 'starve') return turn === count - 1 ? starved : turn + (turn < starved ? 0 : 1);
    // Every operation permutes the numbers of `bits` bits. Repeating them until one is in range permutes that range.
    const { key, bits } = this;
    const mask = ~(-1 << bits);
    const shift = (bits + 1) >> 1;
    let value = turn;
    do {
      for (let round = 0; round < 24; round += 8) {
        value = (Math.imul(value, 0x2c1b3c6d) + (key >> round)) & mask;
        value ^= value >> shift;
      }
    } while (value >= count);
    return value;
  }
}
