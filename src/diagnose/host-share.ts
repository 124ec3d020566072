// Whether the host adds differences of its own. Once read-backs differ, its logs cannot tell, but a replay can.
import type { RunRecord } from '../runner/subject.js';
import { HOST, type TraceEvent } from '../trace/types.js';
import { firstHostDifference } from './blame.js';
import { differingNames } from './repeats.js';
import type { HostShare } from './report.js';

/** `replay` has the seed of `first`, and `differing` another result. Both were traced command by command. */
export function hostShareOf(first: RunRecord, replay: RunRecord, differing?: RunRecord): HostShare | undefined {
  if (first.adapter.engine === 'cpu') {
    return replay.digest === first.digest ? undefined : { outcome: 'some', names: differingNames(first, replay) };
  }
  const [a, b] = [replay.events ?? [], differing?.events ?? replay.events ?? []];
  return firstHostDifference(a, b) || heldByHost(a) !== heldByHost(b) ? { outcome: 'unknown' } : undefined;
}

/** The digests of the outputs that are no buffers. */
function heldByHost(events: readonly TraceEvent[]): string {
  return events
    .flatMap(({ kind, touches: [touch] }) => (kind === 'output' && touch.resource === HOST ? touch.before : []))
    .join();
}

/** The outputs and checkpointed values that differ whatever the device does. */
export function unsteadyNames(share: HostShare | undefined): string[] | undefined {
  return share?.outcome === 'some' ? share.names : undefined;
}
