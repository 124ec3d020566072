// Running L1, L2 and L∞ norms of the finite values of a stream.

/** Squares of magnitudes beyond this, or below its inverse, could overflow or vanish. */
const SAFE_TO_SQUARE = 1e140;

/** Over the magnitudes of the finite values of one block. */
export interface BlockSums {
  sum: number;
  squares: number;
  largest: number;
  /** Whether that is all of the values. */
  finite: boolean;
}

function sumsOf(values: Float64Array): BlockSums {
  let sum = 0;
  let squares = 0;
  let largest = 0;
  let finite = true;
  for (let index = 0; index < values.length; index++) {
    const magnitude = Math.abs(values[index]);
    if (magnitude < Infinity) {
      sum += magnitude;
      squares += magnitude * magnitude;
      if (magnitude > largest) largest = magnitude;
    } else {
      finite = false;
    }
  }
  return { sum, squares, largest, finite };
}

export class Norms {
  l1 = 0;
  l2 = 0;
  linf = 0;

  /** A caller that has made `values` may have summed them on the way. */
  add(values: Float64Array, sums = sumsOf(values)): BlockSums {
    const { sum, squares, largest } = sums;
    const safe = largest === 0 || (largest < SAFE_TO_SQUARE && largest > 1 / SAFE_TO_SQUARE);
    this.l1 += sum;
    this.l2 = Math.hypot(this.l2, safe ? Math.sqrt(squares) : Math.hypot(...values.filter(Number.isFinite)));
    this.linf = Math.max(this.linf, largest);
    return sums;
  }
}
