// The block's inputs, drawn as a C++ program with libstdc++ draws them, and its reductions in a serial f64 loop.
import type { Triple } from 'detcheck';

export const GHOST_LAYERS = 2;
const SEED = 13;
const STATE_WORDS = 624;

export interface Block {
  /** Ghost cells included. */
  shape: Triple;
  a: Float32Array;
  b: Float32Array;
  /** Over the inner cells. */
  expected: { sum: number; max: number; dot: number };
}

/** `std::mt19937`. */
function mersenneTwister(seed: number): () => number {
  const state = new Uint32Array(STATE_WORDS);
  state[0] = seed;
  for (let i = 1; i < STATE_WORDS; i++) state[i] = Math.imul(1812433253, state[i - 1] ^ (state[i - 1] >>> 30)) + i;
  let i = 0;
  return () => {
    const next = (i + 1) % STATE_WORDS;
    const joined = (state[i] & 0x80000000) | (state[next] & 0x7fffffff);
    state[i] = state[(i + 397) % STATE_WORDS] ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    let word = state[i];
    i = next;
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  };
}

function reduceInnerCells([width, height, depth]: Triple, a: Float32Array, b: Float32Array): Block['expected'] {
  let [sum, max, dot] = [0, 0, 0];
  for (let z = GHOST_LAYERS; z < depth - GHOST_LAYERS; z++) {
    for (let y = GHOST_LAYERS; y < height - GHOST_LAYERS; y++) {
      for (let x = GHOST_LAYERS; x < width - GHOST_LAYERS; x++) {
        const cell = x + width * (y + height * z);
        sum += a[cell];
        max = Math.max(max, Math.abs(a[cell]));
        dot += a[cell] * b[cell];
      }
    }
  }
  return { sum, max, dot };
}

export function shapeOf({ nx, ny, nz }: Record<'nx' | 'ny' | 'nz', number>): Triple {
  return [nx + 2 * GHOST_LAYERS, ny + 2 * GHOST_LAYERS, nz + 2 * GHOST_LAYERS];
}

/** Drawing a large block takes far longer than reducing it, so repeats share the last one. */
let lastBlock: Block | undefined;

export function blockOf(shape: Triple): Block {
  if (lastBlock?.shape.join() === shape.join()) return lastBlock;
  const nextWord = mersenneTwister(SEED);
  // `std::uniform_real_distribution<float>(-1, 1)`.
  const draw = (): number => 2 * Math.min(Math.fround(nextWord()) / 2 ** 32, 1 - 2 ** -24) - 1;
  const a = new Float32Array(shape[0] * shape[1] * shape[2]);
  const b = new Float32Array(a.length);
  for (let cell = 0; cell < a.length; cell++) {
    a[cell] = draw();
    b[cell] = draw();
  }
  lastBlock = { shape, a, b, expected: reduceInnerCells(shape, a, b) };
  return lastBlock;
}
