// What `detcheck exec` adds to the time of real clients: fresh processes on Dawn, bare and traced, in turns.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { exec, openDevice } from 'detcheck';
import { inRepository } from '../files.ts';
import { median, printTable, type Row, timeMs } from '../measure.ts';

const INSTALLED = inRepository('test/clients');
const CLIENTS = { 'TensorFlow.js inference': 'tfjs-inference.js', 'jax-js training': 'jax-training.js' };
const RUNS = 5;
const ONCE = { samples: 1, warmups: 0 };

/** DETCHECK_CLIENTS may name a folder of bundled copies of the programs. */
export default async function (): Promise<void> {
  const programs = process.env.DETCHECK_CLIENTS ?? join(INSTALLED, 'programs');
  if (!process.env.DETCHECK_CLIENTS && !existsSync(join(INSTALLED, 'node_modules'))) {
    console.log('The clients are not installed: run `npm run test:clients` once.');
    return;
  }
  const opened = await openDevice({ engine: 'gpu' }).catch(() => undefined);
  if (!opened) {
    console.log('There is no adapter.');
    return;
  }
  opened.device.destroy();
  const lengths = opened.description.software ? [10] : [300, 1000];
  const rows: Row[] = [];
  const cases = Object.entries(CLIENTS).flatMap(([name, file]) => lengths.map((steps) => ({ name, file, steps })));
  for (const { name, file, steps } of cases) {
    const command = [process.execPath, join(programs, file), `${steps}`];
    const bare = (): Promise<number> =>
      timeMs(() => execFileSync(command[0], command.slice(1), { stdio: 'ignore' }), ONCE);
    const bareTimes = [await bare(), await bare()];
    const tracedMs = (await timeMs(() => rerun(command), ONCE)) / RUNS;
    bareTimes.push(await bare());
    const bareMs = median(bareTimes);
    rows.push([name, `${steps}`, bareMs, tracedMs, tracedMs / bareMs]);
  }
  console.log(`${opened.description.name}, a read-back in each step, mean of ${RUNS} traced runs\n`);
  printTable(['client', 'steps', 'bare ms', 'traced ms', 'ratio'], rows);
}

async function rerun(command: string[]): Promise<void> {
  const { verdict, scenarios } = await exec(command, { engine: 'gpu', repeat: RUNS, races: 'off' });
  if (verdict !== 'reproducible') throw new Error(`${command[1]} is ${verdict}. ${scenarios[0].problems.join(' ')}`);
}
