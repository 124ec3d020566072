// Logs the accesses that a run makes out of bounds: the first at each site, and how many.
import { type BoundsViolation, HOST, type Hooks, LANE, WORKGROUP } from '../hooks.js';

export interface Violation {
  site: Omit<BoundsViolation, 'index' | 'length'>;
  index: number;
  length: number;
  workgroup: number;
  lane: number;
  count: number;
}

export class BoundsLog {
  private readonly sites: Violation['site'][] = [];
  private seen: (Violation | undefined)[] = [];

  note(siteId: number, index: number, length: number, workgroup: number, lane: number): void {
    this.seen[siteId] ??= { site: this.sites[siteId], index, length, workgroup, lane, count: 0 };
    this.seen[siteId].count++;
  }

  /** Empties the log. */
  take(): Violation[] {
    const violations = this.seen.filter((violation) => violation !== undefined);
    this.seen = [];
    return violations;
  }

  /** The hooks of a kernel whose host has this object as `bounds`. */
  hooks(): Hooks {
    return {
      outOfBounds: ({ index, length, ...site }) =>
        `${HOST}.bounds.note(${this.sites.push(site) - 1}, ${index}, ${length}, ${WORKGROUP}, ${LANE});`,
    };
  }
}
