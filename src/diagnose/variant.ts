// Diagnosing one variant: its repeats and race checks side by side, then the cause of whatever differed.
import type { Expectation, RunRecord } from '../runner/subject.js';
import { placeDivergence, placeHostDifference } from './divergence.js';
import {
  besideNaiveSums,
  clearedKernels,
  type Evidence,
  hostEvidence,
  lastResort,
  launchEvidence,
} from './evidence.js';
import type { Investigation } from './investigation.js';
import { judge } from './judge.js';
import { RaceCheck } from './races.js';
import type { Tally } from './repeats.js';
import type { Reduction, VariantReport } from './report.js';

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
    runs.repeats.then(() => {
      const { earliest, hostRun } = tally;
      const placing = earliest && placeDivergence(investigation, survey, tally, earliest, faultyKernels);
      return Promise.all([
        placing,
        hostRun === undefined ? undefined : placeHostDifference(investigation, hostRun, placing),
      ]);
    }),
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
  evidence.push(...(await hostEvidence(investigation, host, placement)));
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
    hostShare: placement?.origin === 'dispatch' ? placement.hostShare : undefined,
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
