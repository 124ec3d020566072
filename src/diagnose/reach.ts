// Deciding whether a finding's effect reaches an output, by putting each of a launch's two results into a whole rerun.
import type { Binding } from '../base/launch.js';
import { findingKey } from '../base/launch-findings.js';
import type { FieldComparison } from '../compare/comparison.js';
import { isRoundOffPattern } from '../compare/comparison.js';
import { isPartOf } from '../numeric/field.js';
import { STRAY_RELATIVE, STRAY_SHARE } from '../numeric/floats.js';
import { sameContents } from '../runner/launch.js';
import type { RunRecord } from '../runner/subject.js';
import { ALL_OUTPUTS } from '../runner/subject.js';
import { blame } from './blame.js';
import { checkOptions, type Investigation, type Occurrence } from './investigation.js';
import type { LedgerEntry } from './launch-ledger.js';
import { compareValues, differingNames, isWider } from './repeats.js';
import type { CheckedFinding, Reach, VariantFinding } from './report.js';

const WITNESS_WORK = 2 ** 27;

/** The first, the last and the second launch are tried. Where the verdict hangs on it, so are more, within this work. */
const LEAST_LAUNCHES = 3;
const FURTHER_WORK = 2 ** 28;

/** A float sum of a shuffled list often comes out the same by luck, so few launches are tried under more shuffles. */
const LEAST_SHUFFLES = 16;

/** What a rerun is taken to cost, in the checker's units. */
const WORK_PER_DISPATCH = 2000;
const WORK_PER_BOUND_BYTE = 1 / 8;

export interface ReachContext {
  investigation: Investigation;
  survey: RunRecord;
  /** False when reruns differ of their own accord, so that a difference has to be traced to the launch. */
  replays: boolean;
  /** Outputs that the host varies, so that no difference in them proves anything. */
  unsteady?: readonly string[];
}

/** `sole`: a difference in the outputs was traced to its kernel alone. `shared`: to other kernels too. */
export type Suspicion = 'none' | 'shared' | 'sole';

/** Adds the witness and the reach, and lowers to a warning what stays in intermediates. */
export async function withReach(
  context: ReachContext,
  { finding, occurrences }: LedgerEntry,
  suspicion: Suspicion,
): Promise<CheckedFinding> {
  const { kind, severity } = finding;
  if (severity !== 'error' || (kind !== 'race' && kind !== 'order-dependent' && kind !== 'subgroup-size')) {
    return finding;
  }
  if (suspicion === 'sole' && kind !== 'race') return { ...finding, reach: { outcome: 'output' } };

  let best: CheckedFinding = finding.kind === 'race' ? { ...finding, witness: null } : finding;
  let work = 0;
  const harmless = new Set<Occurrence>();
  const { investigation, survey } = context;
  const [first, ...later] = occurrences;
  const queue = [first, ...later.splice(-1), ...later];
  const attempts = kind === 'order-dependent' ? Math.max(queue.length, LEAST_SHUFFLES) : queue.length;
  for (let index = 0; index < attempts; index++) {
    if (index >= LEAST_LAUNCHES && (kind === 'race' || work > FURTHER_WORK)) break;
    const occurrence = queue[index % queue.length];
    const options = { ...checkOptions(investigation, survey), witnesses: true, workBudget: WITNESS_WORK };
    options.seed += Math.floor(index / queue.length);
    const [outcome] = await investigation.checker.check([occurrence.launch], options);
    if ('unsupported' in outcome) continue;
    work += outcome.work + 2 * rerunWork(survey);
    const key = findingKey(finding);
    const results = outcome.results.get(key);
    if (!results) continue;
    const reach = await substitute(context, occurrence, results, kind === 'subgroup-size');
    if (reach.outcome === 'intermediate') harmless.add(occurrence);
    const shown = outcome.findings.find((each) => findingKey(each) === key);
    if (!best.reach || rankOf(reach) > rankOf(best.reach)) {
      best = { ...finding, ...shown, at: occurrence.launch.at, count: finding.count, reach } as CheckedFinding;
    }
    if (reach.outcome === 'output' && !reach.roundOff) break;
  }
  if (best.reach?.outcome === 'intermediate') best.reach.launches = harmless.size;
  // The repeats have shown more than these few reruns did.
  const isOutranked = kind === 'race' ? best.reach?.outcome === 'intermediate' : best.reach?.outcome === 'undecided';
  if (suspicion !== 'none' && isOutranked) {
    return { ...best, reach: kind === 'race' ? undefined : { outcome: 'output' } };
  }
  return staysAnError(best) ? best : { ...best, severity: 'warning' };
}

