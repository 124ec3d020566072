// The options that name report files, and clearing those files first, so that an earlier run's cannot pass for this one's.
import { readFileSync, rmSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { Command } from 'commander';
import { addIfNew } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { accessing } from '../formats/file-errors.js';
import type { ReportFormat } from '../report/formats.js';

/** `opening` tells a file that detcheck wrote in that format. */
const FORMATS: Record<ReportFormat, { help: string; opening: RegExp }> = {
  json: { help: 'as JSON; - is standard output', opening: /^\{\s*"schema": \d+,\s*"detcheck"/ },
  junit: { help: 'as JUnit XML', opening: /^<\?xml.*\s*<testsuites name="detcheck"/ },
  sarif: { help: 'as SARIF, for code scanning', opening: /^.{0,300}"driver": \{\s*"name": "detcheck"/s },
  markdown: { help: 'as a Markdown summary', opening: /^## detcheck: / },
  html: { help: 'as one web page, with plots', opening: /^.{0,300}<meta name="generator" content="detcheck/s },
};

export type ReportFlags = Partial<Record<ReportFormat, string>>;

const FORMAT_NAMES = Object.keys(FORMATS) as ReportFormat[];

export function addReportOptions(command: Command, formats: readonly ReportFormat[] = FORMAT_NAMES): Command {
  command.optionsGroup('Reports:');
  for (const name of formats) command.option(`--${name} <file>`, `write the report ${FORMATS[name].help}`);
  return command
    .optionsGroup('Options:')
    .hook('preAction', clearReports)
    .exitOverride((error) => {
      if (error.exitCode !== 0) clearAfterUsageError();
      throw error;
    });
}

export function requestedReports(flags: ReportFlags): { format: ReportFormat; path: string }[] {
  return FORMAT_NAMES.flatMap((format) => (typeof flags[format] === 'string' ? { format, path: flags[format] } : []));
}

async function clearReports(command: Command): Promise<void> {
  const flags = command.opts();
  const inputs = [...command.args, flags.baseline, flags.config, flags.tolerances].filter(Boolean);
  const taken = new Set(inputs.map((path) => resolve(path)));
  const reports = requestedReports(flags);
  for (const { format, path } of reports) {
    if (!addIfNew(taken, resolve(path))) {
      throw new InputError(`--${format} needs a file of its own, and ${path} is an input or another report.`);
    }
  }
  const files = reports.map(({ path }) => path).filter((path) => path !== '-');
  const { prepareOutput } = await import('./output.js');
  for (const path of files) {
    prepareOutput(path);
    removeFile(path);
  }
}

/** A mistyped command line may have put any file after `--json`, so only detcheck's own reports go. */
function clearAfterUsageError(): void {
  const options = Object.fromEntries(FORMAT_NAMES.map((name) => [name, { type: 'string' as const }]));
  const flags = parseArgs({ options, strict: false }).values as ReportFlags;
  for (const { format, path } of requestedReports(flags)) removeFile(path, FORMATS[format].opening);
}

/** Leaves anything but a regular file alone, and a file whose text does not match `opening`. */
function removeFile(path: string, opening?: RegExp): void {
  accessing('write', path, () => {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return;
    if (!opening || opening.test(readFileSync(path, 'utf8'))) rmSync(path);
  });
}
