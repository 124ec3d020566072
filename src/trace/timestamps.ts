// Following query results through copies. They differ from run to run by nature, so read-backs leave them out.
import { type Copy, type Dispatch, regionAt } from './commands.js';
import type { Region, Resource } from './resources.js';

interface Range {
  start: number;
  end: number;
}

export class Timestamps {
  private readonly ranges = new WeakMap<Resource, Range[]>();
  private anyResolved = false;

  copied({ name, from, to }: Copy): void {
    this.anyResolved ||= name === 'resolveQuerySet';
    if (!this.anyResolved) return;
    const carried = name === 'copyBufferToBuffer' && from ? this.within(from) : [];
    this.overwritten(to, name === 'resolveQuerySet' ? [{ start: 0, end: to.size }] : carried);
  }

  /** What a shader may have written is compared. */
  dispatched({ groups }: Dispatch): void {
    if (!this.anyResolved) return;
    for (const bound of groups.filter((each) => each !== undefined)) {
      for (const { binding, region } of bound.group.regions) {
        if (this.ranges.has(region.resource)) this.overwritten(regionAt(bound, binding) as Region);
      }
    }
  }

  /** `inner` counts from the start of the region. */
  overwritten({ resource, offset, size }: Region, inner: readonly Range[] = []): void {
    if (!this.anyResolved) return;
    const kept = (this.ranges.get(resource) ?? []).flatMap(({ start, end }) => [
      { start, end: Math.min(end, offset) },
      { start: Math.max(start, offset + size), end },
    ]);
    const added = inner.map(({ start, end }) => ({ start: start + offset, end: end + offset }));
    this.ranges.set(resource, [...kept, ...added].filter(isNotEmpty));
  }

  /** The region's bytes with zeros for query results. Undefined if the rest is only zeros, as in an unused tail. */
  masked(region: Region, bytes: Uint8Array): Uint8Array | undefined {
    const ranges = this.within(region);
    if (ranges.length === 0) return bytes;
    const copy = bytes.slice();
    for (const { start, end } of ranges) copy.fill(0, start, end);
    return copy.some((byte) => byte !== 0) ? copy : undefined;
  }

  private within({ resource, offset, size }: Region): Range[] {
    return (this.ranges.get(resource) ?? [])
      .map(({ start, end }) => ({ start: Math.max(start - offset, 0), end: Math.min(end - offset, size) }))
      .filter(isNotEmpty);
  }
}

function isNotEmpty({ start, end }: Range): boolean {
  return start < end;
}
