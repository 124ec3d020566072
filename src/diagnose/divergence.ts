// Placing a divergence: rerunning with ever finer tracing until the dispatch and the element are known.
import { isPartOf } from '../numeric/field.js';
import { sameContents } from '../runner/launch.js';
import type { RunRecord, RunRequest } from '../runner/subject.js';
import type { CapturedLaunch } from '../trace/types.js';
import { blame, differOnlyInBufferChoice, firstHostDifference, type Source, withoutBufferChoice } from './blame.js';
import { differingElement } from './element.js';
import { hostShareOf } from './host-share.js';
import { firstSeed, type Investigation, isNaiveSum, type Occurrence } from './investigation.js';
import { compareValues, differingNames, firstDifference, hostDiffers, type Parting, type Tally } from './repeats.js';
import type { Divergence, GrowthPoint, HostFinding, HostShare, UnexplainedFinding } from './report.js';
import { differOnlyInStaleBytes, findUnmoved } from './stale.js';

const LEAST_TRIES = 8;

interface HostParting {
  divergence: Divergence;
  /** Whether the host had sent anything else, although it had read back the same. */
  sendsDiffer: boolean;
}

export interface Placement {
  divergence: Divergence;
  origin: UnexplainedFinding['origin'];
  growth?: GrowthPoint[];
  /** The first diverging dispatch. */
  occurrence?: Occurrence;
  /** The ids of the kernels of all dispatches that put a difference into the outputs. */
  kernels: Set<string | undefined>;
  hostShare?: HostShare;
  /** Two further runs that differed through the host alone. */
  byHost?: HostParting;
  /** Places it anew, as if these kernels had not differed. If that leaves none, the first is to blame after all. */
  without?(cleared: ReadonlySet<string | undefined>): Promise<Placement>;
}

/** `faultyKernels` are the ids of those in which the race checks find an error. */
export async function placeDivergence(
  investigation: Investigation,
  first: RunRecord,
  tally: Tally,
  parting: Parting,
  faultyKernels: Promise<ReadonlySet<string | undefined>>,
): Promise<Placement> {
  const seeds = seedsOf(investigation, parting.run);
  const keepOutputs = tally.spreadRuns === 0 ? { unless: [first.digest] } : undefined;
  const traced = await hunt(
    investigation,
    { trace: { events: true }, keepSteps: true, keepOutputs },
    seeds,
    (a, b) => a.digest !== b.digest,
  );
  for (const record of [traced.first, traced.differing]) if (record) tally.addSpread(record, first);
  const coarse = atOutput(first, tally, parting);
  const host = hostIn(first, traced.first, traced.differing);
  if (!traced.differing) return { ...host, divergence: coarse, origin: 'unknown', kernels: new Set() };
  const growth = growthOf(traced.first, traced.differing, first.layouts);
  const pair: [number, number] = [seeds[0], traced.seed];
  const sources = await sourcesOf(investigation, traced.first, traced.differing, pair, faultyKernels);
  if (sources.length === 0) {
    // On a GPU, the repeats may have parted earlier, at a dispatch that agreed in these two runs.
    const own = partingOf(traced.first, traced.differing);
    const divergence = differingNames(traced.first, traced.differing).includes(parting.name) ? coarse : own.divergence;
    return { byHost: own, ...host, divergence, origin: 'host', growth, kernels: new Set() };
  }
  const placeAt = async (blamed: Source[]): Promise<Placement> => ({
    ...(await inspect(investigation, blamed[0], pair, first.layouts)),
    ...host,
    origin: 'dispatch',
    growth,
    kernels: new Set(blamed.map(({ event }) => event.kernelId)),
    without(cleared): Promise<Placement> {
      const rest = blamed.filter(({ event }) => !cleared.has(event.kernelId));
      return placeAt(rest.length > 0 ? rest : blamed.slice(0, 1));
    },
  });
  return placeAt(sources);
}

function hostIn(first: RunRecord, replay: RunRecord, differing?: RunRecord): Pick<Placement, 'hostShare' | 'byHost'> {
  const hostShare = hostShareOf(first, replay, differing);
  return hostShare?.outcome === 'some' ? { hostShare, byHost: partingOf(first, replay) } : { hostShare };
}

function partingOf(a: RunRecord, b: RunRecord): HostParting {
  const { step, name } = firstDifference(a, b);
  return { divergence: { step, dispatch: null, buffer: name, index: null }, sendsDiffer: hostDiffers(a.host, b.host) };
}

async function sourcesOf(
  investigation: Investigation,
  first: RunRecord,
  second: RunRecord,
  seeds: [number, number],
  faultyKernels: Promise<ReadonlySet<string | undefined>>,
): Promise<Source[]> {
  const [a, b] = [first, second].map(({ events = [] }) =>
    investigation.poolsBuffers ? withoutBufferChoice(events) : events,
  );
  const { sources, carriers } = blame(a, b);
  for (const { event } of sources) carriers.delete(event.dispatch);
  if (investigation.poolsBuffers) {
    return blame(a, b, await findUnmoved(investigation, [...carriers].reverse(), seeds)).sources;
  }
  if (sources.length === 0 || isNaiveSum(sources[0].event.name)) return sources;
  // A kernel that seems to pass a difference on may ignore it, and differ through a fault of its own.
  const faulty = await faultyKernels;
  const doubted = a
    .filter(
      ({ dispatch, kernelId }) =>
        carriers.has(dispatch) && faulty.has(kernelId) && kernelId !== sources[0].event.kernelId,
    )
    .map(({ dispatch }) => dispatch);
  const refined = blame(a, b, await findUnmoved(investigation, doubted, seeds)).sources;
  return refined.length > 0 ? refined : sources;
}

