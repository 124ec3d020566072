// `detcheck init`: writes a working scenario, and a workflow that gates merges on it.
import { type Command, Option } from 'commander';
import type { CiSystem } from '../gate/starter.js';

const NEXT_STEPS: Record<CiSystem, string> = {
  github: 'Commit these files with detcheck.baseline.json and package-lock.json.',
  slurm:
    'Record a baseline on the cluster with `./detcheck-slurm.sh --update-baseline`; without the flag it is a gate.',
  none: 'In CI, run the last command without --update-baseline.',
};

export function register(program: Command): void {
  program
    .command('init')
    .description('write a working scenario and a CI workflow')
    .argument('[folder]', 'the root of your project', '.')
    .addOption(new Option('--ci <system>', 'what runs the gate').choices(Object.keys(NEXT_STEPS)).default('github'))
    .action(async (folder: string, { ci }: { ci: CiSystem }) => {
      const { writeStarter } = await import('../gate/starter.js');
      for (const { path, written } of writeStarter(folder, ci)) {
        console.log(written ? `Wrote ${path}` : `Kept ${path}, which was there already`);
      }
      console.log(`
Next, with detcheck among the project's devDependencies:
  npx detcheck run scenarios --html report.html
  npx detcheck run scenarios --engine cpu --baseline detcheck.baseline.json --update-baseline
${NEXT_STEPS[ci]}`);
    });
}
