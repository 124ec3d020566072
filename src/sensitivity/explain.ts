// Finishes a report's explanation: is a spread between runs, or a mismatch with a reference, more than round-off can do?
import { DetcheckError } from '../base/errors.js';
import type { FieldComparison } from '../compare/comparison.js';
import type { Progress } from '../diagnose/investigation.js';
import type { EnvelopeCheck, ScenarioReport } from '../diagnose/report.js';
import { FREEDOMS } from '../engine/variation.js';
import { isFloat } from '../numeric/field.js';
import type { Subject } from '../runner/subject.js';
import { checkEnvelope, sensitivityOf } from './digits.js';
import { Ensemble } from './ensemble.js';

const MEMBERS = 4;
/** For one run with varied arithmetic. A scenario that needs longer gets only nudges. */
const CPU_SECONDS = 10;

interface Question {
  differences: FieldComparison[];
  /** Takes the answer. */
  holder: { envelope?: EnvelopeCheck };
}

/**
 * Fills in the report's envelopes. Nudges come first, since they run at full speed on the report's own engine; if
 * something lies beyond them, the CPU engine varies the arithmetic too. No verdict depends on it, so a question whose
 * ensemble cannot be run stays open.
 */
export async function addEnvelopes(subject: Subject, report: ScenarioReport, progress: Progress): Promise<void> {
  let open = questionsIn(report);
  for (const method of canNudge(report) ? (['nudges', 'arithmetic'] as const) : (['arithmetic'] as const)) {
    if (open.length === 0) return;
    try {
      const cpuSeconds = method === 'arithmetic' ? CPU_SECONDS : undefined;
      const ensemble = await Ensemble.open(subject, { seed: report.seed, reduction: 'tree', cpuSeconds }, progress);
      const arithmetic = method === 'arithmetic' ? { freedoms: FREEDOMS } : undefined;
      const members = await ensemble.members(MEMBERS, { arithmetic, nudged: ensemble.kernelNames });
      const outputs = ensemble.fields.map((field) => sensitivityOf(field, members));
      for (const { differences, holder } of open)
        holder.envelope = checkEnvelope(differences, outputs, method) ?? undefined;
    } catch (error) {
      if (!(error instanceof DetcheckError)) throw error;
    }
    open = open.filter(({ holder }) => !holder.envelope || holder.envelope.factor > 1);
  }
}

function questionsIn({ variants, findings }: ScenarioReport): Question[] {
  const questions = [
    ...variants.map((variant) => ({ holder: variant, differences: variant.spread?.fields ?? [] })),
    ...variants
      .flatMap(({ references }) => references)
      .map((reference) => ({ holder: reference, differences: reference.fields.filter(({ passed }) => !passed) })),
    ...findings.flatMap((finding) =>
      finding.kind === 'wrong' && finding.cause === 'reference'
        ? [{ holder: finding, differences: finding.fields }]
        : [],
    ),
  ];
  return questions.filter(({ differences }) =>
    differences.some(({ type, differing }) => isFloat(type) && differing > 0),
  );
}

/** On a GPU, a fault that makes runs differ would pass for round-off in the ensemble. */
function canNudge({ adapter, variants, findings }: ScenarioReport): boolean {
  const isFault = (finding: ScenarioReport['findings'][number]): boolean =>
    finding.severity === 'error' && finding.kind !== 'wrong' && !('naiveSum' in finding);
  const repeats = variants.every(({ reduction, distinct }) => reduction === 'naive' || distinct === 1);
  return adapter?.engine === 'cpu' || (repeats && !findings.some(isFault));
}
