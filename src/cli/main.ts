// The `detcheck` command. Each command's file loads its heavy imports only when it runs, so help stays quick.
import { Command, CommanderError } from 'commander';
import { errorData } from '../base/errors.js';
import { VERSION } from '../base/version.js';
import { register as check } from './check.js';
import { register as compare } from './compare.js';
import { register as doctor } from './doctor.js';
import { register as exec } from './exec.js';
import { register as init } from './init.js';
import { register as merge } from './merge.js';
import { register as run } from './run.js';
import { register as sensitivity } from './sensitivity.js';

const program = new Command('detcheck')
  .description('Reruns GPU compute work, compares every bit, and says why runs differ.')
  .version(VERSION)
  .exitOverride()
  .enablePositionalOptions();

run(program);
check(program);
exec(program);
compare(program);
sensitivity(program);
merge(program);
init(program);
doctor(program);

// Output that was lost, to a closed pipe or a full disk, must not end in a pass.
process.stderr.on('error', () => process.exit(2));
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') complain(error);
  process.exit(2);
});
// Node's own exit code for this is 1, which would read as a fault in the user's program.
process.on('uncaughtException', (error) => {
  complain(error);
  process.exit(2);
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    complain(error);
    process.exitCode = 2;
  }
}

function complain(error: unknown): void {
  console.error(`detcheck: ${errorData(error).message}`);
}
