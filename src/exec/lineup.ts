// Matching the devices of one run with those of another, and presenting them all as if they were one device.
import { type OutputLayout, type RunRecord, runDigest, type Values } from '../runner/subject.js';
import type { CapturedLaunch, Trace, TraceOptions } from '../trace/types.js';
import { type DeviceTrace, inSequence, joined } from './device-trace.js';

export class Lineup {
  /** Ranks, in the order in which the first run created the devices: later ones may use what earlier ones read. */
  private order?: number[];
  /** How many dispatches came before each device in the first run. */
  private offsets = [0];
  /** What led up to each captured dispatch. It tells which device a substitution is meant for. */
  private readonly histories = new Map<number, number>();

  /** The request in each device's own numbering. All devices get it, so they may capture more than is wanted. */
  localised(options: TraceOptions = {}): TraceOptions {
    const { capture, substitute, stepwise } = options;
    if (stepwise || this.offsets.length === 1) return options;
    const local = (dispatch: number): number => dispatch - (this.offsets.findLast((offset) => offset < dispatch) ?? 0);
    return {
      ...options,
      capture: capture && { ...capture, dispatches: capture.dispatches?.map(local) },
      substitute: substitute && {
        ...substitute,
        dispatch: local(substitute.dispatch),
        history: this.histories.get(substitute.dispatch),
      },
    };
  }

  record(devices: readonly DeviceTrace[], options: TraceOptions = {}): RunRecord {
    const ranked = devices.filter(({ trace }) => trace.host.sent.length > 0).sort(byIdentity);
    this.order ??= [...ranked.keys()].sort((a, b) => ranked[a].startedAtNs - ranked[b].startedAtNs);
    const ordered = this.order.length === ranked.length ? this.order.map((rank) => ranked[rank]) : ranked;
    const parts = inSequence(ordered.map(({ trace }) => untilLastReadBack(trace)));
    const trace = { ...joined(parts), ...wantedLaunches(parts, options) };
    if (this.offsets.length === 1) this.offsets = [0, ...parts.slice(0, -1).map(({ dispatches }) => dispatches)];
    if (this.offsets.length > 1) {
      for (const { at, history } of trace.launches ?? []) this.histories.set(at.dispatch, history);
    }

    const layouts: Record<string, OutputLayout> = {};
    const outputValues: Values = {};
    for (const device of ordered) {
      for (const [index, { digest, type, bytes }] of device.readBacks.entries()) {
        const name = `read-back ${index + 1}${ranked.length > 1 ? ` of device ${ranked.indexOf(device) + 1}` : ''}`;
        trace.outputs[name] = digest;
        // A program may well mean to compute a NaN, and has no way to tell detcheck so.
        layouts[name] = { type: type ?? 'u32', allowNaN: true };
        if (bytes) outputValues[name] = bytes;
      }
    }
    return {
      ...trace,
      digest: runDigest(trace),
      adapter: devices[0].adapter,
      usedReduce: false,
      layouts,
      outputValues,
    };
  }
}

/** By where a device was requested, then by what it was sent, then by what it gave back. */
function byIdentity(a: DeviceTrace, b: DeviceTrace): number {
  const digests = ({ readBacks }: DeviceTrace): string[] => readBacks.map(({ digest }) => digest);
  return (
    compareLists([a.site], [b.site]) ||
    compareLists(a.trace.host.sent, b.trace.host.sent) ||
    compareLists(digests(a), digests(b))
  );
}

function compareLists<Item>(a: readonly Item[], b: readonly Item[]): number {
  const at = a.findIndex((item, index) => item !== b[index]);
  if (at < 0 || at === b.length) return a.length - b.length;
  return a[at] < b[at] ? -1 : 1;
}

/** What is sent later cannot reach an output, and how much of it is journalled depends on how the program ends. */
function untilLastReadBack(trace: Trace): Trace {
  const { sent, received } = trace.host;
  return {
    ...trace,
    host: { sent: sent.slice(0, received.at(-1)?.afterSends ?? 0), received },
    events: trace.events?.slice(0, trace.events.findLastIndex(({ kind }) => kind === 'output') + 1),
  };
}

/** Another run goes on from `captureStoppedAt`, so that always lies past the first dispatch that was asked for. */
function wantedLaunches(parts: readonly Trace[], { capture }: TraceOptions): Partial<Trace> {
  const stops = parts.flatMap(({ captureStoppedAt }) => captureStoppedAt ?? []);
  const captureStoppedAt = stops.length > 0 ? Math.max(stops[0], (capture?.dispatches?.[0] ?? 0) + 1) : undefined;
  const wanted = capture?.dispatches && new Set(capture.dispatches);
  const isWanted = ({ at }: CapturedLaunch): boolean =>
    at.dispatch < (captureStoppedAt ?? Infinity) && (wanted?.has(at.dispatch) ?? true);
  const all = parts.flatMap((part) => part.launches ?? []);
  const launches = capture?.firstOfKernels ? all : all.filter(isWanted);
  return { launches, captureStoppedAt };
}
