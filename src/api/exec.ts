// Checking a Node program that uses WebGPU: what `detcheck exec` does, for programs and tests.
import { DetcheckError, InputError } from '../base/errors.js';
import { diagnose } from '../diagnose/diagnose.js';
import { noProgress } from '../diagnose/investigation.js';
import { failedScenario, type Report, reportOf } from '../diagnose/report.js';
import { ProgramSubject } from '../exec/program-subject.js';
import { type RunOptions, settleOptions } from './options.js';
import type { RunWatchers } from './run.js';
import { PROGRESS_INTERVAL_MS } from './supervised.js';

/**
 * `command` is the program and its arguments. Runs take turns unless `workers` is given, since copies of a program
 * may share files or ports. A program that cannot be checked gets the verdict `unchecked`.
 */
export async function exec(
  command: readonly string[],
  given: RunOptions = {},
  watchers: RunWatchers = {},
): Promise<Report> {
  if (command.length === 0) throw new InputError('No command was given.');
  const options = settleOptions({ ...given, workers: given.workers ?? 1 });
  const subject = new ProgramSubject(command, options, watchers.signal);
  const progress = noProgress();
  watchers.onStart?.(subject.name);
  const timer = setInterval(() => watchers.onProgress?.(progress), PROGRESS_INTERVAL_MS);
  try {
    return reportOf([await diagnose(subject, options, progress)]);
  } catch (error) {
    watchers.signal?.throwIfAborted();
    if (!(error instanceof DetcheckError)) throw error;
    return reportOf([failedScenario({ name: subject.name, params: {}, seed: options.seed }, error.message)]);
  } finally {
    clearInterval(timer);
    await subject.close();
  }
}
