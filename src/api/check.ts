// Checking one launch file: what `detcheck check` does, for programs and tests.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../base/errors.js';
import { displayPath } from '../base/paths.js';
import { ownFile } from '../base/version.js';
import type { Report, ScenarioReport } from '../diagnose/report.js';
import { readLaunchFile, SAVED_LAUNCH } from '../formats/launch-file.js';
import { bindingUses } from '../wgsl/reflect.js';
import { gated } from './gated.js';
import type { RunOptions, SettledOptions } from './options.js';
import { type RunWatchers, runFile } from './run.js';

const LAUNCH_SCENARIO = ownFile('scenario/launch-scenario');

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
  const { program } = readLaunchFile(launchFile);
  const { name } = program.entryPoint;
  const path = displayPath(resolve(launchFile));
  if (![...bindingUses(program).values()].some(({ writes }) => writes)) {
    throw new InputError(`${path}: "${name}" writes to no binding, so it has no result to check.`);
  }
  const diagnose = async (settled: SettledOptions): Promise<ScenarioReport> => {
    const report = await runFile(
      LAUNCH_SCENARIO,
      { ...settled, params: { launch: resolve(launchFile) } },
      { ...watchers, onStart: () => watchers.onStart?.(name) },
    );
    // Most entry points are called `main`, so a baseline needs the file too.
    return { ...report, name, path, params: { launch: path } };
  };
  return gated([{ name: path, diagnose }], options);
}
