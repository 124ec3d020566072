// `detcheck exec`: checks a program that knows nothing of detcheck.
import type { Command } from 'commander';
import { addSharedOptions, type SharedFlags, sharedOptions } from './shared-options.js';

export function register(program: Command): void {
  const command = program
    .command('exec')
    .description('rerun an unmodified program, check its WebGPU work for races, and give a verdict')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the program and its arguments, which go through no shell')
    .passThroughOptions();
  addSharedOptions(command, '1').action(async (argv: string[], flags: SharedFlags) => {
    const [{ exec }, { present }] = await Promise.all([import('../api/exec.js'), import('./present.js')]);
    await present(flags, (watchers) => exec(argv, sharedOptions(flags), watchers));
  });
}
