// The small parts from which the page is built.
import type { Slice } from '../../compare/slice.js';
import type { ReportVerdict } from '../../diagnose/report.js';
import { toneOf } from '../summary.js';
import type { Rows } from '../text-table.js';
import type { Chart } from './charts.js';
import { type Content, html, type Markup } from './markup.js';

export function badge(verdict: ReportVerdict, control = false): Markup {
  return html`<span class="badge ${control ? 'neutral' : toneOf(verdict)}">${verdict}${control && ' (control)'}</span>`;
}

export function section(title: string, ...content: Content[]): Markup {
  return html`<section><h3>${title}</h3>${content}</section>\n`;
}

export function list(sentences: readonly string[], className = ''): Content {
  return sentences.length > 0 && html`<ul class="${className}">${sentences.map((each) => html`<li>${each}</li>`)}</ul>`;
}

export function table({ header, rows }: Rows): Content {
  const body = rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`);
  const head = header.map((cell) => html`<th>${cell}</th>`);
  return (
    rows.length > 0 &&
    html`<div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`
  );
}

export function figure(caption: string, chart: Chart): Markup {
  return html`<figure><figcaption>${caption}</figcaption><div data-chart="${JSON.stringify(chart)}"></div></figure>`;
}

/** `expected` and `actual` name the two sides, as in `run 0`. */
export function sliceFigures(slice: Slice | undefined, expected: string, actual: string): Content {
  if (!slice) return undefined;
  const { name, at, folded, cells, pixels, values, differences } = slice;
  const plane = folded ? `${name}, in rows of ${cells[0]}` : `${name}[${[':', ':', ...at].join(', ')}]`;
  const grid = { kind: 'slice', cells, pixels, folded } as const;
  const thinned = `${cells}` !== `${pixels}` && 'Each pixel covers several cells, and shows the one that differs most.';
  return html`<div class="pair">
${figure(`${plane}: ${expected}`, { ...grid, shows: 'values', numbers: values })}
${figure(`How far ${actual} lies from it (grey: equal)`, { ...grid, shows: 'differences', numbers: differences })}
</div>${thinned && html`<p class="muted">${thinned}</p>`}`;
}
