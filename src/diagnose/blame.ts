// Following a difference in the outputs backwards, command by command, to the dispatches that made it.
import { HOST, type Touch, type TraceEvent } from '../trace/types.js';
import type { Unmoved } from './stale.js';

/** A dispatch with equal inputs and unequal outputs. */
export interface Source {
  event: TraceEvent;
  /** What it wrote that differs and matters. */
  label: string;
}

export interface Blame {
  /** Earliest first. A difference that never reaches an output is not among them. */
  sources: Source[];
  /** Every dispatch through which a difference flows to an output. */
  carriers: Set<number>;
}

/** Byte ranges, one for each resource, whose differences reach an output. */
class Suspects {
  private readonly ranges = new Map<number, { start: number; end: number }>();

  add({ resource, offset, size }: Touch): void {
    const { start, end } = this.ranges.get(resource) ?? { start: Infinity, end: 0 };
    this.ranges.set(resource, { start: Math.min(start, offset), end: Math.max(end, offset + size) });
  }

  overlaps({ resource, offset, size }: Touch): boolean {
    const range = this.ranges.get(resource);
    return range !== undefined && (size === 0 || (offset < range.end && range.start < offset + size));
  }

  clear({ resource, offset, size }: Touch): void {
    const range = this.ranges.get(resource);
    if (range && offset <= range.start && range.end <= offset + size) this.ranges.delete(resource);
  }
}

export function blame(a: readonly TraceEvent[], b: readonly TraceEvent[], unmoved: Unmoved = new Map()): Blame {
  const shared = sharedLength(a, b);
  const suspects = new Suspects();
  // Past the point where the commands differ nothing lines up, and the host's decision is the difference to explain.
  if (shared < Math.max(a.length, b.length)) {
    suspects.add({ resource: HOST, label: 'host', offset: 0, size: 1, reads: true });
  }
  const sources: Source[] = [];
  const carriers = new Set<number>();

  for (let index = shared - 1; index >= 0; index--) {
    const event = a[index];
    const pairs = event.touches.map((touch, at) => [touch, b[index].touches[at]]);
    const unequalInputs = pairs.filter(([x, y]) => x.reads && x.before !== y.before).map(([x]) => x);
    const writes = pairs.filter(([x]) => x.after !== undefined && suspects.overlaps(x));
    const culprits = writes.filter(([x, y]) => x.after !== y.after && (x.after !== x.before || y.after !== y.before));
    // What stood there before matters only if it differed and may have been left in place.
    for (const [x, y] of writes) if (x.after === y.after || x.before === y.before) suspects.clear(x);
    if (event.kind !== 'output' && culprits.length === 0) continue;
    if (event.kind === 'dispatch' && unmoved.has(event.dispatch)) {
      const label = unmoved.get(event.dispatch);
      if (label === undefined) continue;
      // It differs by itself, which explains its results better than stale bytes around them do.
      for (const [x] of culprits) suspects.clear(x);
      sources.push({ event, label });
      continue;
    }
    for (const input of unequalInputs) suspects.add(input);
    if (event.kind !== 'dispatch') continue;
    carriers.add(event.dispatch);
    const fresh = culprits.find(([x, y]) => x.before === y.before);
    if (unequalInputs.length === 0 && fresh) sources.push({ event, label: fresh[0].label });
  }
  return { sources: sources.reverse(), carriers };
}

/** The first upload whose data differs, or the first command that does. */
export function firstHostDifference(
  a: readonly TraceEvent[],
  b: readonly TraceEvent[],
): { what: 'data' | 'command'; event: TraceEvent } | undefined {
  const [x, y] = [a, b].map((events) => events.filter(({ kind }) => kind !== 'readback' && kind !== 'output'));
  const shared = sharedLength(x, y);
  const upload = x
    .slice(0, shared)
    .find(({ kind, touches }, index) => kind === 'upload' && touches[0].before !== y[index].touches[0].before);
  if (upload) return { what: 'data', event: upload };
  const event = x[shared] ?? y[shared];
  return event && { what: 'command', event };
}

/** Makes commands that differ only in their choice of buffers line up. The digests still tell what those held. */
export function withoutBufferChoice(events: readonly TraceEvent[] = []): TraceEvent[] {
  return events.map((event) => ({ ...event, command: event.unbound ?? 0 }));
}

/** Whether the host sent the same data and commands, but for its choice of buffers, until it read back something else. */
export function differOnlyInBufferChoice(...runs: [TraceEvent[] | undefined, TraceEvent[] | undefined]): boolean {
  const [a, b] = runs.map(withoutBufferChoice);
  const [x, y] = [a, b].map((events) => events.filter(({ kind }) => kind === 'readback'));
  const parting = x.findIndex(({ touches }, index) => touches[0].before !== y[index]?.touches[0].before);
  if (parting < 0 || parting >= y.length) return false;
  return !firstHostDifference(a.slice(0, a.indexOf(x[parting])), b.slice(0, b.indexOf(y[parting])));
}

function sharedLength(a: readonly TraceEvent[], b: readonly TraceEvent[]): number {
  const index = a.findIndex((event, at) => {
    const other = b[at];
    return (
      event.kind !== other?.kind ||
      event.command !== other.command ||
      event.name !== other.name ||
      event.touches.length !== other.touches.length
    );
  });
  return index < 0 ? a.length : index;
}
