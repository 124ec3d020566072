// What each operation feeds to the accumulators.
import { F32_UNIT_EXPONENT } from '../numeric/exact-sum.js';
import type { Operation } from './types.js';

export interface OperationSpec {
  /** WGSL statements that take in four elements: `a` and `b` are their bits, or those of a dot product's two factors. */
  take: string;
  sum?: 'values' | 'products';
  /** The result is the square root of the sum. */
  root?: boolean;
  /** The extreme that is kept, and the result for an empty input. */
  peak?: { of: 'min' | 'max'; neutral: number };
}

const MAX = { of: 'max', neutral: -Infinity } as const;

export const OPERATIONS: Record<Operation, OperationSpec> = {
  sum: { take: 'reduce_add_four(vec4u(), a);', sum: 'values' },
  sums: { take: '', sum: 'values' },
  dot: { take: 'reduce_add_products(a, b);', sum: 'products' },
  norm1: { take: 'reduce_add_four(vec4u(), a & vec4u(0x7fffffffu));', sum: 'values' },
  norm2: { take: 'reduce_add_products(a, a);', sum: 'products', root: true },
  min: { take: 'reduce_keep(b);', peak: { of: 'min', neutral: Infinity } },
  max: { take: 'reduce_keep(b);', peak: MAX },
  maxAbs: { take: 'reduce_keep(b & vec4u(0x7fffffffu));', peak: { of: 'max', neutral: 0 } },
  sumMax: { take: 'reduce_add_four(vec4u(), a); reduce_keep(b);', sum: 'values', peak: MAX },
};

/** The 16-bit limbs of an exact term, the bins that they reach, a total's bytes, and the power of two that all count. */
export const EXACT_FORMATS = {
  values: { limbs: 2, bins: 34, digits: 40, unitExponent: F32_UNIT_EXPONENT },
  products: { limbs: 4, bins: 70, digits: 76, unitExponent: 2 * F32_UNIT_EXPONENT },
} as const;
