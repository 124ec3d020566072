// Checking a Node program that uses WebGPU: what `detcheck exec` does, for programs and tests.
import { DetcheckError, InputError } from '../base/errors.js';
import { failedScenario } from '../diagnose/assemble.js';
import { diagnose } from '../diagnose/diagnose.js';
import { noProgress, type Progress } from '../diagnose/investigation.js';
import type { Report, ScenarioReport } from '../diagnose/report.js';
import { ProgramSubject } from '../exec/program-subject.js';
import { gated } from './gated.js';
import type { RunOptions, SettledOptions } from './options.js';
import type { RunWatchers } from './run.js';
import { PROGRESS_INTERVAL_MS } from './supervised.js';

/**
 * `command` is the program and its arguments. Runs take turns unless `workers` is given, since copies of a program
 * may share files or ports. A program that cannot be checked gets the verdict `unchecked`.
 */
export async function exec(
  command: readonly string[],
  given: Omit<RunOptions, 'stress'> = {},
  watchers: RunWatchers = {},
): Promise<Report> {
  return checkProgram(command, given, watchers, async (options, progress) => {
    const subject = new ProgramSubject(command, options, watchers.signal);
    try {
      return await diagnose(subject, options, progress);
    } finally {
      await subject.close();
    }
  });
}

/** What is the same however a program is judged. */
export async function checkProgram(
  command: readonly string[],
  given: RunOptions,
  watchers: RunWatchers,
  judge: (options: SettledOptions & { workers: number }, progress: Progress) => Promise<ScenarioReport>,
): Promise<Report> {
  if (!Array.isArray(command) || command.length === 0)
    throw new InputError('Give the command as a list: the program, then its arguments.');
  const name = command.join(' ');
  const watched = async (options: SettledOptions): Promise<ScenarioReport> => {
    const progress = noProgress();
    watchers.onStart?.(name);
    const timer = setInterval(() => watchers.onProgress?.(progress), PROGRESS_INTERVAL_MS);
    try {
      return await judge({ ...options, workers: options.workers ?? 1 }, progress);
    } catch (error) {
      watchers.signal?.throwIfAborted();
      if (!(error instanceof DetcheckError)) throw error;
      return failedScenario({ name, params: {}, seed: options.seed }, error.message);
    } finally {
      clearInterval(timer);
    }
  };
  return gated([{ name, diagnose: watched }], given);
}
