// What `detcheck exec` adds to the time of real clients: fresh processes on Dawn, bare and traced, in turns.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { exec, openDevice } from 'detcheck';
import { inRepository } from '../files.ts';
import { median, printTable, type Row, timeMs } from '../measure.ts';

const INSTALLED = inRepository('test/clients');
/** The steps to make on a software adapter and on a GPU. The first two make many small calls; the others move much data. */
const CLIENTS = [
  { name: 'TensorFlow.js inference', file: 'tfjs-inference.js', software: [10], hardware: [300, 1000] },
  { name: 'jax-js training', file: 'jax-training.js', software: [10], hardware: [300, 1000] },
  { name: 'TensorFlow.js video', file: 'tfjs-video.js', software: [1], hardware: [50, 200] },
  { name: 'three.js particles', file: 'three-particles.js', software: [10], hardware: [50, 200] },
];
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
  const rows: Row[] = [];
  for (const { name, file, software, hardware } of CLIENTS) {
    for (const [index, steps] of (opened.description.software ? software : hardware).entries()) {
      const command = [process.execPath, join(programs, file), `${steps}`];
      const bareTimes = [await timeBare(command), await timeBare(command)];
      const tracedMs = (await timeExec(command, 'off')) / RUNS;
      const bareMs = median([...bareTimes, await timeBare(command), await timeBare(command), await timeBare(command)]);
      const raceSeconds = index === 0 ? ((await timeExec(command, 'auto')) - RUNS * tracedMs) / 1000 : '';
      rows.push([name, `${steps}`, bareMs, tracedMs, tracedMs / bareMs, raceSeconds]);
    }
  }
  console.log(`${opened.description.name}, a read-back in each step, mean of ${RUNS} traced runs\n`);
  printTable(['client', 'steps', 'bare ms', 'traced ms', 'ratio', 'race checks add, s'], rows);
}

function timeBare([program, ...args]: string[]): Promise<number> {
  return timeMs(() => execFileSync(program, args, { stdio: 'ignore' }), ONCE);
}

function timeExec(command: string[], races: 'off' | 'auto'): Promise<number> {
  return timeMs(async () => {
    const { verdict, scenarios } = await exec(command, { engine: 'gpu', repeat: RUNS, races });
    if (verdict !== 'reproducible') throw new Error(`${command[1]} is ${verdict}. ${scenarios[0].problems.join(' ')}`);
  }, ONCE);
}
