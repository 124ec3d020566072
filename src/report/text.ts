// The report for a terminal.
import type {
  Finding,
  ReferenceCheck,
  Report,
  ReportVerdict,
  ScenarioReport,
  VariantReport,
} from '../diagnose/report.js';
import { comparisonTable, describeComparison } from './comparison.js';
import { describeEnvelope } from './envelope.js';
import { describeFinding, labelledPlaces } from './findings.js';
import { describeGate, describeReportNotes } from './gate.js';
import {
  describeCoverage,
  describeDivergence,
  describeNotes,
  describeReference,
  describeVerdict,
  scenarioRows,
  shownFindings,
  spreadRows,
  toneOf,
  variantRows,
} from './summary.js';
import { plain, Terminal, type TextOptions, table } from './terminal.js';
import { counted, listed } from './wording.js';

const SPREAD_ROWS = 5;
const FINDINGS_SHOWN = 20;

export function formatReport(report: Report, options: TextOptions = {}): string {
  const page = new Page(options);
  const blocks = report.scenarios.flatMap((scenario) => page.scenario(scenario));
  blocks.push(describeReportNotes(report).map(plain).join('\n'));
  if (report.scenarios.length > 1) {
    blocks.push(`${table(scenarioRows(report))}\n${page.verdict(report.verdict)}`);
  }
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** One finding as plain text. */
export function formatFinding(finding: Finding, scenario: ScenarioReport): string {
  return new Page({}).finding(finding, scenario);
}

/** A finding's source lines as plain text, with its labels under them. */
export function formatExcerpts(finding: Finding): string {
  return new Page({}).excerpts(finding, String).join('\n');
}

class Page extends Terminal {
  scenario(report: ScenarioReport): string[] {
    const { yellow } = this.colors;
    const ran = report.variants.length > 0;
    const findings = shownFindings(report);
    const hidden = findings.length - FINDINGS_SHOWN;
    return [
      this.heading(report),
      ran ? table(variantRows(report)) : '',
      ...report.variants.map((variant) => this.divergence(report, variant)),
      ...report.variants.map((variant) => this.references(variant)),
      ...findings.slice(0, FINDINGS_SHOWN).map((finding) => this.finding(finding, report)),
      hidden > 0 ? `… and ${counted(hidden, 'more finding')}; --json has them all.` : '',
      [
        ...(ran ? describeCoverage(report).map((sentence) => this.say(sentence)) : []),
        ...describeGate(report).map((sentence) => this.say(sentence)),
        ...report.problems.map((problem) => `${yellow('could not check')}: ${plain(problem)}`),
        this.prose(`${this.verdict(report.verdict)}: ${describeVerdict(report)}`),
      ].join('\n'),
    ];
  }

  verdict(verdict: ReportVerdict): string {
    const { bold, green, red, yellow } = this.colors;
    return bold({ pass: green, warning: yellow, error: red }[toneOf(verdict)](verdict));
  }

  private divergence(report: ScenarioReport, variant: VariantReport): string {
    const sentences = describeDivergence(report, variant);
    if (sentences.length === 0) return '';
    const { header, rows } = spreadRows(variant);
    const spread = rows.length > 0 ? [table({ header, rows: rows.slice(0, SPREAD_ROWS) })] : [];
    const more = rows.length > SPREAD_ROWS ? [`… and ${counted(rows.length - SPREAD_ROWS, 'more field')}.`] : [];
    return [this.prose(this.labelled(variant, sentences.join(' '))), ...spread, ...more].join('\n');
  }

  private references(variant: VariantReport): string {
    const notes = describeNotes(variant.notes);
    const lines = notes ? [this.prose(this.labelled(variant, `Device: ${notes}.`))] : [];
    return [...lines, ...variant.references.flatMap((reference) => this.reference(variant, reference))].join('\n');
  }

  private reference(variant: VariantReport, check: ReferenceCheck): string[] {
    const { fields, notes, envelope } = check;
    const noted = describeNotes(notes);
    // A gated variant's failures are findings, which name the worst zones.
    const worst = variant.control
      ? fields
          .filter((field) => !field.passed)
          .slice(0, SPREAD_ROWS)
          .map(describeComparison)
      : [];
    return [
      ...(noted ? [this.prose(this.labelled(variant, `Reference: ${noted}.`))] : []),
      this.prose(this.labelled(variant, `${describeReference(check)}:`)),
      table(comparisonTable(fields)),
      ...(envelope && variant.control ? [this.say(describeEnvelope('The difference', envelope))] : []),
      ...worst.map((line) => this.say(line)),
    ];
  }

  finding(finding: Finding, { variants }: ScenarioReport): string {
    const { bold, red, yellow, cyan } = this.colors;
    const { headline, details, fix } = describeFinding(finding);
    const paint = finding.severity === 'error' ? red : yellow;
    const only = finding.reductions.length < variants.length ? ` (${listed(finding.reductions)})` : '';
    return [
      this.prose(`${bold(paint(`${finding.severity}[${finding.kind}]`))}${only}: ${bold(plain(headline))}`),
      ...this.excerpts(finding, paint),
      ...details.map((detail) => this.say(detail, '  ')),
      this.prose(`${cyan('Fix')}: ${plain(fix)}`, '  '),
    ].join('\n');
  }

  excerpts(finding: Finding, paint: (text: string) => string): string[] {
    return labelledPlaces(finding).flatMap(({ site, label }) => this.excerpt(site, label, paint));
  }

  private labelled({ reduction }: VariantReport, text: string): string {
    return reduction ? `${this.colors.bold(reduction)}: ${plain(text)}` : plain(text);
  }
}
