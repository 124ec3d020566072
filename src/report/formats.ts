// The formats in which a report can be written. Each loads when it is asked for, since most runs need none.
import { jsonText } from '../base/json.js';
import { checkChoice } from '../base/suggest.js';
import type { Report } from '../diagnose/report.js';

const FORMATTERS = {
  json: async (report: Report) => jsonText(report),
  junit: async (report: Report) => (await import('./junit.js')).formatJunit(report),
  sarif: async (report: Report) => (await import('./sarif.js')).formatSarif(report),
  markdown: async (report: Report) => (await import('./markdown.js')).formatMarkdown(report),
  html: async (report: Report) => (await import('./page/html.js')).formatHtml(report),
};

export type ReportFormat = keyof typeof FORMATTERS;

/** The text of the file that the command's option of that name writes. */
export async function formatReportAs(format: ReportFormat, report: Report): Promise<string> {
  checkChoice('format', format, Object.keys(FORMATTERS));
  return FORMATTERS[format](report);
}
