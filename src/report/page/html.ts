// The report as one web page that needs no other file and no network.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { ownFile } from '../../base/version.js';
import type { Report, ScenarioReport } from '../../diagnose/report.js';
import { describeGate, describeReportNotes } from '../gate.js';
import { describeCoverage, describeSetting, describeVerdict } from '../summary.js';
import { badge, list, section } from './blocks.js';
import { findingsSection } from './findings.js';
import { html, Markup } from './markup.js';
import { STYLE } from './style.js';
import { agreementSection, divergenceSections, referenceSections } from './variants.js';

export function formatHtml(report: Report): string {
  const { verdict, scenarios, detcheck } = report;
  const main = html`${scenarios.length > 1 && overview(scenarios)}${list(describeReportNotes(report), 'notes')}
${scenarios.map(scenarioArticle)}`;
  const scripts = main.text.includes('data-chart="') ? chartScripts() : [];
  const allowed = scripts.map((script) => `'sha256-${createHash('sha256').update(script).digest('base64')}'`);
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src ${allowed.join(' ') || "'none'"}`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="detcheck ${detcheck}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="icon" href="data:,">
<title>detcheck: ${verdict}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header><h1>detcheck ${badge(verdict)}</h1><span class="muted">version ${detcheck}</span></header>
<main>${main}</main>
${scripts.map((script, index) => html`<script type="${index < scripts.length - 1 ? 'text/javascript' : 'module'}">${new Markup(script)}</script>\n`)}</body>
</html>
`.text;
}

function overview(scenarios: readonly ScenarioReport[]): Markup {
  const rows = scenarios.map(
    (scenario, index) => html`<tr><td><a href="#scenario-${index + 1}">${scenario.name}</a></td>
<td>${badge(scenario.verdict)}</td><td>${describeVerdict(scenario)}</td></tr>`,
  );
  return html`<nav><table class="prose">${rows}</table></nav>`;
}

function scenarioArticle(scenario: ScenarioReport, index: number): Markup {
  const { name, path, verdict, problems, variants } = scenario;
  const checked = [...(variants.length > 0 ? describeCoverage(scenario) : []), ...describeGate(scenario)];
  return html`<article id="scenario-${index + 1}">
<h2>${name}</h2>
<p class="muted">${path && html`<code>${path}</code> `}${describeSetting(scenario)}</p>
<p class="verdict">${badge(verdict)} ${describeVerdict(scenario)}</p>
${
  problems.length > 0 &&
  section(
    'Could not check',
    problems.map((problem) => html`<pre class="problem">${problem}</pre>`),
  )
}
${agreementSection(scenario)}
${findingsSection(scenario)}
${divergenceSections(scenario)}
${referenceSections(scenario)}
${checked.length > 0 && section('What was checked', list(checked))}
</article>`;
}

/** D3 and Observable Plot, with their licence headers, and then the module that draws with them. */
function chartScripts(): string[] {
  const plot = createRequire(import.meta.url).resolve('@observablehq/plot');
  const d3 = createRequire(plot).resolve('d3');
  return [
    join(d3, '../../dist/d3.min.js'),
    join(plot, '../../dist/plot.umd.min.js'),
    ownFile('report/page/charts'),
  ].map((path) => readFileSync(path, 'utf8'));
}
