// The ways in which float arithmetic may differ between correct devices, chosen for each line when a dispatch runs.
import type { Span } from '../base/source.js';

/**
 * - `rounding`: an inexact result goes to either neighbour. The choice depends only on the seed and on the exact result's
 *   magnitude, so cells that are mirror images stay so.
 * - `fusion`: a product is not rounded before it is added. Without this, even `fma` rounds it.
 * - `flush`: subnormal f32 operands from memory and results become zero, in all but sums and differences.
 * - `builtins`: division, roots and transcendental functions are off by about as much as a GPU's are.
 */
export const FREEDOMS = ['rounding', 'fusion', 'flush', 'builtins'] as const;
export type Freedom = (typeof FREEDOMS)[number];

export interface Variation {
  /** The seeds 2n and 2n + 1 choose opposite directions, so between them they move every inexact result. */
  seed: number;
  freedoms: readonly Freedom[];
  /** The lines on which they are taken; all by default. An operation is on the line where it starts. */
  lines?: ReadonlySet<number>;
  /** Fills in `DispatchResult.tallies`, which takes time. */
  tally?: boolean;
}

/**
 * Each has two tallies. A comparison: how often it ran, and how often it held. A sum or a difference: the total
 * magnitude of its last operand, and that of its result, which is far smaller where digits cancel.
 */
export interface TalliedSite {
  kind: 'comparison' | 'sum';
  span: Span;
}

/** The float operations of a kernel that was compiled with `variable`. */
export interface FloatSites {
  /** For each line with operations that may vary, the last of them. */
  lines: Map<number, Span>;
  /** In the order of `DispatchResult.tallies`. */
  tallied: TalliedSite[];
}
