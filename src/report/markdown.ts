// The report as a Markdown summary, for a pull request or a job's page.
import type { Finding, Report, ScenarioReport } from '../diagnose/report.js';
import { describeFinding } from './findings.js';
import { describeGate, describeReportNotes } from './gate.js';
import {
  describeCoverage,
  describeDivergence,
  describeSetting,
  describeVerdict,
  scenarioRows,
  shownFindings,
  variantRows,
} from './summary.js';
import { plain } from './terminal.js';
import { formatExcerpts } from './text.js';
import type { Rows } from './text-table.js';
import { counted } from './wording.js';

/** Comments and job summaries have limits on their size. */
const FINDINGS_SHOWN = 10;

export function formatMarkdown(report: Report): string {
  const blocks = [
    `## detcheck: ${report.verdict}`,
    report.scenarios.length > 1 ? table(scenarioRows(report)) : '',
    ...describeReportNotes(report).map(escaped),
    ...report.scenarios.flatMap(scenarioBlocks),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function scenarioBlocks(scenario: ScenarioReport): string[] {
  const { name, verdict, variants, problems } = scenario;
  const findings = shownFindings(scenario);
  const hidden = findings.length - FINDINGS_SHOWN;
  const ran = variants.length > 0;
  return [
    `### ${escaped(name)}`,
    escaped(describeSetting(scenario)),
    `**${verdict}**: ${escaped(describeVerdict(scenario))}`,
    ...problems.map((problem) => `Could not check:\n\n${fenced(plain(problem))}`),
    ran ? table(variantRows(scenario)) : '',
    ...variants.map((variant) => {
      const sentences = escaped(describeDivergence(scenario, variant).join(' '));
      return sentences && variant.reduction ? `**${variant.reduction}**: ${sentences}` : sentences;
    }),
    ...findings.slice(0, FINDINGS_SHOWN).flatMap(findingBlocks),
    hidden > 0 ? `… and ${counted(hidden, 'more finding')}.` : '',
    escaped([...(ran ? describeCoverage(scenario) : []), ...describeGate(scenario)].join(' ')),
  ];
}

function findingBlocks(finding: Finding): string[] {
  const { headline, details, fix } = describeFinding(finding);
  const excerpts = formatExcerpts(finding);
  return [
    `#### ${finding.severity} (${finding.kind}): ${escaped(headline)}`,
    excerpts && fenced(excerpts),
    [...details.map(escaped), `**Fix**: ${escaped(fix)}`].map((line) => `- ${line}`).join('\n'),
  ];
}

function table({ header, rows }: Rows): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  return [header.map(escaped), header.map(() => '---'), ...rows.map((row) => row.map(escaped))].map(line).join('\n');
}

/** One line of text that stays text. A word joiner after `@` keeps a label from notifying anyone. */
function escaped(text: string): string {
  return plain(text)
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[\\`*_[\]<>&|~$#]|^[-+=]|(?<=^\d+)[.)]/g, '\\$&')
    .replaceAll('@', '@\u2060');
}

function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}
