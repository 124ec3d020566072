// `detcheck check`: checks one kernel with no host code, or starts a launch file for it.
import type { Command } from 'commander';
import { addSharedOptions, type SharedFlags, sharedOptions } from './shared-options.js';

export function register(program: Command): void {
  const command = program
    .command('check')
    .description('check one kernel with no host code, or replay a reproducer')
    .argument('<launch>', "a launch file, a reproducer's folder, or a .wgsl file to write a launch file for");
  addSharedOptions(command).action(async (path: string, flags: SharedFlags) => {
    if (/\.wgsl$/i.test(path)) return start(path);
    const [{ check }, { present }] = await Promise.all([import('../api/check.js'), import('./present.js')]);
    await present(flags, (watchers) => check(path, sharedOptions(flags), watchers));
  });
}

async function start(shaderPath: string): Promise<void> {
  const { writeStarters } = await import('../formats/launch-starter.js');
  for (const path of writeStarters(shaderPath)) console.log(`Wrote ${path}`);
  console.log('Its sizes and inputs are guesses. Correct them, then give that file to `detcheck check`.');
  // Nothing has been checked, so this must not pass for a pass.
  process.exitCode = 2;
}
