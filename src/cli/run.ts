// `detcheck run`: reruns scenarios, checks them for races, and gives a verdict.
import { type Command, Option } from 'commander';
import type { RunOptions } from '../api/options.js';
import { commaList, setting } from './option-values.js';
import { addSharedOptions, type SharedFlags, sharedOptions } from './shared-options.js';

interface RunFlags extends SharedFlags, Pick<RunOptions, 'save' | 'saveFormat' | 'against' | 'tolerances' | 'stress'> {
  set?: RunOptions['params'];
  reduction?: RunOptions['reductions'];
}

export function register(program: Command): void {
  const command = program
    .command('run')
    .description('rerun scenarios across worker threads, check them for races, and give a verdict')
    .argument('<scenario...>', 'a .ts, .js or .mjs file, a folder of scenarios, or the name of a bundled one')
    .option('--set <name=value>', 'set a parameter; may be repeated', setting)
    .option('--reduction <modes>', 'gate these of naive,tree,exact (default: all, with naive as a control)', commaList);
  addSharedOptions(command)
    .option('--stress', 'disturb timing and placement on the GPU, so that latent faults change the bits')
    .option('--against <cpu|path>', 'compare the outputs with the CPU engine, or with saved ones')
    .option('--tolerances <file>', "tolerances for references and --against, in place of the scenario's")
    .option('--save <folder>', 'save the outputs')
    .addOption(new Option('--save-format <format>', 'how to save them (default: npy)').choices(['npy', 'plotfile']))
    .action(async (scenarios: string[], flags: RunFlags) => {
      const [{ run }, { present }] = await Promise.all([import('../api/run.js'), import('./present.js')]);
      const { set: params, reduction: reductions, save, saveFormat, against, tolerances, stress } = flags;
      const options = { ...sharedOptions(flags), params, reductions, save, saveFormat, against, tolerances, stress };
      await present(flags, (watchers) => run(scenarios, options, watchers));
    });
}
