// The `detcheck` command. Each command's file loads its heavy imports only when it runs, so help stays quick.
import { Command, CommanderError } from 'commander';
import { DetcheckError } from '../base/errors.js';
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
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => process.exit(2));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(error instanceof DetcheckError ? `detcheck: ${error.message}` : error);
    process.exitCode = 2;
  }
}
