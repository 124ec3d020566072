// The options that `run`, `exec` and `check` share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { RunOptions } from '../api/options.js';
import { addBaselineOptions, type BaselineFlags, baselineOptions } from './baseline-options.js';
import { positiveNumber, wholeNumber } from './option-values.js';
import { addReportOptions, type ReportFlags } from './report-options.js';

/** The flags that have their option's name. */
const PASSED_ON = [
  'repeat',
  'workers',
  'engine',
  'adapter',
  'seed',
  'races',
  'strict',
  'reproducers',
  'baselineOutputs',
  'config',
  'shard',
  'batch',
] as const;

/** As commander hands them to an action. */
export interface SharedFlags extends Pick<RunOptions, (typeof PASSED_ON)[number]>, BaselineFlags, ReportFlags {
  timeout?: number;
}

/** Those that `sensitivity` has too. */
export function addEngineOptions(command: Command, defaultWorkers = 'the cores, at most 4 on a GPU'): Command {
  return command
    .option('-j, --workers <N>', `how many runs at once (default: ${defaultWorkers})`, wholeNumber)
    .addOption(
      new Option('--engine <engine>', 'auto is a hardware GPU, else the CPU engine').choices(['auto', 'gpu', 'cpu']),
    )
    .option('--adapter <name>', 'use the GPU whose name contains this; `detcheck doctor` lists them')
    .option('--seed <S>', 'seeds schedules and `random` (default: 0)', wholeNumber)
    .option('--timeout <seconds>', 'limit for one run (default: 300)', positiveNumber);
}

export function addSharedOptions(command: Command, defaultWorkers?: string): Command {
  addEngineOptions(command, defaultWorkers)
    .option('-n, --repeat <N>', 'how many times to run it (default: 20)', wholeNumber)
    .addOption(
      new Option('--races <which>', 'launches to race-check; auto is all if that is quick').choices([
        'auto',
        'all',
        'sample',
        'off',
      ]),
    )
    .option('--strict', 'fail on same-value, never-written and overwritten-upload warnings')
    .option('--reproducers <folder>', 'save a launch file for each finding');
  addBaselineOptions(command)
    .option('--baseline-outputs <folder>', "keep the baseline's outputs there, to say how large a change is")
    .option('--config <file>', 'read suppressions from this file (default: detcheck.config.json)')
    .option('--shard <i/n>', 'do one part of the runs; `detcheck merge` joins the reports', shard)
    .option('--batch <id>', "name the shard's job, so that `merge` refuses shards of another");
  return addReportOptions(command);
}

export function sharedOptions(flags: SharedFlags): RunOptions {
  const passed = Object.fromEntries(PASSED_ON.map((name) => [name, flags[name]]));
  return { ...passed, ...baselineOptions(flags), timeoutSeconds: flags.timeout };
}

function shard(text: string): RunOptions['shard'] {
  const match = /^(\d+)\/(\d+)$/.exec(text);
  if (!match) throw new InvalidArgumentError('It must be i/n, as in 2/4.');
  return { index: Number(match[1]), count: Number(match[2]) };
}
