// Matching what the launch checks found with where the runs diverged: which findings explain the difference.
import { findingKey } from '../base/launch-findings.js';
import { siteOf } from '../base/source.js';
import type { RunRecord } from '../runner/subject.js';
import type { CapturedLaunch } from '../trace/types.js';
import { type Placement, placeHostDifference } from './divergence.js';
import { unsteadyNames } from './host-share.js';
import { type Investigation, isNaiveSum } from './investigation.js';
import type { LedgerEntry } from './launch-ledger.js';
import type { RaceCheck } from './races.js';
import { type Suspicion, withReach } from './reach.js';
import type { Tally } from './repeats.js';
import type { CheckedFinding, HostFinding, NaiveSumFinding, VariantFinding } from './report.js';

/** A finding with what backs it. */
export interface Evidence {
  finding: VariantFinding;
  /** Whether the runs differed because of it. */
  explains: boolean;
  launch?: CapturedLaunch;
}

/** The kinds that can make two runs differ. */
const CAUSES = new Set(['out-of-bounds', 'race', 'order-dependent', 'hang']);

/** What the race checks found, with the first diverging dispatch checked too. */
export async function launchEvidence(
  investigation: Investigation,
  survey: RunRecord,
  races: RaceCheck,
  tally: Tally,
  placement?: Placement,
): Promise<Evidence[]> {
  const diverging = placement?.occurrence;
  const naive = diverging && isNaiveSum(diverging.launch.at.kernel) ? diverging.launch : undefined;
  const blamed = diverging && !naive && investigation.options.races !== 'off' ? await races.checkOne(diverging) : [];
  const replays = survey.adapter.engine === 'cpu' || tally.runsByDigest.size === 1;
  const unsteady = unsteadyNames(placement?.hostShare);
  const context = { investigation, survey, replays: replays && !unsteady, unsteady };
  const evidence = await Promise.all(
    [...races.ledger.entries.values()].map(async (entry): Promise<Evidence> => {
      const suspicion = suspicionOf(entry, blamed, placement);
      // A difference that was traced to the atomics may be the host's, if it went through the host or met its uploads.
      const isDoubted = unsteady && entry.finding.kind === 'order-dependent' && !isNaiveSum(entry.finding.at.kernel);
      const finding = await withReach(context, entry, isDoubted ? 'none' : suspicion);
      const explains = suspicion !== 'none' && finding.severity === 'error';
      const { launch } = entry.occurrences.find((each) => each.launch.at === finding.at) ?? entry.occurrences[0];
      return {
        finding: finding.kind === 'order-dependent' && isNaiveSum(finding.at.kernel) ? asNaiveSum(finding) : finding,
        explains,
        launch,
      };
    }),
  );
  const known = evidence.some(({ finding, explains }) => explains && 'naiveSum' in finding);
  return naive && !known ? [...evidence, { finding: naiveSumIn(naive), explains: true, launch: naive }] : evidence;
}

/** `blamed` holds the keys of the first diverging launch's findings. Its kernel's other faults are no suspects. */
function suspicionOf({ finding, kernels }: LedgerEntry, blamed: readonly string[], placement?: Placement): Suspicion {
  if (!placement || finding.severity !== 'error' || !CAUSES.has(finding.kind)) return 'none';
  const checkedKernel = blamed.length > 0 ? placement.occurrence?.launch.kernel.id : undefined;
  const inOtherSource = [...kernels].some((id) => placement.kernels.has(id) && id !== checkedKernel);
  if (!blamed.includes(findingKey(finding)) && !inOtherSource) return 'none';
  return placement.kernels.size === 1 || isNaiveSum(finding.at.kernel) ? 'sole' : 'shared';
}

/** Suspects whose other results changed no output: they differed beside the cause, in a way that nothing depends on. */
export function clearedKernels(evidence: readonly Evidence[], placement?: Placement): Set<string> {
  const kernelsWhere = (test: (each: Evidence) => boolean): string[] =>
    evidence.flatMap((each) => (each.launch && test(each) ? each.launch.kernel.id : []));
  const guilty = kernelsWhere(({ explains }) => explains);
  const harmless = kernelsWhere(({ finding }) => 'reach' in finding && finding.reach?.outcome === 'intermediate');
  return new Set(harmless.filter((id) => placement?.kernels.has(id) && !guilty.includes(id)));
}

/** With no checks to tell suspects apart, a naive sum among them is cause enough. The other variants judge the rest. */
export function besideNaiveSums({ kernels }: Tally, placement?: Placement): Set<string> {
  const suspects = [...kernels].filter(([id]) => placement?.kernels.has(id));
  const others = suspects.filter(([, { name }]) => !isNaiveSum(name));
  return new Set(others.length < suspects.length ? others.map(([id]) => id) : []);
}

function asNaiveSum({
  severity,
  sites,
  at,
  reach,
}: Pick<CheckedFinding, 'severity' | 'sites' | 'at' | 'reach'>): NaiveSumFinding {
  return { kind: 'order-dependent', severity, sites: sites.slice(-1), naiveSum: true, effect: 'round-off', at, reach };
}

function naiveSumIn({ kernel: { file, code }, at }: CapturedLaunch): NaiveSumFinding {
  const call = 'atomicCompareExchangeWeak';
  const start = code.lastIndexOf(call);
  return asNaiveSum({
    severity: 'error',
    sites: [siteOf(file, code, { start, end: start + call.length })],
    at,
    reach: { outcome: 'output' },
  });
}

/** `found` is what the repeats showed of the host. Further runs show more, where their read-backs already differed. */
export async function hostEvidence(
  investigation: Investigation,
  found: HostFinding | undefined,
  placement?: Placement,
): Promise<Evidence[]> {
  const byHost = placement?.byHost;
  const { firstRun = 0 } = investigation.options;
  const finding = found ?? (byHost?.sendsDiffer ? await placeHostDifference(investigation, firstRun) : undefined);
  const isFromDevice = placement === undefined || placement.origin === 'dispatch';
  if (finding) return [{ finding, explains: byHost !== undefined || !isFromDevice }];
  return byHost && isFromDevice ? [unexplained({ origin: 'host', divergence: byHost.divergence }, false)] : [];
}

/** A divergence that could not be had again is not called unexplained if a known fault can reach the outputs. */
export function lastResort(placement: Placement, evidence: readonly Evidence[], checking: boolean): Evidence[] {
  const couldExplain = evidence.some(({ finding }) => finding.severity === 'error' && CAUSES.has(finding.kind));
  return placement.origin === 'unknown' && couldExplain ? [] : [unexplained(placement, checking)];
}

function unexplained(
  { origin, divergence, occurrence }: Pick<Placement, 'origin' | 'divergence' | 'occurrence'>,
  checking: boolean,
): Evidence {
  const checked = checking && occurrence !== undefined;
  return {
    finding: { kind: 'unexplained', severity: 'error', sites: [], origin, divergence, checked },
    explains: true,
    launch: occurrence?.launch,
  };
}
