// Showing a report, writing it where it was asked for, and setting the exit code.
import type { RunWatchers } from '../api/run.js';
import type { Report } from '../diagnose/report.js';
import { prepareOutput, textOptionsFor, writeOutput } from './output.js';
import { watched } from './progress.js';
import type { SharedFlags } from './shared-options.js';

/** Runs `work` and presents its report. */
export async function present(flags: SharedFlags, work: (watchers: RunWatchers) => Promise<Report>): Promise<void> {
  const { json } = flags;
  prepareOutput(json);
  const [report, { formatReport }] = await Promise.all([watched(work), import('../report/text.js')]);

  const screen = json === '-' || report.scenarios.every(({ adapter }) => !adapter) ? process.stderr : process.stdout;
  screen.write(formatReport(report, textOptionsFor(screen)));
  if (json !== undefined) writeOutput(json, `${JSON.stringify(report, null, 2)}\n`);
  process.exitCode = report.verdict === 'reproducible' ? 0 : report.verdict === 'unchecked' ? 2 : 1;
}
