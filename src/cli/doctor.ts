// `detcheck doctor`: which adapters there are, which one a check would use, and what to install.
import type { Command } from 'commander';

export function register(program: Command): void {
  program
    .command('doctor')
    .description('list the adapters, or say what to install')
    .action(async () => {
      const { listAdapters, openDevice } = await import('../device/open.js');
      const { describeSetup } = await import('../report/adapters.js');
      const adapters = await listAdapters();
      // Opening the device shows that the driver works, not only that it is there.
      const { description: chosen } = await openDevice({ engine: 'auto' });
      console.log(describeSetup(adapters, chosen));
    });
}
