// Running L1, L2 and L∞ norms of the finite values of a stream.

/** Squares of magnitudes beyond this, or below its inverse, could overflow or vanish. */
const SAFE_TO_SQUARE = 1e140;

export class Norms {
  l1 = 0;
  l2 = 0;
  linf = 0;

  /** Returns whether all of `values` were finite, and their largest finite magnitude. */
  add(values: Float64Array): { finite: boolean; largest: number } {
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
    const safe = largest === 0 || (largest < SAFE_TO_SQUARE && largest > 1 / SAFE_TO_SQUARE);
    this.l1 += sum;
    this.l2 = Math.hypot(this.l2, safe ? Math.sqrt(squares) : Math.hypot(...values.filter(Number.isFinite)));
    this.linf = Math.max(this.linf, largest);
    return { finite, largest };
  }
}