function rerunWork({ survey }: RunRecord): number {
  const costs = (survey?.classes ?? []).map(
    ({ count, byteLength }) => count * (WORK_PER_DISPATCH + WORK_PER_BOUND_BYTE * byteLength),
  );
  return costs.reduce((sum, cost) => sum + cost, 0);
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
  const hostVaries = findings.some((each) => each.kind === 'host' || ('origin' in each && each.origin === 'host'));
  const advice = hostVaries
    ? 'Make the host repeat itself, and check again.'
    : '--engine cpu replays runs exactly, and can.';
  return [...new Set(kernels)].map(
    (kernel) =>
      `The result of kernel "${kernel}" can vary, and reruns could not tell whether that reaches an output. ${advice}`,
  );
}

function rankOf({ outcome, roundOff }: Reach): number {
  return { undecided: 0, intermediate: 1, output: roundOff ? 2 : 3 }[outcome];
}

function staysAnError({ kind, reach }: CheckedFinding): boolean {
  if (kind === 'race' || !reach) return true;
  return reach.outcome === 'output' && !reach.roundOff;
}

/** `mismatches` counts the strays. */
function isRoundOff({ pattern, mismatches, differing }: FieldComparison): boolean {
  return isRoundOffPattern(pattern) && mismatches <= STRAY_SHARE * differing;
}

async function substitute(
  { investigation, survey, replays, unsteady = [] }: ReachContext,
  { launch, seed }: Occurrence,
  results: [Binding[], Binding[]],
  excusesRoundOff: boolean,
): Promise<Reach> {
  const { dispatch } = launch.at;
  const capture = { dispatches: [dispatch], byteBudget: 0 };
  const [a, b] = await Promise.all(
    results.map((each) =>
      investigation.run({
        seed,
        keepOutputs: ALL_OUTPUTS,
        trace: { capture, events: !replays, substitute: { dispatch, results: each } },
      }),
    ),
  );
  // A host loop that went round more often has put another launch in its place.
  if ([a, b].some(({ launches }) => launches?.[0]?.kernel.id !== launch.kernel.id)) return { outcome: 'undecided' };
  if (a.digest === b.digest) return { outcome: 'intermediate' };
  // With other inputs upstream, the substituted result may not fit the rest of the state, and would prove nothing.
  const sameInputs = [a, b].every(({ launches }) => sameContents(launches?.[0]?.bindings ?? [], launch.bindings));
  if (!sameInputs) return { outcome: 'undecided' };
  if (!replays && !blame(a.events ?? [], b.events ?? []).carriers.has(dispatch)) return { outcome: 'intermediate' };
  if (differingNames(a, b).every((name) => unsteady.includes(name))) return { outcome: 'undecided' };
  const movedBeyond = (relative?: number): FieldComparison[] =>
    compareValues(b.outputValues ?? {}, a.outputValues ?? {}, survey.layouts, {
      relative,
      floatsApart: excusesRoundOff,
    }).filter(({ name, differing }) => differing > 0 && !unsteady.some((each) => isPartOf(name, each)));
  const moved = movedBeyond();
  if (moved.length === 0) return { outcome: 'output' };
  const roundOff = excusesRoundOff ? movedBeyond(STRAY_RELATIVE).every(isRoundOff) : undefined;
  return { outcome: 'output', roundOff, field: moved.reduce((x, y) => (isWider(y, x) ? y : x)) };
}
