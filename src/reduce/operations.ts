// What each operation feeds to the accumulators.
import { F32_UNIT_EXPONENT } from '../numeric/exact-sum.js';
import type { Operation } from './types.js';

export interface OperationSpec {
  /** WGSL statements that take in one element: `a` and `b` are its bits, or those of a dot product's two factors. */
  take: string;
  sum?: 'values' | 'products';
  /** The result is the square root of the sum. */
  root?: boolean;
  /** The extreme that is kept, and the result for an empty input. */
  peak?: { of: 'min' | 'max'; neutral: number };
}

const MAX = { of: 'max', neutral: -Infinity } as const;

export const OPERATIONS: Record<Operation, OperationSpec> = {
  sum: { take: 'reduce_add(0u, a);', sum: 'values' },
  sums: { take: '', sum: 'values' },
  dot: { take: 'reduce_add_product(a, b);', sum: 'products' },
  norm1: { take: 'reduce_add(0u, a & 0x7fffffffu);', sum: 'values' },
  norm2: { take: 'reduce_add_product(a, a);', sum: 'products', root: true },
  min: { take: 'reduce_keep(b);', peak: { of: 'min', neutral: Infinity } },
  max: { take: 'reduce_keep(b);', peak: MAX },
  maxAbs: { take: 'reduce_keep(b & 0x7fffffffu);', peak: { of: 'max', neutral: 0 } },
  sumMax: { take: 'reduce_add(0u, a); reduce_keep(b);', sum: 'values', peak: MAX },
};

/** The bins that an exact term can reach, the bytes that a total needs, and the power of two that both count. */
export const EXACT_FORMATS = {
  values: { bins: 34, digits: 40, unitExponent: F32_UNIT_EXPONENT },
  products: { bins: 70, digits: 76, unitExponent: 2 * F32_UNIT_EXPONENT },
} as const;
