// The commands that have no suite of their own, each as a whole process beside a peer or a plain baseline.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDevice } from 'detcheck';
import { inRepository, inTemporaryFolder } from '../files.ts';
import { BENCH_KERNELS } from '../kernels/launches.ts';
import { type Cost, printTable, type Row, sampleProgram } from '../measure.ts';
import { isInstalled, oclgrindArguments } from '../races/peers.ts';

type Command = string[];
type Match = [work: string, command: Command, baseline: string, peer: Command];

const detcheck = (...args: string[]): Command => [process.execPath, inRepository('bin/detcheck.js'), ...args];
const EMPTY_NODE = [process.execPath, '-e', ''];
const COLLAPSE = ['collapse', '--reduction=tree'];

function checks(folder: string): Match[] {
  if (!isInstalled('oclgrind-kernel')) {
    console.log('Oclgrind is not installed, so `check` is left out.\n');
    return [];
  }
  const [treeSum] = BENCH_KERNELS.filter(({ name }) => name === 'tree sum');
  return [12, 20].map((power) => {
    const count = 2 ** power;
    const launch = {
      shader: inRepository('bench/kernels/tree-sum.wgsl'),
      workgroups: count / 256,
      bindings: { values: { length: count, fill: 'random' }, sums: { length: count / 256 } },
    };
    writeFileSync(join(folder, `${power}.json`), JSON.stringify(launch));
    const peer = ['oclgrind-kernel', ...oclgrindArguments(folder, treeSum.name, treeSum.launch(count))];
    return [`\`check\`, tree sum of 2^${power}, 20 runs`, detcheck('check', `${power}.json`), 'Oclgrind, 1 run', peer];
  });
}

function sensitivities(): Match[] {
  const plain = detcheck('run', ...COLLAPSE, '--repeat=10', '--races=off');
  return [
    ['`sensitivity`, 8 members', detcheck('sensitivity', ...COLLAPSE, '--top=0'), '10 plain runs', plain],
    ['`sensitivity`, with the search for lines', detcheck('sensitivity', ...COLLAPSE), '10 plain runs', plain],
  ];
}

function runOptions(): Match[] {
  const plain = detcheck('run', ...COLLAPSE, '--repeat=10');
  const reports = ['json', 'junit', 'sarif', 'markdown', 'html'].map((format) => `--${format}=report.${format}`);
  const options = {
    'five reports': reports,
    'a baseline update': ['--baseline=baseline.json', '--update-baseline'],
    'a baseline': ['--baseline=baseline.json'],
    'saved outputs': ['--save=saved'],
    'stored reference': ['--against=saved'],
  };
  return Object.entries(options).map(([title, flags]) => [`\`run\`, ${title}`, [...plain, ...flags], 'without', plain]);
}

function programs(folder: string): Match[] {
  const cloud = join(folder, 'cloud');
  execFileSync('gcc', [inRepository('test/fixtures/programs/cloud.c'), '-o', cloud, '-O1', '-fopenmp', '-lm']);
  const cases: [title: string, script: string, outputs: string, runs: number][] = [
    ['4 files of 256 KiB', './cloud ordered', '*.npy', 20],
    ['a file of 1 GB', 'head -c 1000000000 /dev/zero >big.dump', '*.dump', 3],
  ];
  return cases.map(([title, script, outputs, runs]) => [
    `\`exec --outputs\`, ${title}, ${runs} runs`,
    detcheck('exec', `--repeat=${runs}`, `--outputs=${outputs}`, '--', 'sh', '-c', script),
    'a loop with `sha256sum`',
    ['sh', '-c', `for run in $(seq ${runs}); do ${script}; sha256sum ${outputs}; rm ${outputs}; done`],
  ]);
}

function merges(folder: string): Match[] {
  return [4, 32].map((count) => {
    const reports = Array.from({ length: count }, (_, index) => {
      const report = `shard-${index + 1}-of-${count}.json`;
      const shard = [`--shard=${index + 1}/${count}`, `--json=${report}`];
      const [node, ...args] = detcheck('run', inRepository('bench/scale'), '--repeat=64', ...shard);
      execFileSync(node, args, { cwd: folder, stdio: 'ignore' });
      return report;
    });
    return [`\`merge\`, ${count} shards`, detcheck('merge', ...reports), 'an empty Node program', EMPTY_NODE];
  });
}

function setUp(): Match[] {
  const inNewFolder = (command: Command): Command => ['sh', '-c', 'cd "$(mktemp -d -p .)" && "$@"', 'sh', ...command];
  return [
    ['`init`', inNewFolder(detcheck('init')), 'an empty Node program', EMPTY_NODE],
    ['`doctor`', detcheck('doctor'), 'an empty Node program', EMPTY_NODE],
  ];
}

export default async function (): Promise<void> {
  console.log(`On ${(await openDevice()).description.name}. Seconds, start-up included.\n`);
  const rows: Row[] = [];
  for (const matches of [checks, sensitivities, runOptions, programs, merges, setUp]) {
    await inTemporaryFolder(async (folder) => {
      const costs = new Map<Command, Cost>();
      for (const [work, command, baseline, peer] of matches(folder)) {
        const [ours, theirs] = [command, peer].map((each) => costs.get(each) ?? sampleProgram(each, [0], folder));
        costs.set(peer, theirs);
        rows.push([work, ours.seconds, ours.megabytes, baseline, theirs.seconds, ours.seconds / theirs.seconds]);
      }
    });
  }
  printTable(['work', 'seconds', 'peak MB', 'baseline', 'seconds', 'ratio'], rows);
}
