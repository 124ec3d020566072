// The options that name a baseline, which `merge` shares with the commands that run things.
import type { Command } from 'commander';
import type { MergeOptions } from '../api/merge.js';
import { shellWord } from '../base/shell.js';

export type BaselineFlags = Pick<MergeOptions, 'baseline' | 'updateBaseline'>;

/** Flags, with their values, that an update cannot have: it runs everything, at least twice. */
const NOT_IN_AN_UPDATE = /^(--shard|--batch)[= ]|^(--repeat[= ]|-n ?)1$/;

export function addBaselineOptions(command: Command): Command {
  return command
    .optionsGroup('Merge gate:')
    .option('--baseline <file>', 'fail if the digests differ from those in this file')
    .option('--update-baseline', 'record them there instead, if the result is reproducible');
}

export function baselineOptions({ baseline, updateBaseline }: BaselineFlags): MergeOptions {
  return { baseline, updateBaseline, updateCommand: updateCommand(process.argv.slice(2)) };
}

/** This command line, changed to record the baseline. What follows `--` belongs to another program. */
function updateCommand([name, ...args]: readonly string[]): string {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const kept = ['detcheck', name];
  for (let index = 0; index < end; index++) {
    if (/^--baseline(=|$)/.test(args[index])) kept.push('--update-baseline');
    if (NOT_IN_AN_UPDATE.test(args[index])) continue;
    if (NOT_IN_AN_UPDATE.test(`${args[index]} ${args[index + 1]}`)) index++;
    else kept.push(args[index]);
  }
  return [...kept, ...args.slice(end)].map(shellWord).join(' ');
}
