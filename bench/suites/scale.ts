// Whole commands on awkward shapes of work, each at two sizes: time and memory should grow no faster than the work.
import { openDevice } from 'detcheck';
import { inRepository } from '../files.ts';
import { printTable, timeCommand } from '../measure.ts';

const CASES: [title: string, shape: string, sizes: number[], repeats: number[]][] = [
  ['one small dispatch', 'words', [64], [2, 100, 1000, 10_000]],
  ['dispatches', 'dispatches', [10_000, 100_000], [4]],
  ['tiny buffers', 'buffers', [1000, 10_000], [4]],
  ['words in one buffer', 'words', [2 ** 24, 2 ** 28], [4]],
  ['racing accesses', 'racing', [100_000, 1_000_000], [4]],
  ['lines of shader', 'lines', [500, 5000], [4]],
];

export default async function (): Promise<void> {
  const { name } = (await openDevice()).description;
  const command = (...args: string[]): number[] => {
    const { seconds, megabytes } = timeCommand([inRepository('bin/detcheck.js'), ...args], [0, 1]);
    return [seconds, megabytes];
  };
  const { seconds, megabytes } = timeCommand(['-e', '']);
  const rows = [
    ['an empty Node program', '', '', seconds, megabytes],
    ['`detcheck --help`', '', '', ...command('--help')],
  ];
  for (const [title, shape, sizes, repeats] of CASES) {
    for (const [size, repeat] of sizes.flatMap((each) => repeats.map((runs) => [each, runs]))) {
      const args = [`--set=shape=${shape}`, `--set=size=${size}`, `--repeat=${repeat}`];
      rows.push([title, `${size}`, `${repeat}`, ...command('run', inRepository('bench/scale'), ...args)]);
    }
  }
  console.log(`\`detcheck run\` on ${name}, with race checks and diagnosis.\n`);
  printTable(['work', 'size', 'runs', 'seconds', 'peak MB'], rows);
}
