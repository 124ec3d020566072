// The race check of one launch, beside Oclgrind and compute-sanitizer, and at ten times the size.
import { checkLaunch, type Launch } from 'detcheck';
import { inTemporaryFolder } from '../files.ts';
import { BENCH_KERNELS } from '../kernels/launches.ts';
import { geometricMean, printTable, type Row, timeMs } from '../measure.ts';
import { isInstalled, oclgrindMs, racecheckMs } from '../races/peers.ts';

/** Of each kernel's usual size: Oclgrind then takes a second or so. */
const PEER_FRACTION = 1 / 16;
const TREE_SUM_COUNT = 2 ** 22;

function checkMs(launch: Launch, expectedFindings = 0, rounds = { samples: 7, warmups: 5 }): Promise<number> {
  return timeMs(() => {
    const { findings } = checkLaunch(launch, { seed: 1 });
    if (findings.length !== expectedFindings) throw new Error(`${launch.file} gave ${JSON.stringify(findings)}`);
  }, rounds);
}

async function besideOclgrind(folder: string): Promise<void> {
  const installed = isInstalled('oclgrind-kernel');
  const rows: Row[] = [];
  const ratios: number[] = [];
  for (const kernel of BENCH_KERNELS) {
    const launch = kernel.launch(kernel.usualInvocations * PEER_FRACTION);
    const own = await checkMs(launch);
    const peer = installed ? await oclgrindMs(folder, kernel.name, launch) : Number.NaN;
    ratios.push(peer / own);
    rows.push([kernel.name, `${launch.invocations}`, own, ...(installed ? [peer, peer / own] : ['-', '-'])]);
  }
  if (installed) rows.push(['geometric mean', '', '', '', geometricMean(ratios)]);
  else console.log('Oclgrind is not installed.\n');
  printTable(['One thread, compiled', 'Invocations', 'detcheck, ms', 'Oclgrind, ms', 'Times faster'], rows);
}

async function besideRacecheck(folder: string): Promise<void> {
  const [treeSum] = BENCH_KERNELS.filter(({ name }) => name === 'tree sum');
  const own = await checkMs(treeSum.launch(TREE_SUM_COUNT), 0, { samples: 3, warmups: 1 });
  const installed = ['nvcc', 'compute-sanitizer', 'nvidia-smi'].every(isInstalled);
  const peer = installed ? racecheckMs(folder, TREE_SUM_COUNT) : Number.NaN;
  if (!installed) console.log('There is no NVIDIA GPU with nvcc and compute-sanitizer.\n');
  printTable(
    ['Kernel', 'detcheck on one core, ms', 'compute-sanitizer racecheck, ms', 'Times faster'],
    [['tree sum of 2^22', own, ...(installed ? [peer, peer / own] : ['-', '-'])]],
  );
}

/** Every access races: on one word, and each on a word of its own. */
async function racingAccesses(): Promise<void> {
  const bodies = { 'one word': 'y[0] += g.x;', 'a word each': 'y[g.x] = y[g.x ^ 1u];' };
  const rows: Row[] = [];
  for (const [name, body] of Object.entries(bodies)) {
    const code = `@group(0) @binding(0) var<storage, read_write> y: array<u32>;
      @compute @workgroup_size(100) fn main(@builtin(global_invocation_id) g: vec3u) { ${body} }`;
    const timeFor = (count: number): Promise<number> => {
      const bindings = [
        { group: 0, binding: 0, resource: { kind: 'buffer' as const, bytes: new Uint8Array(4 * count) } },
      ];
      const launch: Launch = {
        code,
        file: name,
        entryPoint: 'main',
        constants: {},
        workgroups: [count / 100, 1, 1],
        bindings,
      };
      return checkMs(launch, 1, { samples: 3, warmups: 1 });
    };
    rows.push([name, await timeFor(1e5), await timeFor(1e6)]);
  }
  printTable(['Racing on', '100,000 invocations, ms', '1,000,000 invocations, ms'], rows);
}

export default async function races(): Promise<void> {
  await inTemporaryFolder(besideOclgrind);
  await inTemporaryFolder(besideRacecheck);
  await racingAccesses();
}
