// `detcheck run` on the collapse beside bare runs in a one-thread loop, each as a whole process.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { openDevice } from 'detcheck';
import { printTable, timeMs } from '../measure.ts';

const inRepository = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const node = (...args: string[]): string => execFileSync(process.execPath, args, { encoding: 'utf8', stdio: 'pipe' });

export default async function (): Promise<void> {
  const { engine, name } = (await openDevice()).description;
  const cases =
    engine === 'gpu'
      ? [
          [16, 50],
          [16, 500],
          [128, 50],
        ]
      : [[16, 10]];
  const rows: (string | number)[][] = [];
  for (const [size, repeat] of cases) {
    const seconds = async (...args: string[]): Promise<number> =>
      (await timeMs(() => node(...args), { samples: 1, warmups: 0 })) / 1000;
    const bare = await seconds(
      inRepository('node_modules/jiti/lib/jiti-cli.mjs'),
      inRepository('bench/run/bare-loop.ts'),
      engine,
      'tree',
      `${repeat}`,
      `${size}`,
    );
    const checked = (races: string): Promise<number> =>
      seconds(
        inRepository('bin/detcheck.js'),
        'run',
        'collapse',
        '--reduction=tree',
        `--repeat=${repeat}`,
        `--set=size=${size}`,
        `--races=${races}`,
      );
    const [compared, raceChecked] = [await checked('off'), await checked('auto')];
    rows.push([`${size}³`, repeat, bare, compared, compared / bare, raceChecked, raceChecked / bare]);
  }
  console.log(`The collapse with the tree reduction on ${name}. Seconds, start-up included.\n`);
  printTable(['grid', 'runs', 'bare loop', 'every bit compared', 'ratio', 'and race-checked', 'ratio'], rows);
}
