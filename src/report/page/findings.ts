// The page's findings, each with the source around its lines.
import type { Site } from '../../base/source.js';
import type { Finding, ScenarioReport } from '../../diagnose/report.js';
import { describeFinding, labelledPlaces } from '../findings.js';
import { shownFindings } from '../summary.js';
import { counted, listed } from '../wording.js';
import { list, section, sliceFigures } from './blocks.js';
import { type Content, html, type Markup } from './markup.js';

const CONTEXT_LINES = 3;
const FINDINGS_OPEN = 10;
/** Generated shaders can be one long line. */
const MOST_COLUMNS = 160;

interface Place {
  site: Site;
  label: string;
  atFault: boolean;
}

export function findingsSection(scenario: ScenarioReport): Content {
  const findings = shownFindings(scenario);
  const { suppressed = [] } = scenario;
  return [
    findings.length > 0 &&
      section(
        'Findings',
        findings.map((finding, index) => card(finding, scenario, finding.severity, index < FINDINGS_OPEN)),
      ),
    suppressed.length > 0 &&
      section(
        `Suppressed: ${counted(suppressed.length, 'finding')}`,
        suppressed.map((finding) => card(finding, scenario, 'neutral', false)),
      ),
  ];
}

function card(finding: Finding, { variants, sources = {} }: ScenarioReport, tone: string, open: boolean): Markup {
  const { headline, details, fix } = describeFinding(finding);
  const { kind, severity, reductions, sites } = finding;
  const places = labelledPlaces(finding).map((place) => ({ ...place, atFault: sites.includes(place.site) }));
  const files = [...new Set(places.map(({ site }) => site.file))];
  const only = reductions.length < variants.length && html` <span class="muted">(${listed(reductions)})</span>`;
  return html`<details class="finding ${tone}"${open && html` open`}>
<summary><span class="badge ${tone}">${severity}: ${kind}</span> ${headline}${only}</summary>
${files.map((file) =>
  listing(
    file,
    sources[file],
    places.filter(({ site }) => site.file === file),
  ),
)}
${list(details)}
${finding.kind === 'changed' && sliceFigures(finding.slice, 'the baseline', 'this run')}
<p><strong>Fix:</strong> ${fix}</p>
</details>`;
}

function listing(file: string, source: string | undefined, places: readonly Place[]): Markup {
  const lines = source?.trimEnd().split('\n') ?? [];
  const around = places.flatMap(({ site }) =>
    Array.from({ length: 2 * CONTEXT_LINES + 1 }, (_, offset) => site.line - CONTEXT_LINES + offset).filter(
      (line) => line === site.line || lines[line - 1] !== undefined,
    ),
  );
  const shown = [...new Set(around)].sort((a, b) => a - b);
  const rows = shown.map((line, index) => {
    const gap = index > 0 && shown[index - 1] < line - 1 && row('gap', '⋮', '');
    const own = places.filter(({ site }) => site.line === line);
    return [gap, own.length > 0 ? markedRows(own) : row('', line, lines[line - 1].slice(0, MOST_COLUMNS))];
  });
  return html`<div class="listing"><div class="file">${file}</div><div class="scroll"><table>${rows}</table></div></div>`;
}

/** The line, then a row of carets for each place on it. A long line is repeated for each, cut around the place. */
function markedRows(places: readonly Place[]): Content {
  return places.map(({ site: { line, column, length, text }, label, atFault }, index) => {
    const long = text.length > MOST_COLUMNS;
    const start = long ? Math.max(0, column - 1 - MOST_COLUMNS / 4) : 0;
    const indent = text.slice(start, column - 1).replace(/[^\t]/g, ' ');
    const tone = atFault ? 'fault' : 'context';
    const carets = '^'.repeat(Math.min(length, MOST_COLUMNS - indent.length));
    return [
      (long || index === 0) && row(tone, line, text.slice(start, start + MOST_COLUMNS)),
      row(`${tone} label`, '', `${indent}${carets} ${label}`),
    ];
  });
}

function row(className: string, number: number | string, code: string): Markup {
  return html`<tr class="${className}"><th>${number}</th><td>${code}</td></tr>`;
}
