// Deciding whether a finding's effect reaches an output, by putting each of a launch's two results into a whole rerun.
import type { Binding } from '../base/launch.js';
import { findingKey } from '../base/launch-findings.js';
import { sameContents } from '../runner/launch.js';
import type { RunRecord } from '../runner/subject.js';
import { blame } from './blame.js';
import { checkOptions, type Investigation, type Occurrence } from './investigation.js';
import type { LedgerEntry } from './launch-ledger.js';
import { compareValues, isWider } from './repeats.js';
import type { CheckedFinding, Reach, VariantFinding } from './report.js';

const WITNESS_WORK = 2 ** 27;

export interface ReachContext {
  investigation: Investigation;
  survey: RunRecord;
  /** False when reruns differ of their own accord, so that a difference has to be traced to the launch. */
  replays: boolean;
}

/** Adds the witness and the reach, and lowers to a warning what stays in intermediates. */
export async function withReach(
  context: ReachContext,
  { finding, occurrences }: LedgerEntry,
  explains: boolean,
): Promise<CheckedFinding> {
  const { kind, severity } = finding;
  if (severity !== 'error' || (kind !== 'race' && kind !== 'order-dependent' && kind !== 'subgroup-size'))
    return finding;
  if (explains && kind !== 'race') return { ...finding, reach: { outcome: 'output' } };

  let best: CheckedFinding = finding.kind === 'race' ? { ...finding, witness: null } : finding;
  for (const occurrence of occurrences) {
    const { investigation, survey } = context;
    const options = { ...checkOptions(investigation, survey), witnesses: true, workBudget: WITNESS_WORK };
    const [outcome] = await investigation.checker.check([occurrence.launch], options);
    if ('unsupported' in outcome) continue;
    const key = findingKey(finding);
    const results = outcome.results.get(key);
    if (!results) continue;
    const reach = await substitute(context, occurrence, results);
    const shown = outcome.findings.find((each) => findingKey(each) === key);
    if (!best.reach || RANK[reach.outcome] > RANK[best.reach.outcome]) {
      best = { ...finding, ...shown, at: occurrence.launch.at, count: finding.count, reach } as CheckedFinding;
    }
    if (reach.outcome === 'output') break;
  }
  return staysAnError(best) ? best : { ...best, severity: 'warning' };
}

/** They are no errors, since nothing shows that they reach an output, but no pass either. */
export function undecidedFindings(
  variants: readonly { control: boolean; evidence: readonly { finding: VariantFinding }[] }[],
): string[] {
  const findings = variants.flatMap(({ control, evidence }) => (control ? [] : evidence.map(({ finding }) => finding)));
  const kernels = findings.flatMap((finding) =>
    'reach' in finding && finding.severity === 'warning' && finding.reach?.outcome === 'undecided'
      ? [finding.at.kernel]
      : [],
  );
  return [...new Set(kernels)].map(
    (kernel) =>
      `The result of kernel "${kernel}" can vary, and reruns could not tell whether that reaches an output. --engine cpu replays runs exactly, and can.`,
  );
}

const RANK: Record<Reach['outcome'], number> = { undecided: 0, intermediate: 1, output: 2 };

function staysAnError({ kind, reach }: CheckedFinding): boolean {
  if (kind === 'race' || !reach) return true;
  if (kind === 'subgroup-size' && (reach.field?.pattern === 'last-bit' || reach.field?.pattern === 'round-off'))
    return false;
  return reach.outcome === 'output';
}

async function substitute(
  { investigation, survey, replays }: ReachContext,
  { launch, seed }: Occurrence,
  results: [Binding[], Binding[]],
): Promise<Reach> {
  const { dispatch } = launch.at;
  const capture = { dispatches: [dispatch], byteBudget: 0 };
  const [a, b] = await Promise.all(
    results.map((each) =>
      investigation.run({
        seed,
        keepOutputs: { unless: [] },
        trace: { capture, events: !replays, substitute: { dispatch, results: each } },
      }),
    ),
  );
  if (a.digest === b.digest) return { outcome: 'intermediate' };
  // With other inputs upstream, the substituted result may not fit the rest of the state, and would prove nothing.
  const sameInputs = [a, b].every(({ launches }) => sameContents(launches?.[0]?.bindings ?? [], launch.bindings));
  if (!sameInputs) return { outcome: 'undecided' };
  if (!replays && !blame(a.events ?? [], b.events ?? []).carriers.has(dispatch)) return { outcome: 'intermediate' };
  const moved = compareValues(b.outputValues ?? {}, a.outputValues ?? {}, survey.layouts).filter(
    ({ differing }) => differing > 0,
  );
  return { outcome: 'output', field: moved.length > 0 ? moved.reduce((x, y) => (isWider(y, x) ? y : x)) : undefined };
}
