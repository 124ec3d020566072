// The page's account of each variant: which runs agree, where they part, and how far they lie from a reference.
import type { GrowthPoint, ScenarioReport, VariantReport } from '../../diagnose/report.js';
import { comparisonTable } from '../comparison.js';
import { describeDivergence, describeNotes, describeReference, spreadRows } from '../summary.js';
import { counted } from '../wording.js';
import { badge, figure, list, section, sliceFigures, table } from './blocks.js';
import { type Content, html, type Markup } from './markup.js';

const RUNS_SHOWN = 2000;
/** As many as the style has colours for. */
const SHARED_RESULTS = 6;
const FIELDS_PLOTTED = 8;

export function agreementSection({ variants }: ScenarioReport): Content {
  if (variants.length === 0) return undefined;
  const rows = variants.map(agreementRow);
  const key = 'A square is a run. Runs of one colour agree in every bit, and a hatched one agrees with no other.';
  return section(
    'Which runs agree',
    html`<div class="scroll"><table class="agreement">${rows}</table></div><p class="muted">${key}</p>`,
  );
}

function agreementRow(variant: VariantReport): Markup {
  const { reduction, runs, digest, distinct, verdict, control } = variant;
  const results = digest ? html`all <code title="${digest}">${digest.slice(0, 8)}</code>` : counted(distinct, 'result');
  return html`<tr>${reduction && html`<th>${reduction}</th>`}
<td class="wide">${runStrip(variant)}</td>
<td>${counted(runs, 'run')}, ${results}</td>
<td>${badge(verdict, control)}</td></tr>`;
}

function runStrip({ results, runs: total }: VariantReport): Markup {
  const squares = results
    .toSorted((a, b) => b.runs.length - a.runs.length)
    .flatMap(({ digest, runs }, rank) => {
      const alone = runs.length === 1 && results.length > 1;
      const colour = rank < SHARED_RESULTS ? `result-${rank}` : 'other';
      const tone = alone ? 'alone' : colour;
      return runs.map((run) => ({ run, tone, digest }));
    })
    .sort((a, b) => a.run - b.run)
    .slice(0, RUNS_SHOWN)
    .map(({ run, tone, digest }) => html`<i class="${tone}" title="run ${run}: ${digest}"></i>`);
  const more = total > RUNS_SHOWN && `and ${counted(total - RUNS_SHOWN, 'more run')}`;
  return html`<div class="runs">${squares}${more}</div>`;
}

export function divergenceSections(scenario: ScenarioReport): Content {
  return scenario.variants.map((variant) => {
    const sentences = describeDivergence(scenario, variant);
    if (sentences.length === 0) return undefined;
    const spread = spreadRows(variant);
    return section(
      titled('Where runs part', variant),
      html`<p>${sentences.join(' ')}</p>`,
      growthFigure(variant.growth ?? []),
      sliceFigures(variant.slice, 'the first run', 'another run'),
      spread.rows.length > FIELDS_PLOTTED
        ? html`<details><summary>The final spread of ${spread.rows.length} fields</summary>${table(spread)}</details>`
        : table(spread),
    );
  });
}

/** Plots the fields that grow widest. One step alone shows no growth. */
function growthFigure(growth: readonly GrowthPoint[]): Content {
  const finite = growth.filter(({ relative }) => relative.linf < Number.MAX_VALUE);
  const differing = finite.filter(({ relative }) => relative.linf > 0);
  if (new Set(differing.map(({ step }) => step)).size < 2) return undefined;
  const ranked = new Set(differing.toSorted((a, b) => b.relative.linf - a.relative.linf).map(({ name }) => name));
  const names = [...ranked].slice(0, FIELDS_PLOTTED);
  const which = ranked.size > names.length ? `, in the widest ${names.length} of ${ranked.size} fields` : '';
  const points = finite.filter(({ name }) => names.includes(name));
  return figure(`Relative difference between two runs, step by step${which}`, { kind: 'growth', names, points });
}

export function referenceSections({ variants }: ScenarioReport): Content {
  return variants.map((variant) => {
    const notes = describeNotes(variant.notes);
    const references = variant.references.map((check) => {
      const noted = describeNotes(check.notes);
      return html`<details${!check.passed && html` open`}><summary>${describeReference(check)}</summary>
${list(noted ? [`Reference: ${noted}.`] : [])}${sliceFigures(check.slice, check.source, 'the first run')}${table(comparisonTable(check.fields))}</details>`;
    });
    if (!notes && references.length === 0) return undefined;
    return section(titled('Results', variant), notes && html`<p>Device: ${notes}.</p>`, references);
  });
}

function titled(title: string, { reduction, control }: VariantReport): string {
  return reduction ? `${title}: ${reduction}${control ? ' (control)' : ''}` : title;
}
