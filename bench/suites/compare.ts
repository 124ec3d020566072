// `detcheck compare` on large plotfiles in the page cache, beside the `fcompare` that FCOMPARE names, or else NumPy.
import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { dataFileOf, type Grid, writeSample } from '../compare/plotfiles.ts';
import { inRepository, inTemporaryFolder } from '../files.ts';
import { type Cost, printTable, type Row, sampleProgram, timeMs } from '../measure.ts';

const GRIDS: Record<string, Grid> = {
  '1.07 GB, 64 boxes': { boxes: [4, 4, 4], edge: 64, variables: 8 },
  '41 MB, 10,000 boxes': { boxes: [25, 20, 20], edge: 8, variables: 1 },
};
/** With noise no block can be skipped, and which values differ cannot be predicted. */
const NOISE = { identical: 0, 'last-bit noise': 4e-16 };
const SAMPLING = { samples: 3, warmups: 0 };

const measure = (command: string[]): Cost => sampleProgram(command, [0], process.cwd());

function readThrough(plotfile: string): void {
  const file = openSync(dataFileOf(plotfile), 'r');
  const buffer = Buffer.alloc(2 ** 18);
  while (readSync(file, buffer) > 0);
  closeSync(file);
}

function findPeer(): { name: string; command: string[] } | undefined {
  if (process.env.FCOMPARE) return { name: 'fcompare', command: [process.env.FCOMPARE, '-r', '1e-12'] };
  const hasNumpy = spawnSync('python3', ['-c', 'import numpy']).status === 0;
  console.log(`FCOMPARE is not set, so the peer is ${hasNumpy ? 'NumPy' : 'absent: NumPy is not installed either'}.\n`);
  return hasNumpy ? { name: 'NumPy', command: ['python3', inRepository('bench/compare/baseline.py')] } : undefined;
}

export default async function suite(): Promise<void> {
  const peer = findPeer();
  const rows: Row[] = [];
  await inTemporaryFolder(async (folder) => {
    const pair = ['a', 'b'].map((name) => join(folder, name));
    for (const [size, grid] of Object.entries(GRIDS)) {
      writeSample(pair[0], grid, 0);
      for (const [difference, noise] of Object.entries(NOISE)) {
        writeSample(pair[1], grid, noise);
        const readMs = await timeMs(() => pair.forEach(readThrough), SAMPLING);
        const ours = measure([process.execPath, inRepository('bin/detcheck.js'), 'compare', '-r', '1e-12', ...pair]);
        const theirs = peer && measure([...peer.command, ...pair]);
        const peerCells = theirs ? [theirs.seconds, theirs.megabytes, theirs.seconds / ours.seconds] : ['-', '-', '-'];
        rows.push([size, difference, readMs / 1000, ours.seconds, ours.megabytes, ...peerCells]);
      }
    }
  });
  printTable(
    ['Each plotfile', 'Values', 'Plain read, s', 'detcheck, s', 'MB', `${peer?.name ?? 'Peer'}, s`, 'MB', 'Speed-up'],
    rows,
  );
}
