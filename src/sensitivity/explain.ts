// Finishes a report's explanation: is a spread between runs, or a mismatch with a reference, more than round-off can do?
import { DetcheckError } from '../base/errors.js';
import type { FieldComparison } from '../compare/comparison.js';
import type { Progress } from '../diagnose/investigation.js';
import type { EnvelopeCheck, Finding, Reduction, ScenarioReport } from '../diagnose/report.js';
import { FREEDOMS } from '../engine/variation.js';
import { isFloat } from '../numeric/field.js';
import type { Subject } from '../runner/subject.js';
import { checkEnvelope, sensitivityOf } from './digits.js';
import { Ensemble } from './ensemble.js';
import type { OutputSensitivity } from './types.js';

const MEMBERS = 4;
/** For one run with varied arithmetic. A scenario that needs longer gets only nudges. */
const CPU_SECONDS = 10;
/** So does one with outputs of more elements than this, which would need the GPU's memory on the host. */
const CPU_ELEMENTS = 2 ** 23;
/** `naive` adds up to 256 partial sums in any order, and their roundings add up as a random walk. */
const NAIVE_ULPS = 8;

interface Question {
  differences: FieldComparison[];
  /** Whether they come from the naive reduction alone. */
  naive: boolean;
  /** Takes the answer. */
  holder: { envelope?: EnvelopeCheck };
}

interface Stage {
  method: EnvelopeCheck['method'];
  /** Models the naive reduction, so it answers only the questions that come from that. */
  naive?: boolean;
}

/** Nudges come first, since they run at full speed on the report's own engine. */
const STAGES: Stage[] = [
  { method: 'nudges' },
  { method: 'nudges', naive: true },
  { method: 'arithmetic', naive: true },
  { method: 'arithmetic' },
];

/**
 * Fills in the report's envelopes, going on to costlier ensembles only for what lies beyond the earlier ones. No verdict
 * depends on them, so a question whose ensemble cannot be run stays open.
 */
export async function addEnvelopes(subject: Subject, report: ScenarioReport, progress: Progress): Promise<void> {
  const questions = questionsIn(report);
  const unusable = new Set(canNudge(report) ? [] : ['nudges']);
  const elements = questions.map(({ differences }) => differences.reduce((sum, { count }) => sum + count, 0));
  if (Math.max(...elements) > CPU_ELEMENTS) unusable.add('arithmetic');
  for (const stage of STAGES) {
    const { method } = stage;
    const open = questions.filter(({ holder, naive }) => (naive || !stage.naive) && isOpen(holder));
    if (open.length === 0 || unusable.has(method)) continue;
    try {
      const outputs = await measureStage(subject, report.seed, stage, progress);
      for (const { differences, holder } of open) {
        const check = checkEnvelope(differences, outputs, method);
        const earlier = holder.envelope;
        if (check) holder.envelope = earlier && earlier.factor < check.factor ? { ...earlier, method } : check;
      }
    } catch (error) {
      if (!(error instanceof DetcheckError)) throw error;
      unusable.add(method);
    }
  }
}

/** Whether no envelope so far accounts for the differences. */
function isOpen({ envelope }: Question['holder']): boolean {
  return envelope === undefined || envelope.factor > 1;
}

async function measureStage(
  subject: Subject,
  seed: number,
  { method, naive }: Stage,
  progress: Progress,
): Promise<OutputSensitivity[]> {
  const varies = method === 'arithmetic';
  // Only the CPU engine can replay the naive reduction.
  const reduction = naive && varies ? 'naive' : 'tree';
  const ensemble = await Ensemble.open(
    subject,
    { seed, reduction, cpuSeconds: varies ? CPU_SECONDS : undefined },
    progress,
  );
  const members = await ensemble.members(MEMBERS, {
    arithmetic: varies ? { freedoms: FREEDOMS } : undefined,
    nudged: ensemble.kernelNames,
    reductionUlps: naive ? NAIVE_ULPS : 1,
  });
  return ensemble.fields.map((field) => sensitivityOf(field, members));
}

function questionsIn({ variants, findings }: ScenarioReport): Question[] {
  const questions: Question[] = [];
  const ask = (holder: Question['holder'], differences: FieldComparison[], reductions: Reduction[]): void => {
    if (!differences.some(({ type, differing }) => isFloat(type) && differing > 0)) return;
    questions.push({ holder, differences, naive: reductions.every((reduction) => reduction === 'naive') });
  };
  for (const variant of variants) {
    ask(variant, variant.spread?.fields ?? [], [variant.reduction]);
    for (const reference of variant.references) {
      const failed = reference.fields.filter(({ passed }) => !passed);
      ask(reference, failed, [variant.reduction]);
    }
  }
  for (const finding of findings) {
    if (finding.kind === 'wrong' && finding.cause === 'reference') ask(finding, finding.fields, finding.reductions);
    if ('reach' in finding && finding.reach?.field) ask(finding.reach, [finding.reach.field], finding.reductions);
  }
  return questions;
}

/** On a GPU, a fault that makes runs differ would pass for round-off in the ensemble. */
function canNudge({ adapter, variants, findings }: ScenarioReport): boolean {
  const isFault = (finding: Finding): boolean =>
    finding.severity === 'error' && finding.kind !== 'wrong' && !('naiveSum' in finding);
  const repeats = variants.every(({ reduction, distinct }) => reduction === 'naive' || distinct === 1);
  return adapter?.engine === 'cpu' || (repeats && !findings.some(isFault));
}
