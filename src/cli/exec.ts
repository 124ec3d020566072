// `detcheck exec`: checks a program that knows nothing of detcheck.
import type { Command } from 'commander';
import { addOutputOptions, type OutputFlags, outputOptions } from './exec-outputs.js';
import { addSharedOptions, type SharedFlags, sharedOptions } from './shared-options.js';

export function register(program: Command): void {
  const command = program
    .command('exec')
    .description('rerun an unmodified program, and check its WebGPU work for races, or compare its output files')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the program and its arguments, which go through no shell')
    .passThroughOptions();
  addOutputOptions(addSharedOptions(command, '1')).action(async (argv: string[], flags: SharedFlags & OutputFlags) => {
    const { present } = await import('./present.js');
    const [compared, options] = [outputOptions(flags), sharedOptions(flags)];
    await present(flags, async (watchers) =>
      compared
        ? (await import('../api/exec-outputs.js')).execOutputs(argv, compared, options, watchers)
        : (await import('../api/exec.js')).exec(argv, options, watchers),
    );
  });
}
