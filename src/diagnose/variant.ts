// Diagnosing one variant: its repeats and race checks side by side, then the cause of whatever differed.
import { findingKey } from '../base/launch-findings.js';
import { siteOf } from '../base/source.js';
import type { Expectation, RunRecord } from '../runner/subject.js';
import type { CapturedLaunch } from '../trace/types.js';
import { type Placement, placeDivergence, placeHostDifference } from './divergence.js';
import { type Investigation, isNaiveSum } from './investigation.js';
import { judge } from './judge.js';
import { RaceCheck } from './races.js';
import { withReach } from './reach.js';
import type { Tally } from './repeats.js';
import type { CheckedFinding, NaiveSumFinding, Reduction, VariantFinding, VariantReport } from './report.js';

/** A finding with what backs it. */
export interface Evidence {
  finding: VariantFinding;
  /** Whether the runs differed because of it. */
  explains: boolean;
  launch?: CapturedLaunch;
}

export interface VariantDiagnosis {
  report: Omit<VariantReport, 'verdict' | 'control'>;
  evidence: Evidence[];
  survey: RunRecord;
  tally: Tally;
  races: RaceCheck;
}

export interface VariantRuns {
  investigation: Investigation;
  reduction: Reduction;
  survey: Promise<RunRecord>;
  tally: Tally;
  /** Resolves when `tally` holds every run. */
  repeats: Promise<void>;
}

/** The kinds that can make two runs differ. */
const CAUSES = new Set(['out-of-bounds', 'race', 'order-dependent', 'hang']);

export async function diagnoseVariant(
  runs: VariantRuns,
  expectations: readonly Expectation[],
): Promise<VariantDiagnosis> {
  const { investigation, reduction, tally } = runs;
  const checking = investigation.options.races !== 'off';
  const survey = await runs.survey;
  const races = new RaceCheck(investigation, survey);
  const faultyKernels = races.checkRun().then(() => races.ledger.faultyKernels());
  const [{ references, findings: wrong }, [suspected, host]] = await Promise.all([
    judge(survey, expectations, reduction),
    runs.repeats.then(() =>
      Promise.all([
        tally.earliest && placeDivergence(investigation, survey, tally, tally.earliest, faultyKernels),
        tally.hostRun === undefined ? undefined : placeHostDifference(investigation, tally.hostRun),
      ]),
    ),
    faultyKernels,
  ]);
  if (checking) await races.checkKernels(tally.kernels);

  let placement = suspected;
  let evidence = await launchEvidence(investigation, survey, races, tally, placement);
  const cleared = checking ? clearedKernels(evidence, placement) : besideNaiveSums(tally, placement);
  if (placement?.without && cleared.size > 0) {
    placement = await placement.without(cleared);
    evidence = await launchEvidence(investigation, survey, races, tally, placement);
  }
  if (host) evidence.push({ finding: host, explains: placement !== undefined && placement.origin !== 'dispatch' });
  if (placement && !evidence.some(({ explains }) => explains)) {
    evidence.push(...lastResort(placement, evidence, checking));
  }
  for (const finding of [...wrong, ...(survey.survey?.findings ?? [])]) evidence.push({ finding, explains: false });

  const results = [...tally.runsByDigest].map(([digest, each]) => ({ digest, runs: each.sort((a, b) => a - b) }));
  const { steps, outputs, finalStep, invariants, notes = {} } = survey;
  const report: VariantDiagnosis['report'] = {
    reduction,
    runs: investigation.options.repeat,
    distinct: results.length,
    digest: results.length === 1 ? survey.digest : null,
    results: results.sort((a, b) => a.runs[0] - b.runs[0]),
    digests: { steps, outputs, finalStep },
    firstDivergence: placement?.divergence ?? null,
    spread: tally.spreadRuns > 0 ? { runs: tally.spreadRuns, fields: [...tally.spread.values()] } : undefined,
    slice: tally.slice,
    growth: placement?.growth,
    references,
    invariantSteps:
      invariants && invariants.stepsChecked < finalStep
        ? { checked: invariants.stepsChecked, total: finalStep }
        : undefined,
    notes,
  };
  return { report, evidence, survey, tally, races };
}

/** What the race checks found, with the first diverging dispatch checked too. */
async function launchEvidence(
  investigation: Investigation,
  survey: RunRecord,
  races: RaceCheck,
  tally: Tally,
  placement?: Placement,
): Promise<Evidence[]> {
  const diverging = placement?.occurrence;
  const naive = diverging && isNaiveSum(diverging.launch.at.kernel) ? diverging.launch : undefined;
  const blamed = diverging && !naive && investigation.options.races !== 'off' ? await races.checkOne(diverging) : [];
  const context = { investigation, survey, replays: survey.adapter.engine === 'cpu' || tally.runsByDigest.size === 1 };
  const evidence = await Promise.all(
    [...races.ledger.entries.values()].map(async (entry): Promise<Evidence> => {
      const { kind, severity, at } = entry.finding;
      // Of the diverging kernel's faults, only those that the diverging launch has.
      const inSource =
        blamed.includes(findingKey(entry.finding)) ||
        [...entry.kernels].some(
          (id) => placement?.kernels.has(id) && (blamed.length === 0 || id !== diverging?.launch.kernel.id),
        );
      const suspect = severity === 'error' && CAUSES.has(kind) && inSource;
      const isSole = placement?.kernels.size === 1 || isNaiveSum(at.kernel);
      const share = isSole ? 'sole' : 'shared';
      const finding = await withReach(context, entry, suspect ? share : 'none');
      const explains = suspect && finding.severity === 'error';
      const { launch } = entry.occurrences.find((each) => each.launch.at === finding.at) ?? entry.occurrences[0];
      return {
        finding: finding.kind === 'order-dependent' && isNaiveSum(at.kernel) ? asNaiveSum(finding) : finding,
        explains,
        launch,
      };
    }),
  );
  const known = evidence.some(({ finding, explains }) => explains && 'naiveSum' in finding);
  return naive && !known ? [...evidence, { finding: naiveSumIn(naive), explains: true, launch: naive }] : evidence;
}

/** Suspects whose other results changed no output: they differed beside the cause, in a way that nothing depends on. */
function clearedKernels(evidence: readonly Evidence[], placement?: Placement): Set<string> {
  const kernelsWhere = (test: (each: Evidence) => boolean): string[] =>
    evidence.flatMap((each) => (each.launch && test(each) ? each.launch.kernel.id : []));
  const guilty = kernelsWhere(({ explains }) => explains);
  const harmless = kernelsWhere(({ finding }) => 'reach' in finding && finding.reach?.outcome === 'intermediate');
  return new Set(harmless.filter((id) => placement?.kernels.has(id) && !guilty.includes(id)));
}

/** With no checks to tell suspects apart, a naive sum among them is cause enough. The other variants judge the rest. */
function besideNaiveSums({ kernels }: Tally, placement?: Placement): Set<string> {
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

/** A divergence that could not be had again is not called unexplained if a known fault can reach the outputs. */
function lastResort(
  { origin, divergence, occurrence }: Placement,
  evidence: readonly Evidence[],
  checking: boolean,
): Evidence[] {
  const couldExplain = evidence.some(({ finding }) => finding.severity === 'error' && CAUSES.has(finding.kind));
  if (origin === 'unknown' && couldExplain) return [];
  const finding = {
    kind: 'unexplained' as const,
    severity: 'error' as const,
    sites: [],
    origin,
    divergence,
    checked: checking && occurrence !== undefined,
  };
  return [{ finding, explains: true, launch: occurrence?.launch }];
}
