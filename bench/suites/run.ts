// `detcheck run` on the collapse beside bare runs in a one-thread loop, each as a whole process.
import { openDevice } from 'detcheck';
import { inRepository } from '../files.ts';
import { printTable, timeCommand } from '../measure.ts';

const BARE_LOOP = [inRepository('node_modules/jiti/lib/jiti-cli.mjs'), inRepository('bench/run/bare-loop.ts')];
const RUN = [inRepository('bin/detcheck.js'), 'run', 'collapse', '--reduction=tree'];

export default async function (): Promise<void> {
  const { engine, name } = (await openDevice()).description;
  const rows = (engine === 'gpu' ? [16, 128] : [16]).map((size) => {
    const [bare, reusing] = ['anew', 'reused'].map(
      (pipelines) => timeCommand([...BARE_LOOP, engine, '50', `${size}`, pipelines]).seconds,
    );
    const [compared, checked] = ['off', 'auto'].map(
      (races) => timeCommand([...RUN, '--repeat=50', `--set=size=${size}`, `--races=${races}`]).seconds,
    );
    return [`${size}³`, bare, reusing, compared, compared / bare, checked, checked / bare];
  });
  console.log(`50 runs of the collapse with the tree reduction on ${name}. Seconds, start-up included.\n`);
  printTable(
    ['grid', 'bare loop', 'bare, pipelines reused', 'every bit compared', '÷ bare', 'and race-checked', '÷ bare'],
    rows,
  );
}
