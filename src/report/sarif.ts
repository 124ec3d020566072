// The report as SARIF 2.1.0, so that a code-scanning service can show each finding on its WGSL line.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { jsonText } from '../base/json.js';
import { pathWithin } from '../base/paths.js';
import type { Site } from '../base/source.js';
import { FINDING_KINDS, type FindingKind } from '../base/verdict.js';
import type { Finding, Report, ScenarioReport } from '../diagnose/report.js';
import { fingerprintOf } from '../gate/code-pattern.js';
import { describeFinding, labelledPlaces } from './findings.js';
import { describeReportNotes } from './gate.js';

const RULES: Record<FindingKind, string> = {
  'out-of-bounds': 'An access lies outside its array or texture',
  race: 'Two unordered accesses touch one location, and at least one writes',
  hang: 'A wait depends on how invocations are scheduled, or never ends',
  host: 'The host sends different uploads or commands from run to run',
  'order-dependent': 'The order of atomic operations changes a result',
  'subgroup-size': 'A result depends on the subgroup size',
  unexplained: 'Outputs differ between runs for no known cause',
  wrong: 'An output violates a reference or an invariant, or holds NaN',
  changed: 'Outputs differ from the baseline',
  'same-value': 'Racing stores write the same value',
  'never-written': 'An input is read, but nothing wrote it',
  'overwritten-upload': 'An upload replaces data that a recorded dispatch has yet to read',
};

/** Paths are given from `root`, which code scanning takes to be the repository's. */
export function formatSarif(report: Report, root: string = repositoryRoot()): string {
  const problems = report.scenarios.flatMap(({ name, problems: own }) => own.map((problem) => `${name}: ${problem}`));
  const run = {
    tool: {
      driver: {
        name: 'detcheck',
        version: report.detcheck,
        rules: FINDING_KINDS.map((id) => ({ id, shortDescription: { text: RULES[id] } })),
      },
    },
    columnKind: 'utf16CodeUnits',
    invocations: [
      {
        executionSuccessful: problems.length === 0,
        toolExecutionNotifications: [
          ...problems.map((text) => ({ level: 'error', message: sarifMessage(text) })),
          ...describeReportNotes(report).map((text) => ({ level: 'note', message: sarifMessage(text) })),
        ],
      },
    ],
    results: report.scenarios.flatMap((scenario) =>
      [...scenario.findings, ...(scenario.suppressed ?? [])]
        .filter(({ control }) => !control)
        .map((finding) => resultOf(finding, scenario, root)),
    ),
  };
  const log = { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
  return jsonText(log);
}

function resultOf(finding: Finding, scenario: ScenarioReport, root: string): object {
  const { headline, details, fix } = describeFinding(finding);
  const { kind, severity, suppression, overruled, reductions } = finding;
  const shader = labelledPlaces(finding).map(({ site, label }) => ({
    physicalLocation: { artifactLocation: artifactAt(site.file, root), region: regionOf(site) },
    message: label ? sarifMessage(label) : undefined,
  }));
  const hostPlace = hostPlaceOf(finding, scenario, shader.length === 0);
  const host = hostPlace && {
    physicalLocation: { artifactLocation: artifactAt(hostPlace.file, root), region: { startLine: hostPlace.line } },
  };
  const [primary = { logicalLocations: [{ name: scenario.name }] }, ...related] = [...shader, ...(host ? [host] : [])];
  const excused = suppression !== undefined && !overruled;
  return {
    ruleId: kind,
    ruleIndex: FINDING_KINDS.indexOf(kind),
    level: excused ? 'note' : severity,
    message: sarifMessage([`${headline}.`, ...details, `Fix: ${fix}`, `Scenario: ${scenario.name}.`].join('\n')),
    locations: [primary],
    relatedLocations: related.map((location, index) => ({ id: index + 1, ...location })),
    partialFingerprints: shader.length > 0 ? { 'detcheck/v1': fingerprintOf(finding) } : undefined,
    suppressions: excused ? [{ kind: suppressionKind(suppression, scenario), justification: suppression }] : [],
    properties: { scenario: scenario.name, reductions },
  };
}

function suppressionKind(reason: string, { ignoreComments = [] }: ScenarioReport): string {
  return ignoreComments.some(({ text }) => text.includes(reason)) ? 'inSource' : 'external';
}

/** The host's call, or for a finding that `needsOne`, the nearest file: services drop a result that has no place. */
function hostPlaceOf(
  finding: Finding,
  { path }: ScenarioReport,
  needsOne: boolean,
): { file: string; line: number } | undefined {
  const callSite =
    ('at' in finding ? finding.at.callSite : undefined) ??
    (finding.kind === 'host' ? finding.call?.callSite : undefined) ??
    ('divergence' in finding ? finding.divergence.callSite : undefined);
  const file = path ?? fileNamedBy(finding);
  return callSite ?? (needsOne && file !== undefined ? { file, line: 1 } : undefined);
}

function fileNamedBy(finding: Finding): string | undefined {
  if (finding.kind === 'changed') return finding.baseline;
  return 'file' in finding ? finding.file : undefined;
}

function regionOf({ line, column, length }: Site): object {
  return { startLine: line, startColumn: column, endColumn: column + length };
}

function artifactAt(file: string, root: string): object {
  const inner = pathWithin(root, file);
  if (inner === undefined) return { uri: pathToFileURL(file).href };
  return { uri: inner.split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' };
}

/** Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link. */
function sarifMessage(text: string): { text: string } {
  return { text: text.replace(/[{}]/g, '$&$&').replaceAll('](', '] (') };
}

/** The working folder, if it lies in no repository. */
function repositoryRoot(folder: string = process.cwd()): string {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? process.cwd() : repositoryRoot(dirname(folder));
}
