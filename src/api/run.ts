// Checking scenarios: what `detcheck run` does, for programs and tests.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DetcheckError, InputError } from '../base/errors.js';
import { displayPath } from '../base/paths.js';
import { secondsSince } from '../base/time.js';
import { ownFile } from '../base/version.js';
import { failedScenario } from '../diagnose/assemble.js';
import type { Report, ScenarioReport } from '../diagnose/report.js';
import { defaultName, findScenarios } from '../scenario/find.js';
import { gated, type Job } from './gated.js';
import type { RunOptions, SettledOptions } from './options.js';
import type { RunJob } from './run-process.js';
import { supervise, type Watchers } from './supervised.js';

export interface RunWatchers extends Watchers {
  onStart?(name: string): void;
}

/**
 * Each of `scenarios` is a file, a folder, or the name of a bundled scenario. Bad options and missing files throw an
 * `InputError`. A scenario that cannot be checked gets the verdict `unchecked`, and the reason in its `problems`.
 */
export async function run(
  scenarios: string | readonly string[],
  given: RunOptions = {},
  watchers: RunWatchers = {},
): Promise<Report> {
  const files = findScenarios([scenarios].flat());
  if (files.length === 0) throw new InputError('No scenario was named.');
  const jobs = files.map((file): Job => {
    const name = folderName(file, files);
    return {
      name,
      diagnose: (options) => runFile(file, files.length > 1 ? withOwnFolders(options, name) : options, watchers),
    };
  });
  return gated(jobs, given);
}

export async function runFile(file: string, options: SettledOptions, watchers: RunWatchers): Promise<ScenarioReport> {
  const name = defaultName(file);
  const started = performance.now();
  watchers.onStart?.(name);
  const entry = ownFile('api/run-process');
  const report = await supervise<RunJob, ScenarioReport>(entry, { file, options }, watchers).catch((error) => {
    if (!(error instanceof DetcheckError) || watchers.signal?.aborted) throw error;
    return failedScenario({ name, path: displayPath(file), params: options.params, seed: options.seed }, error.message);
  });
  return { ...report, seconds: secondsSince(started) };
}

/** Two scenarios may share a name, and must not overwrite each other's files. */
function folderName(file: string, files: readonly string[]): string {
  const name = defaultName(file);
  const twins = files.slice(0, files.indexOf(file)).filter((other) => defaultName(other) === name).length;
  return twins > 0 ? `${name}-${twins + 1}` : name;
}

function withOwnFolders(options: SettledOptions, name: string): SettledOptions {
  const { save, reproducers, against } = options;
  return {
    ...options,
    save: save && join(save, name),
    reproducers: reproducers && join(reproducers, name),
    against: against && against !== 'cpu' && existsSync(join(against, name)) ? join(against, name) : against,
  };
}
