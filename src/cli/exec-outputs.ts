// The options of `detcheck exec` that judge a program by its files instead of tracing it.
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { OutputOptions } from '../api/exec-outputs.js';
import { messageOf } from '../base/errors.js';
import { collect, commaList, setting } from './option-values.js';
import { addRawDumpOptions, type RawDumpFlags, rawLayoutOf } from './raw-dump-options.js';

const FLAG_NAMES = ['outputs', 'stdout', 'ignoreLines', 'vary', 'keep', 'share', 'allowNan', 'dtype', 'shape'] as const;
/** They act on a traced device, so ignoring them would promise a check that is not made. */
const TRACING_FLAGS = ['engine', 'adapter', 'races', 'reproducers', 'baselineOutputs'];

export interface OutputFlags
  extends Pick<OutputOptions, 'outputs' | 'stdout' | 'ignoreLines' | 'keep' | 'share'>,
    RawDumpFlags {
  vary?: Record<string, string>;
  allowNan?: boolean;
}

export function addOutputOptions(command: Command): Command {
  command
    .optionsGroup('Any other program, by its outputs:')
    .addOption(
      new Option('--outputs <glob>', 'files or folders to compare; !glob excludes (repeatable)')
        .argParser(collect)
        .conflicts(TRACING_FLAGS),
    )
    .addOption(new Option('--stdout', 'compare standard output').conflicts(TRACING_FLAGS))
    .option('--ignore-lines <regex>', 'leave out matching lines of text (repeatable)', linePattern)
    .option('--vary <NAME=a,b>', 'repeat under each value of an environment variable (repeatable)', setting)
    .option('--allow-nan', 'accept NaN in the files')
    .option('--keep <folder>', 'keep the outputs of two runs that differ')
    .option('--share <glob>', 'large inputs to link, not copy, for each run (repeatable)', collect);
  return addRawDumpOptions(command);
}

/** Undefined if none of these flags was given. */
export function outputOptions(flags: OutputFlags): OutputOptions | undefined {
  if (FLAG_NAMES.every((name) => flags[name] === undefined)) return undefined;
  const { outputs, stdout, ignoreLines, keep, share, allowNan } = flags;
  const vary = Object.fromEntries(Object.entries(flags.vary ?? {}).map(([name, values]) => [name, commaList(values)]));
  return { outputs, stdout, ignoreLines, keep, share, vary, allowNaN: allowNan, raw: rawLayoutOf(flags) };
}

function linePattern(text: string, earlier: RegExp[] = []): RegExp[] {
  try {
    return [...earlier, new RegExp(text)];
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}
