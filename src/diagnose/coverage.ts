// What was race-checked over all variants, and what was not.
import { getOrCreate } from '../base/collections.js';
import type { LaunchCoverage } from '../base/launch-findings.js';
import { isFloat } from '../numeric/field.js';
import { forbidsNaN, type OutputLayout, type RunRecord } from '../runner/subject.js';
import type { RaceMode } from './investigation.js';
import type { Locator } from './locate.js';
import type { Coverage, LineSet } from './report.js';
import type { VariantDiagnosis } from './variant.js';

type Lines = Exclude<keyof LaunchCoverage, 'workgroups' | 'invocations'>;

export function coverageOf(variants: readonly VariantDiagnosis[], mode: RaceMode, locator: Locator): Coverage {
  const sum = (count: (variant: VariantDiagnosis) => number): number =>
    variants.reduce((total, each) => total + count(each), 0);
  const union = <Item>(items: (variant: VariantDiagnosis) => Iterable<Item>): Set<Item> =>
    new Set(variants.flatMap((each) => [...items(each)]));
  const outputsWhere = (test: (name: string, layout: OutputLayout, survey: RunRecord) => boolean): string[] => [
    ...union(({ survey }) =>
      Object.entries(survey.layouts ?? {}).flatMap(([name, layout]) => (test(name, layout, survey) ? name : [])),
    ),
  ];
  const dispatches = sum(({ survey }) => survey.dispatches);
  const checked = sum(({ races, survey }) => Math.min(races.ledger.dispatches.size, survey.dispatches));
  const partial = sum(({ races }) => [...races.ledger.dispatches.values()].filter((whole) => !whole).length);
  const kernels = variants.flatMap(({ races }) => [...races.ledger.kernels.values()]);

  /** Lines of the first kind that no kernel has as the second. */
  const linesOnly = (wanted: Lines, except: Lines): LineSet[] => {
    const located = (kind: Lines): { file: string; line: number }[] =>
      kernels.flatMap(({ source, coverage }) =>
        coverage[kind].map((line) => locator.inFile(source.file, line) ?? { file: source.file, line }),
      );
    const byFile = new Map<string, Set<number>>();
    for (const { file, line } of located(wanted)) getOrCreate(byFile, file, () => new Set<number>()).add(line);
    for (const { file, line } of located(except)) byFile.get(file)?.delete(line);
    return [...byFile]
      .filter(([file, lines]) => lines.size > 0 && !locator.isOwn(file))
      .map(([file, lines]) => ({ file, lines: [...lines].sort((a, b) => a - b) }));
  };
  const extent = checked === dispatches && partial === 0 ? 'all' : 'sample';
  return {
    dispatches,
    checked,
    races: mode === 'off' ? 'off' : extent,
    partial,
    kernels: {
      checked: union(({ races }) => races.ledger.kernels.keys()).size,
      total: union(({ tally }) => tally.kernels.keys()).size,
    },
    classes: {
      checked: union(({ races }) => races.classes).size,
      total: union(({ survey }) => survey.survey?.classes.map(({ key }) => key) ?? []).size,
    },
    unexecutedLines: linesOnly('unexecutedLines', 'executedLines'),
    unrepeatedBarrierLoops: linesOnly('unrepeatedBarrierLoops', 'repeatedBarrierLoops'),
    renderPasses: sum(({ survey }) => survey.renderPasses),
    untypedOutputs: outputsWhere(
      (_, { untyped, type, mixed, allowNaN }) => untyped === true && !allowNaN && (!mixed || isFloat(type)),
    ),
    overwrittenCheckpoints: outputsWhere(
      (name, layout, { outputs, checkpointedFloats: read }) =>
        read !== undefined && forbidsNaN(layout) && !Object.hasOwn(outputs, name) && !Object.hasOwn(read, name),
    ),
  };
}

const NOT_CAPTURED =
  'no rerun dispatched it again, or the program exited first (await `queue.onSubmittedWorkDone()` before it exits)';

/** A pass promises that every kernel was race-checked. */
export function uncheckedKernels(variants: readonly VariantDiagnosis[]): string[] {
  const problems = variants.flatMap(({ tally, races: { ledger } }) =>
    [...tally.kernels]
      .filter(([id]) => ledger.refusals.has(id) || !ledger.kernels.has(id))
      .map(([id, { name }]) => {
        const reason = ledger.refusals.get(id)?.replace(/\.$/, '') ?? NOT_CAPTURED;
        return `Kernel "${name}" could not be race-checked: ${reason}. Use --races off to compare runs without that.`;
      }),
  );
  return [...new Set(problems)];
}
