// Prose, tables and excerpts of shaders, as every report for a terminal shows them.
import picocolors from 'picocolors';
import wrapAnsi from 'wrap-ansi';
import type { Site } from '../base/source.js';
import { describeSetting } from './summary.js';
import { type Rows, textTable } from './text-table.js';

export interface TextOptions {
  color?: boolean;
  /** Prose is wrapped at this width. By default it is not, so that logs can be searched. */
  columns?: number;
}

/** Generated shaders can be one long line. */
const EXCERPT_COLUMNS = 110;

export class Terminal {
  protected readonly colors: ReturnType<typeof picocolors.createColors>;

  constructor(private readonly options: TextOptions) {
    this.colors = picocolors.createColors(options.color ?? false);
  }

  protected excerpt(
    { file, line, column, length, text }: Site,
    label: string,
    paint: (text: string) => string,
  ): string[] {
    const { dim } = this.colors;
    const start = Math.max(text.search(/\S|$/), text.length > EXCERPT_COLUMNS ? column - 1 - EXCERPT_COLUMNS / 2 : 0);
    const shown = plain(text.slice(start, start + EXCERPT_COLUMNS).replaceAll('\t', ' '));
    const indent = Math.max(0, column - 1 - start);
    const carets = '^'.repeat(Math.max(1, Math.min(length, shown.length - indent)));
    const gutter = ' '.repeat(String(line).length);
    return [
      `  ${plain(file)}:${line}:${column}`,
      `    ${dim(`${line} |`)} ${shown}`,
      `    ${dim(`${gutter} |`)} ${' '.repeat(indent)}${paint(`${carets} ${plain(label)}`)}`,
    ];
  }

  /** The name, with its parameters and where it ran. */
  protected heading(report: { name: string } & Parameters<typeof describeSetting>[0]): string {
    const { bold, dim } = this.colors;
    return this.prose(`${bold(plain(report.name))} ${dim(plain(describeSetting(report)))}`.trimEnd());
  }

  /** For text that has no colours of its own. */
  protected say(text: string, indent = ''): string {
    return this.prose(plain(text), indent);
  }

  protected prose(text: string, indent = ''): string {
    const { columns } = this.options;
    return (columns ? wrapAnsi(text, columns - indent.length) : text).replace(/^/gm, indent);
  }
}

export function table({ header, rows }: Rows): string {
  return textTable({ header, rows: rows.map((row) => row.map(plain)) });
}

/** Labels and shader text come from the program under test, and must not drive the terminal. */
export function plain(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD');
}
