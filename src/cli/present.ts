// Showing a report, writing it where it was asked for, and setting the exit code.
import type { RunWatchers } from '../api/run.js';
import type { Report } from '../diagnose/report.js';
import { formatReportAs } from '../report/formats.js';
import { textOptionsFor, writeOutput } from './output.js';
import { watched } from './progress.js';
import { type ReportFlags, requestedReports } from './report-options.js';

/** Runs `work` and presents its report. */
export async function present(flags: ReportFlags, work: (watchers: RunWatchers) => Promise<Report>): Promise<void> {
  const [report, { formatReport }] = await Promise.all([watched(work), import('../report/text.js')]);
  const requested = requestedReports(flags);
  const nothingRan = report.scenarios.every(({ adapter, variants }) => !adapter && variants.length === 0);
  const screen = nothingRan || requested.some(({ path }) => path === '-') ? process.stderr : process.stdout;
  screen.write(formatReport(report, textOptionsFor(screen)));
  for (const { format, path } of requested) writeOutput(path, await formatReportAs(format, report));
  process.exitCode = exitCodeOf(report);
}

function exitCodeOf({ verdict }: Report): number {
  if (verdict === 'reproducible') return 0;
  return verdict === 'unchecked' ? 2 : 1;
}
