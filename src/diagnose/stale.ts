// Stale bytes. A pooled buffer holds whatever was last in it, so two runs can bind different bytes that the kernel never
// reads. Digests cannot tell, but running the launch on both inputs, under one schedule, can.
import { DetcheckError } from '../base/errors.js';
import { copyOfBinding } from '../base/launch.js';
import { compileKernel } from '../engine/kernel.js';
import { sameContents } from '../runner/launch.js';
import type { RunRecord } from '../runner/subject.js';
import type { CapturedLaunch, TraceEvent } from '../trace/types.js';
import { programOf } from '../wgsl/shader.js';
import { firstWrittenDifference } from './element.js';
import type { Investigation } from './investigation.js';

const MOST_LAUNCHES = 16;
const CAPTURE_BYTES = 2 ** 28;
const REPLAY_MS = 10_000;

/** Dispatches whose results do not depend on how their inputs differ. Each names what it made differ by itself, if anything. */
export type Unmoved = Map<number, string | undefined>;

/** Looks at the first few of `dispatches`, which ascend. */
export async function findUnmoved(
  investigation: Investigation,
  dispatches: readonly number[],
  seeds: [number, number],
): Promise<Unmoved> {
  const unmoved: Unmoved = new Map();
  if (dispatches.length === 0) return unmoved;
  const capture = { dispatches: dispatches.slice(0, MOST_LAUNCHES), byteBudget: CAPTURE_BYTES, results: true };
  const [first, second] = await Promise.all(seeds.map((seed) => investigation.run({ seed, trace: { capture } })));
  const deadline = Date.now() + REPLAY_MS;
  for (const a of first.launches ?? []) {
    const b = second.launches?.find(({ at, kernel }) => at.dispatch === a.at.dispatch && kernel.id === a.kernel.id);
    if (!b || sameContents(a.bindings, b.bindings)) continue;
    const replayed = replay([a, b], deadline);
    if (!replayed || writtenDifference(replayed[0], replayed[1]) !== undefined) continue;
    unmoved.set(a.at.dispatch, writtenDifference(a, b));
  }
  return unmoved;
}

/** Whether two runs with equal outputs differ only in which buffers they took, and in bytes that move no kernel. */
export async function differOnlyInStaleBytes(
  investigation: Investigation,
  a: RunRecord,
  b: RunRecord,
  seeds: [number, number],
): Promise<boolean> {
  const [ours, theirs] = [a, b].map(({ events = [] }) => events.filter(({ kind }) => kind === 'dispatch'));
  const names = (events: TraceEvent[]): string => JSON.stringify(events.map(({ name }) => name));
  if (a.digest !== b.digest || names(ours) !== names(theirs)) return false;
  const inputs = ({ touches }: TraceEvent): string => touches.map(({ reads, before }) => reads && before).join();
  const dispatches = ours
    .filter((event, index) => inputs(event) !== inputs(theirs[index]))
    .map(({ dispatch }) => dispatch);
  const unmoved = await findUnmoved(investigation, dispatches, seeds);
  return unmoved.size === Math.min(dispatches.length, MOST_LAUNCHES);
}

/** The launches with the engine's results. Undefined if the engine cannot run them, or not in time. */
function replay(launches: readonly CapturedLaunch[], deadline: number): CapturedLaunch[] | undefined {
  try {
    const kernel = compileKernel(programOf(launches[0].kernel));
    return launches.map((launch) => {
      const results = launch.bindings.map(copyOfBinding);
      kernel.run({ workgroups: launch.workgroups, immediates: launch.immediates, bindings: results, deadline });
      return { ...launch, results };
    });
  } catch (error) {
    if (error instanceof DetcheckError) return undefined;
    throw error;
  }
}

/** The label of the first binding in which the launches wrote different bytes. */
function writtenDifference(a: CapturedLaunch, b: CapturedLaunch): string | undefined {
  return a.bindings.find((binding) => firstWrittenDifference(a, b, binding) >= 0)?.label;
}