/** Undefined for a difference that the subject's pooling of buffers accounts for. `placing` is for the outputs' difference. */
export async function placeHostDifference(
  investigation: Investigation,
  run: number,
  placing?: Promise<Placement>,
): Promise<HostFinding | undefined> {
  const finding: HostFinding = {
    kind: 'host',
    severity: 'error',
    sites: [],
    runs: [investigation.options.firstRun ?? 0, run],
  };
  const seeds = seedsOf(investigation, run);
  const { first, differing } = await hunt(investigation, { trace: { events: true } }, seeds, (a, b) =>
    hostDiffers(a.host, b.host),
  );
  if (!differing) return finding;
  // One seed for both, so that on the CPU engine only the host differs.
  const sameSeed: [number, number] = [seeds[0], seeds[0]];
  if (investigation.poolsBuffers) {
    const placement = await placing;
    if (placement?.origin === 'dispatch' && differOnlyInBufferChoice(first.events, differing.events)) return undefined;
    if (await differOnlyInStaleBytes(investigation, first, differing, sameSeed)) return undefined;
  }
  const difference = firstHostDifference(first.events ?? [], differing.events ?? []);
  if (!difference) return finding;
  const { kind, name, step, callSite, touches } = difference.event;
  const target = kind === 'dispatch' ? undefined : touches.at(-1)?.label || undefined;
  return { ...finding, call: { what: difference.what, name, target, step, callSite } };
}

function seedsOf({ options }: Investigation, run: number): [number, number] {
  return [firstSeed(options), options.seed + run];
}

/** On the CPU engine the two seeds replay the difference. A GPU has to be tried until it shows again. */
async function hunt(
  investigation: Investigation,
  request: Omit<RunRequest, 'seed' | 'reduction'>,
  seeds: [number, number],
  differ: (a: RunRecord, b: RunRecord) => boolean,
): Promise<{ first: RunRecord; differing?: RunRecord; seed: number }> {
  const run = (seed: number): Promise<RunRecord> => investigation.run({ ...request, seed });
  let [first, ...others] = await Promise.all(seeds.map(run));
  let wave = [seeds[1]];
  const tries = Math.max(LEAST_TRIES, investigation.options.repeat);
  for (let tried = 1; ; tried += wave.length) {
    const found = others.findIndex((other) => differ(first, other));
    if (found >= 0 || tried >= tries) return { first, differing: others[found], seed: wave[found] };
    wave = Array.from(
      { length: Math.min(2 * wave.length, investigation.concurrency) },
      (_, index) => seeds[1] + tried + index,
    );
    others = await Promise.all(wave.map(run));
  }
}

async function inspect(
  investigation: Investigation,
  { event, label }: Source,
  seeds: [number, number],
  layouts: RunRecord['layouts'],
): Promise<Pick<Placement, 'divergence' | 'occurrence'>> {
  const capture = { dispatches: [event.dispatch], byteBudget: 0, results: true };
  const launchIn = ({ launches }: RunRecord): CapturedLaunch | undefined =>
    launches?.find(({ kernel }) => kernel.id === event.kernelId);
  const { first, differing } = await hunt(investigation, { trace: { capture } }, seeds, (a, b) => {
    const [x, y] = [a, b].map(launchIn);
    return !x || !y || !sameContents(x.results ?? [], y.results ?? []);
  });
  const [launch, other] = [launchIn(first), differing && launchIn(differing)];
  const buffer = isNaiveSum(event.name) ? label.replace(/ partial sums$/, '') : label;
  const element = launch && other && differingElement(launch, other, label, layouts);
  if (element && buffer !== label) element.element = `${buffer}[${element.index}]`;
  const { step, dispatch, name: kernel, callSite } = event;
  return {
    divergence: { step, dispatch, kernel, callSite, buffer, index: null, ...element },
    occurrence: launch && { launch, seed: seeds[0] },
  };
}

/** What the repeats alone tell: the step and the output, and the element if that is a final output. */
function atOutput(first: RunRecord, { spread }: Tally, { step, name }: Parting): Divergence {
  const divergence: Divergence = { step, dispatch: null, buffer: name, index: null };
  const field = [...spread.values()].find((each) => each.first && isPartOf(each.name, name));
  if (step !== first.finalStep || !field?.first) return divergence;
  const { index, label, expected, actual } = field.first;
  return { ...divergence, index, element: label, values: [expected, actual] };
}

function growthOf(a: RunRecord, b: RunRecord, layouts: RunRecord['layouts']): GrowthPoint[] {
  const others = new Map(b.stepValues?.map(({ step, values }) => [step, values]));
  return (a.stepValues ?? []).flatMap(({ step, values }) =>
    compareValues(others.get(step) ?? {}, values, layouts).map(({ name, relative }) => ({ step, name, relative })),
  );
}
