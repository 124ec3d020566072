// Joining traces end to end: the pieces of one device's journal, and then the devices of one run.
import { HOST, type LaunchClass, type Survey, type Trace } from '../trace/types.js';
import type { Header, Journal, ReadBack } from './journal.js';

export interface DeviceTrace extends Header {
  trace: Trace;
  readBacks: ReadBack[];
}

export function deviceTrace({ header, pieces }: Journal): DeviceTrace {
  return {
    ...header,
    trace: joined(pieces.map(({ trace }) => trace)),
    readBacks: pieces.flatMap((piece) => piece.readBacks),
  };
}

/** Each part counts on from the one before. */
export function joined(parts: readonly Trace[]): Trace {
  const surveys = parts.flatMap(({ survey }) => survey ?? []);
  const last = parts.at(-1);
  return {
    dispatches: last?.dispatches ?? 0,
    renderPasses: last?.renderPasses ?? 0,
    kernels: Object.fromEntries(parts.flatMap(({ kernels }) => Object.entries(kernels))),
    steps: [],
    outputs: {},
    finalStep: 1,
    host: { sent: parts.flatMap(({ host }) => host.sent), received: parts.flatMap(({ host }) => host.received) },
    survey: surveys.length > 0 ? joinedSurveys(surveys) : undefined,
    events: parts.flatMap(({ events }) => events ?? []),
    launches: parts.flatMap(({ launches }) => launches ?? []),
    captureStoppedAt: parts.find(({ captureStoppedAt }) => captureStoppedAt !== undefined)?.captureStoppedAt,
    uncapturable: Object.fromEntries(parts.flatMap(({ uncapturable }) => Object.entries(uncapturable ?? {}))),
  };
}

/** Renumbers each device's trace so that it counts on from the one before. */
export function inSequence(traces: readonly Trace[]): Trace[] {
  const before = { dispatches: 0, sends: 0, renderPasses: 0 };
  return traces.map((trace, index) => {
    const { dispatches, sends, renderPasses } = before;
    const { host, survey, events, launches, captureStoppedAt } = trace;
    const moved = <Item extends { dispatch: number }>(item: Item): Item => ({
      ...item,
      dispatch: item.dispatch + dispatches,
    });
    const resourceId = (id: number): number => (id === HOST ? HOST : id * traces.length + index);
    before.dispatches += trace.dispatches;
    before.sends += host.sent.length;
    before.renderPasses += trace.renderPasses;
    return {
      ...trace,
      dispatches: dispatches + trace.dispatches,
      renderPasses: renderPasses + trace.renderPasses,
      host: {
        sent: host.sent,
        received: host.received.map((each) => ({ ...each, afterSends: each.afterSends + sends })),
      },
      survey: survey && {
        ...survey,
        classes: survey.classes.map((each) => ({
          ...each,
          firstDispatch: each.firstDispatch + dispatches,
          lastDispatch: each.lastDispatch + dispatches,
        })),
        findings: survey.findings.map((finding) => ({ ...finding, at: moved(finding.at) })),
      },
      events: events?.map((event) => ({
        ...moved(event),
        touches: event.touches.map((touch) => ({ ...touch, resource: resourceId(touch.resource) })),
      })),
      launches: launches?.map((launch) => ({ ...launch, at: moved(launch.at) })),
      captureStoppedAt: captureStoppedAt && captureStoppedAt + dispatches,
    };
  });
}

function joinedSurveys(surveys: readonly Survey[]): Survey {
  const classes = new Map<string, LaunchClass>();
  for (const later of surveys.flatMap((survey) => survey.classes)) {
    const earlier = classes.get(later.key);
    classes.set(
      later.key,
      earlier ? { ...earlier, count: earlier.count + later.count, lastDispatch: later.lastDispatch } : later,
    );
  }
  return {
    kernels: surveys.flatMap(({ kernels }) => kernels),
    classes: [...classes.values()],
    findings: surveys.flatMap(({ findings }) => findings),
    shaderFiles: [...new Set(surveys.flatMap(({ shaderFiles }) => shaderFiles))],
  };
}
