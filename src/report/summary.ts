// A scenario's result in words and rows: its variants, where they part, what was checked, and the verdict.
import type { FindingKind } from '../base/verdict.js';
import { isWider } from '../diagnose/repeats.js';
import type {
  Coverage,
  Divergence,
  Finding,
  HostShare,
  LineSet,
  ReferenceCheck,
  Report,
  ReportVerdict,
  ScenarioReport,
  VariantReport,
} from '../diagnose/report.js';
import type { Notes } from '../runner/subject.js';
import { formatFigure } from './comparison.js';
import { describeEnvelope, isUnbounded } from './envelope.js';
import { describeFileCoverage } from './file-findings.js';
import type { Rows } from './text-table.js';
import { assignments, counted, describeDispatch, firstFew, lineRanges, listed } from './wording.js';

const CONFIDENCE = 0.95;
const DIGEST_DIGITS = 16;
const FILES_LISTED = 3;
/** For the kinds whose own name does not fit in "The cause is the …". */
const CAUSE_NOUNS: Partial<Record<FindingKind, string>> = {
  'order-dependent': 'order of the atomics',
  'out-of-bounds': 'out-of-bounds access',
  host: 'host code',
};

export function describeSetting({
  params,
  adapter,
  workers,
  stressed,
  seconds,
}: Pick<ScenarioReport, 'params' | 'adapter' | 'workers' | 'stressed' | 'seconds'>): string {
  const values = assignments(Object.fromEntries(Object.entries(params).filter(([, value]) => value !== '')));
  if (!adapter) return values;
  const device = `${adapter.engine === 'cpu' ? 'CPU engine' : adapter.name}${stressed ? ' under stress' : ''}`;
  return `${values} (${device}, ${counted(workers, 'worker')}, ${seconds.toFixed(1)} s)`.trimStart();
}

export function scenarioRows({ scenarios }: Report): Rows {
  return { header: ['scenario', 'verdict'], rows: scenarios.map(({ name, verdict }) => [name, verdict]) };
}

export function variantRows({ variants }: ScenarioReport): Rows {
  const named = variants.some(({ reduction }) => reduction !== null);
  const row = (reduction: string, ...cells: string[]): string[] => (named ? [reduction, ...cells] : cells);
  return {
    header: row('reduction', 'runs', 'distinct', 'digest', 'verdict'),
    rows: variants.map(({ reduction, runs, distinct, digest, verdict, control }) =>
      row(
        reduction ?? '',
        `${runs}`,
        `${distinct}`,
        digest?.slice(0, DIGEST_DIGITS) ?? '-',
        control ? `${verdict} (control)` : verdict,
      ),
    ),
  };
}

/** Where a variant's runs part, and why. */
export function describeDivergence(
  { findings }: ScenarioReport,
  { reduction, control, firstDivergence, hostShare, envelope }: VariantReport,
): string[] {
  if (!firstDivergence) return [];
  const own = findings.filter(({ reductions }) => reductions.includes(reduction));
  const causes = own.filter(({ explains, kind }) => explains.includes(reduction) && kind !== 'unexplained');
  const bystanders = own.filter(
    (finding) =>
      !causes.includes(finding) &&
      finding.severity === 'error' &&
      (finding.kind === 'race' || finding.kind === 'order-dependent'),
  );
  const sentences = [describeFirstDifference(firstDivergence)];
  if (causes.length > 0) sentences.push(`The cause is ${listed(causes.map(nameAsCause))}.`);
  if (causes.length > 0 && bystanders.length > 0) {
    sentences.push(`It does not start from ${listed(bystanders.map(nameAsCause))}.`);
  }
  if (hostShare && !control) sentences.push(describeHostShare(hostShare));
  if (envelope) sentences.push(describeEnvelope('The spread', envelope, causes.some(isUnbounded)));
  return sentences;
}

function describeHostShare(share: HostShare): string {
  if (share.outcome === 'unknown') {
    return 'What the host sent or returned differed too. That may only follow from what it read back, or add to the spread; --engine cpu can tell.';
  }
  const verb = share.names.length === 1 ? 'differs' : 'differ';
  return `Under one schedule, ${firstFew(share.names)} still ${verb}, so the host adds to the spread.`;
}

function nameAsCause(finding: Finding): string {
  if ('naiveSum' in finding) return 'the order of the atomic additions in the naive reduction';
  const [site] = finding.sites;
  return `the ${CAUSE_NOUNS[finding.kind] ?? finding.kind}${site ? ` at ${site.file}:${site.line}` : ''}`;
}

function describeFirstDifference({
  step,
  dispatch,
  kernel = '',
  callSite,
  file,
  buffer,
  element,
  values,
  ulps,
}: Divergence): string {
  const moment = dispatch === null ? `step ${step}` : describeDispatch({ step, dispatch, kernel, callSite });
  const place = file === undefined ? `at ${moment}` : `in ${file}`;
  if (!values) return `Runs first differ ${place}${buffer === file ? '' : `, in ${buffer}`}.`;
  const distance =
    ulps === undefined ? '' : `, ${ulps < 1e6 ? counted(ulps, 'ULP') : `${formatFigure(ulps)} ULPs`} apart`;
  return `Runs first differ ${place}: ${element} is ${values[0]} or ${values[1]}${distance}.`;
}

