// The order-independent accumulate that users put into their own kernels: its WGSL, and decoding its cells on the host.
import { InputError } from '../base/errors.js';
import { F32_UNIT_EXPONENT, roundScaled } from '../numeric/exact-sum.js';
import { checkInteger, checkKeys } from './inputs.js';
import { bitsLiteral, KERNEL_FILES } from './kernels.js';
import { totalOf } from './partial.js';

export interface AccumulatorOptions {
  /** Where the cells' buffer is bound. The group defaults to 0. */
  binding: number;
  group?: number;
  /** Starts every name in the WGSL, as in `accumulate_add`. Accumulators in one shader need different names. */
  name?: string;
  /** Terms are rounded to multiples of this, lowered to a power of two. By default nothing is rounded. */
  resolution?: number;
  /** A term as large as this, raised to a power of two, overflows its cell. By default every finite term fits. */
  limit?: number;
}

export interface AccumulatedCells {
  /** Each total, rounded once. A cell that overflowed holds an infinity or NaN. */
  values: Float64Array;
  /** The indices of those cells. */
  overflowed: number[];
}

export interface Accumulator {
  /** Declares the buffer and `NAME_add(cell, value)`, `NAME_value(cell)` and `NAME_overflowed(cell)`. */
  wgsl: string;
  /** A cell whose bytes are all zero is empty. */
  bytesPerCell: number;
  decode(cells: ArrayBuffer): AccumulatedCells;
}

const F32_LIMIT_EXPONENT = 128;

function exponentRange({
  resolution = 2 ** F32_UNIT_EXPONENT,
  limit = Infinity,
}: AccumulatorOptions): [number, number] {
  const unit = Math.max(Math.floor(Math.log2(resolution)), F32_UNIT_EXPONENT);
  const top = Math.min(Math.ceil(Math.log2(limit)), F32_LIMIT_EXPONENT);
  if (resolution > 0 && limit > 0 && unit < top) return [unit, top];
  throw new InputError(
    `An accumulator needs 0 < resolution < limit in the range of f32, not ${resolution} and ${limit}.`,
  );
}

export function createAccumulator(options: AccumulatorOptions): Accumulator {
  checkKeys('An accumulator', options, ['binding', 'group', 'name', 'resolution', 'limit']);
  const { binding, group = 0, name = 'accumulate' } = options;
  if (!/^\p{XID_Start}\p{XID_Continue}*$/u.test(name) || name === 'reduce') {
    throw new InputError(`An accumulator's name must be a WGSL identifier other than "reduce", not "${name}".`);
  }
  const [unitExponent, limitExponent] = exponentRange(options);
  // Signed digits that hold any one term, then a word for carries and flags.
  const words = Math.ceil((limitExponent - unitExponent + 1) / 32) + 1;
  const bytesPerCell = 4 * words;
  const place = `@group(${checkInteger('group', group, 0, 2 ** 31)}) @binding(${checkInteger('binding', binding, 0, 2 ** 31)})`;
  const wgsl = [
    `${place} var<storage, read_write> accumulate_cells: array<atomic<i32>>;`,
    `const accumulate_WORDS = ${words}u;`,
    `const accumulate_DROPPED_BITS = ${unitExponent - F32_UNIT_EXPONENT}u;`,
    `const accumulate_LIMIT = ${bitsLiteral(2 ** limitExponent)};`,
    KERNEL_FILES['kernels/accumulate.wgsl'],
    KERNEL_FILES['kernels/round.wgsl'],
  ]
    .join('\n')
    .replace(/\b(accumulate|reduce)_/g, `${name}_`);

  function decode(cells: ArrayBuffer): AccumulatedCells {
    if (cells.byteLength % bytesPerCell !== 0) {
      throw new InputError(
        `${cells.byteLength} bytes are not a whole number of ${bytesPerCell}-byte accumulator cells.`,
      );
    }
    const values = new Float64Array(cells.byteLength / bytesPerCell).map((_, cell) => {
      const digits = new Int32Array(cells, cell * bytesPerCell, words);
      const last = digits[words - 1];
      const { units, notFinite } = totalOf(digits.with(-1, last >> 2), 32, last & 3);
      return notFinite === 0 ? roundScaled(units, unitExponent, 'f64') : notFinite;
    });
    return { values, overflowed: [...values.keys()].filter((cell) => !Number.isFinite(values[cell])) };
  }

  return { wgsl, bytesPerCell, decode };
}
