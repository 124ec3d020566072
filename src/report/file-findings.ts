// The words for a program that was judged by its output files.
import { unreachable } from '../base/errors.js';
import { isRoundOffPattern } from '../compare/comparison.js';
import type { FileCoverage, FilesFinding, VariableEffect } from '../diagnose/file-report.js';
import { describeComparison, formatFigure } from './comparison.js';
import { describeDiscrepancy } from './file-comparison.js';
import type { FindingWords } from './launch-findings.js';
import { assignments, counted, evenSample, firstFew, listed } from './wording.js';

const NAMES_LISTED = 4;
const GROWTH_POINTS = 6;

/** The count of the rest takes the place of a name. */
function someOf(names: readonly string[]): string {
  return firstFew(names, names.length > NAMES_LISTED ? NAMES_LISTED - 1 : NAMES_LISTED);
}

function describePlace({ where, runs }: FilesFinding): string[] {
  switch (where.kind) {
    case 'values':
      return [`${where.level ? `On level ${where.level}, ` : ''}${describeComparison(where.field)}.`];
    case 'line':
      return where.texts.map((text, side) => `Line ${where.line} in run ${runs[side]}: ${text}`);
    case 'bytes':
      return [`The first difference is at byte ${where.byteOffset}. For a raw dump, --dtype shows the values.`];
    case 'size':
      return [`It holds ${where.bytes[0]} bytes in run ${runs[0]}, and ${where.bytes[1]} in run ${runs[1]}.`];
    case 'absent':
      return [`Run ${runs[where.from]} did not write it.`];
    case 'layout':
      return [
        where.discrepancy
          ? `With run ${runs[0]} as A and run ${runs[1]} as B, ${describeDiscrepancy(where.discrepancy)}.`
          : 'No value differs, but its boxes, time, types or the bits of a NaN do.',
      ];
    default:
      return unreachable(where);
  }
}

function describeGrowth({ growth }: FilesFinding): string[] {
  if (growth.length < 2) return [];
  const points = evenSample(growth, GROWTH_POINTS).map(({ file, relative }) => `${formatFigure(relative)} in ${file}`);
  return [`From file to file, the widest relative L∞ spread is ${listed(points)}.`];
}

function describeEffect(variable: VariableEffect): string {
  const { name } = variable;
  switch (variable.effect) {
    case 'none':
      return `${name} makes no difference.`;
    case 'changes':
      return `${name} matters: its values give different results, each of them repeatable.`;
    case 'unrepeatable':
      return `${name} matters: runs differ from each other with ${listed(variable.values.map((value) => `${name}=${value}`))}, but not with every value.`;
    case 'masked':
      return `Runs differ from each other whatever the value of ${name}.`;
    default:
      return unreachable(variable);
  }
}

function fixFor({ where }: FilesFinding): string {
  if (where.kind === 'line') {
    return "If such lines may differ, leave them out with --ignore-lines, or the file with --outputs '!NAME'.";
  }
  const pattern = where.kind === 'values' ? where.field.pattern : undefined;
  if (isRoundOffPattern(pattern)) {
    return 'It starts as round-off: look for floating-point atomics, and reductions whose order follows the threads.';
  }
  if (pattern === 'permuted') {
    return 'The same values come in another order: look for an append through an atomic counter, and sort its result.';
  }
  return 'Look for races, uninitialised memory, clocks and unseeded random numbers. Writing output more often shows how it starts.';
}

export function filesWords(finding: FilesFinding): FindingWords {
  const { runs, file, differingFiles, variables } = finding;
  const others = differingFiles.filter((name) => name !== file);
  return {
    headline: `Runs ${listed(runs)} wrote different versions of ${file}`,
    siteLabels: [],
    details: [
      ...describePlace(finding),
      ...(others.length > 0 ? [`Also different: ${someOf(others)}.`] : []),
      ...describeGrowth(finding),
      ...variables.map(describeEffect),
    ],
    fix: fixFor(finding),
  };
}

export function describeFileCoverage({ compared, sideFiles, settings }: FileCoverage): string[] {
  const perSetting = settings.map(({ environment, runs, distinct, digest }) => {
    const agreed = digest ? ` (${digest.slice(0, 8)})` : '';
    return `${assignments(environment)}: ${counted(distinct, 'result')} in ${counted(runs, 'run')}${agreed}.`;
  });
  return [
    ...(settings.length > 1 ? perSetting : []),
    `Compared ${counted(compared.length, 'output')}: ${someOf(compared)}.`,
    ...(sideFiles.length > 0 ? [`Side files, not compared: ${someOf(sideFiles)}.`] : []),
    'Kernels were not checked for races: equal outputs do not show that there are none.',
  ];
}
