// Checking a Node program that uses WebGPU: what `detcheck exec` does, for programs and tests.
import { DetcheckError, InputError } from '../base/errors.js';
import { diagnose } from '../diagnose/diagnose.js';
import { noProgress } from '../diagnose/investigation.js';
import { failedScenario, type Report, type ScenarioReport } from '../diagnose/report.js';
import { ProgramSubject } from '../exec/program-subject.js';
import { gated, type Job } from './gated.js';
import type { RunOptions, SettledOptions } from './options.js';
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
  const job: Job = { name: command.join(' '), diagnose: (options) => diagnoseProgram(command, options, watchers) };
  return gated([job], given);
}

async function diagnoseProgram(
  command: readonly string[],
  options: SettledOptions,
  watchers: RunWatchers,
): Promise<ScenarioReport> {
  const subject = new ProgramSubject(command, { ...options, workers: options.workers ?? 1 }, watchers.signal);
  const progress = noProgress();
  watchers.onStart?.(subject.name);
  const timer = setInterval(() => watchers.onProgress?.(progress), PROGRESS_INTERVAL_MS);
  try {
    return await diagnose(subject, options, progress);
  } catch (error) {
    watchers.signal?.throwIfAborted();
    if (!(error instanceof DetcheckError)) throw error;
    return failedScenario({ name: subject.name, params: {}, seed: options.seed }, error.message);
  } finally {
    clearInterval(timer);
    await subject.close();
  }
}
