// Checking one launch file: what `detcheck check` does, for programs and tests.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { displayPath } from '../base/paths.js';
import type { Report } from '../diagnose/report.js';
import { readLaunchFile, SAVED_LAUNCH } from '../formats/launch-file.js';
import type { RunOptions } from './options.js';
import { type RunWatchers, run } from './run.js';

const LAUNCH_SCENARIO = fileURLToPath(new URL('../scenario/launch-scenario.js', import.meta.url));

/**
 * `given` is a launch file or a reproducer's folder; one that cannot be read throws an `InputError`. The report has one
 * scenario, named for the entry point.
 */
export async function check(
  given: string,
  options: Omit<RunOptions, 'params' | 'reductions'> = {},
  watchers: RunWatchers = {},
): Promise<Report> {
  const launchFile = existsSync(join(given, SAVED_LAUNCH)) ? join(given, SAVED_LAUNCH) : given;
  const name = readLaunchFile(launchFile).launch.entryPoint;
  const params = { launch: resolve(launchFile) };
  const report = await run(
    LAUNCH_SCENARIO,
    { ...options, params },
    { ...watchers, onStart: () => watchers.onStart?.(name) },
  );
  const path = displayPath(params.launch);
  return { ...report, scenarios: report.scenarios.map((scenario) => ({ ...scenario, name, path, params: {} })) };
}
