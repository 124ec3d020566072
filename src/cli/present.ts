// Showing a report, writing it where it was asked for, and setting the exit code.
import { accessSync, constants, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import picocolors from 'picocolors';
import writeFileAtomic from 'write-file-atomic';
import type { RunWatchers } from '../api/run.js';
import type { Report } from '../diagnose/report.js';
import { accessing } from '../formats/file-errors.js';
import { watched } from './progress.js';
import type { SharedFlags } from './shared-options.js';

/** Runs `work` and presents its report. */
export async function present(flags: SharedFlags, work: (watchers: RunWatchers) => Promise<Report>): Promise<void> {
  const { json } = flags;
  if (json !== undefined && json !== '-') prepareFolder(json);
  const [report, { formatReport }] = await Promise.all([watched(work), import('../report/text.js')]);

  const screen = json === '-' || report.scenarios.every(({ adapter }) => !adapter) ? process.stderr : process.stdout;
  screen.write(formatReport(report, { color: picocolors.isColorSupported && screen.isTTY, columns: screen.columns }));
  const text = `${JSON.stringify(report, null, 2)}\n`;
  if (json === '-') process.stdout.write(text);
  else if (json !== undefined) accessing('write', json, () => writeFileAtomic.sync(json, text));
  process.exitCode = report.verdict === 'reproducible' ? 0 : report.verdict === 'unchecked' ? 2 : 1;
}

/** A path that cannot be written is better refused before the work than after. */
function prepareFolder(path: string): void {
  accessing('write', path, () => {
    mkdirSync(dirname(path), { recursive: true });
    accessSync(dirname(path), constants.W_OK);
  });
}
