// Showing a report, writing it where it was asked for, and setting the exit code.
import type { RunWatchers } from '../api/run.js';
import type { Report } from '../diagnose/report.js';
import { textOptionsFor, writeOutput } from './output.js';
import { watched } from './progress.js';
import { type ReportFlags, type ReportFormat, requestedReports } from './report-options.js';

const FORMATTERS: Record<ReportFormat, (report: Report) => Promise<string>> = {
  json: async (report) => `${JSON.stringify(report, null, 2)}\n`,
  junit: async (report) => (await import('../report/junit.js')).formatJunit(report),
  sarif: async (report) => (await import('../report/sarif.js')).formatSarif(report),
  markdown: async (report) => (await import('../report/markdown.js')).formatMarkdown(report),
  html: async (report) => (await import('../report/page/html.js')).formatHtml(report),
};

/** Runs `work` and presents its report. */
export async function present(flags: ReportFlags, work: (watchers: RunWatchers) => Promise<Report>): Promise<void> {
  const [report, { formatReport }] = await Promise.all([watched(work), import('../report/text.js')]);
  const requested = requestedReports(flags);
  const nothingRan = report.scenarios.every(({ adapter, variants }) => !adapter && variants.length === 0);
  const screen = nothingRan || requested.some(({ path }) => path === '-') ? process.stderr : process.stdout;
  screen.write(formatReport(report, textOptionsFor(screen)));
  for (const { format, path } of requested) writeOutput(path, await FORMATTERS[format](report));
  process.exitCode = report.verdict === 'reproducible' ? 0 : report.verdict === 'unchecked' ? 2 : 1;
}