/** The outputs that differ between runs, widest first. */
export function spreadRows({ spread }: VariantReport): Rows {
  const fields = (spread?.fields ?? [])
    .filter(({ differing }) => differing > 0)
    .sort((a, b) => (isWider(a, b) ? -1 : 1));
  return {
    header: ['final spread', 'L1 rel', 'L2 rel', 'L∞ rel', 'L∞ abs', 'differing'],
    rows: fields.map(({ name, relative, absolute, differing, count }) => [
      name,
      ...[relative.l1, relative.l2, relative.linf, absolute.linf].map(formatFigure),
      `${differing}/${count}`,
    ]),
  };
}

export function describeReference({ source, passed, uncompared }: ReferenceCheck): string {
  const skipped = uncompared.length > 0 ? `, which has no values for ${listed(uncompared)}` : '';
  return `${passed ? 'Within' : 'Beyond'} tolerance of ${source}${skipped}`;
}

export function describeNotes(notes: Notes): string {
  return Object.entries(notes)
    .map(([name, value]) => `${name} ${typeof value === 'number' ? +value.toPrecision(7) : value}`)
    .join(', ');
}

/** What was checked and what was not, a sentence each. */
export function describeCoverage({ coverage, variants }: ScenarioReport): string[] {
  const {
    unexecutedLines,
    unrepeatedBarrierLoops,
    renderPasses,
    untypedOutputs,
    overwrittenCheckpoints = [],
  } = coverage;
  const thinned = variants.find(({ invariantSteps }) => invariantSteps)?.invariantSteps;
  return [
    ...(coverage.files ? describeFileCoverage(coverage.files) : [describeRaceCoverage(coverage)]),
    unexecutedLines.length > 0 && `Never executed, so not checked: ${describeLines(unexecutedLines)}.`,
    unrepeatedBarrierLoops.length > 0 &&
      `Barrier loops that never went round twice: ${describeLines(unrepeatedBarrierLoops)}.`,
    renderPasses > 0 && `${counted(renderPasses, 'render pass was', 'render passes were')} run, but not checked.`,
    untypedOutputs.length > 0 && `Not searched for NaN, for want of a type: ${firstFew(untypedOutputs)}.`,
    overwrittenCheckpoints.length > 0 &&
      `Not searched for NaN, since they were overwritten or freed after their last checkpoint: ${firstFew(overwrittenCheckpoints)}.`,
    thinned && `Invariants were judged at ${thinned.checked} of ${thinned.total} steps, to bound memory.`,
  ].filter((sentence) => typeof sentence === 'string');
}

function describeRaceCoverage({ races, dispatches, checked, partial, kernels, classes }: Coverage): string {
  if (races === 'off') return 'Races were not checked: equal bits do not show that there are none.';
  if (races === 'all') {
    return `Race-checked every launch: ${counted(dispatches, 'dispatch', 'dispatches')} of ${counted(kernels.total, 'kernel')}.`;
  }
  const inPart = partial > 0 ? ` (${partial} only in some workgroups)` : '';
  const shares = [
    `${checked} of ${counted(dispatches, 'dispatch', 'dispatches')}${inPart}`,
    `${kernels.checked} of ${counted(kernels.total, 'kernel')}`,
    `${classes.checked} of ${counted(classes.total, 'kind')} of launch`,
  ];
  return `Race-checked a sample: ${shares.join(', ')}. --races all checks the rest.`;
}

function describeLines(sets: readonly LineSet[]): string {
  const more = sets.length > FILES_LISTED ? [`${sets.length - FILES_LISTED} more shaders (see --json)`] : [];
  return [...sets.slice(0, FILES_LISTED).map(({ file, lines }) => `${file}:${lineRanges(lines)}`), ...more].join('; ');
}

/** The rate of differing runs that this many agreeing ones exclude. */
function excludedFailureRate(runs: number): number {
  return 1 - (1 - CONFIDENCE) ** (1 / (runs - 1));
}

/** What colours a verdict. */
export function toneOf(verdict: ReportVerdict): 'pass' | 'warning' | 'error' {
  if (verdict === 'reproducible') return 'pass';
  return verdict === 'unchecked' ? 'warning' : 'error';
}

/** The control's findings are left out, since they are told with its variant. */
export function shownFindings({ findings }: ScenarioReport): Finding[] {
  return findings.filter(({ control }) => !control);
}

/** What follows the verdict. */
export function describeVerdict({ verdict, variants, findings }: ScenarioReport): string {
  if (verdict === 'unchecked') return 'this is not a pass.';
  const count = (severity: string): number =>
    findings.filter((finding) => finding.severity === severity && !finding.control).length;
  const warnings = count('warning') > 0 ? counted(count('warning'), 'warning') : '';
  if (verdict !== 'reproducible') return `${[counted(count('error'), 'error'), warnings].filter(Boolean).join(', ')}.`;
  const agreement = describeAgreement(variants);
  return warnings ? `${agreement} ${warnings}.` : agreement;
}

function describeAgreement(variants: readonly VariantReport[]): string {
  const agreeing = variants.filter(({ control, distinct }) => !control && distinct === 1);
  const runs = Math.min(...agreeing.map((variant) => variant.runs));
  if (agreeing.length === 0 || runs < 2) return 'no two runs were compared.';
  const modes = agreeing.flatMap(({ reduction }) => reduction ?? []);
  const which = modes.length > 0 ? `${runs} runs of ${listed(modes)}` : `${runs} runs`;
  const percent = Number((100 * excludedFailureRate(runs)).toPrecision(2));
  return `${which} agree in every bit, which excludes a failure rate above ${percent}% (${100 * CONFIDENCE}% confidence).`;
}
