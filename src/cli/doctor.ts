// `detcheck doctor`: which adapters there are, which one a check would use, and what to install.
import type { Command } from 'commander';
import type { Setup } from '../api/doctor-process.js';
import { ownFile } from '../base/version.js';

export function register(program: Command): void {
  program
    .command('doctor')
    .description('list the adapters, or say what to install')
    .action(async () => {
      const [{ supervise }, { describeSetup }] = await Promise.all([
        import('../api/supervised.js'),
        import('../report/adapters.js'),
      ]);
      const { adapters, chosen } = await supervise<object, Setup>(ownFile('api/doctor-process'), {}, {});
      console.log(describeSetup(adapters, chosen));
    });
}
