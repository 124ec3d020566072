// Times other race checkers on twins of the benchmark kernels. Their start-up and compilation are left out.
import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Launch } from 'detcheck';
import { inRepository } from '../files.ts';
import { timeMs } from '../measure.ts';

const WORKGROUP_SIZES: Record<string, number[]> = {
  stencil: [8, 8, 4],
  'matrix product': [16, 16, 1],
  flux: [8, 8, 1],
};

export const isInstalled = (program: string): boolean => !spawnSync(program, ['--version']).error;

/** The arguments that run a kernel's twin in Oclgrind, on the launch's own bytes and one thread. */
export function oclgrindArguments(folder: string, name: string, launch: Launch): string[] {
  const local = WORKGROUP_SIZES[name] ?? [256, 1, 1];
  const global = launch.workgroups.map((count, axis) => count * local[axis]);
  const buffers = launch.bindings.flatMap(({ resource }) =>
    resource.kind === 'buffer'
      ? `<size=${resource.bytes.length} uint> ${new Uint32Array(resource.bytes.buffer).join(' ')}`
      : [],
  );
  const path = join(folder, `${global.join('-')}.sim`);
  writeFileSync(
    path,
    [
      inRepository('bench/races/twins.cl'),
      name.replace(/\W/, '_'),
      global.join(' '),
      local.join(' '),
      ...buffers,
      '',
    ].join('\n'),
  );
  return ['--data-races', '--num-threads', '1', '--build-options', `-DSIZE=${global[0]}`, path];
}

export async function oclgrindMs(folder: string, name: string, launch: Launch): Promise<number> {
  const time = (...options: string[]): Promise<number> =>
    timeMs(
      () => {
        const { status, stderr } = spawnSync('oclgrind-kernel', options, { encoding: 'utf8' });
        if (status !== 0 || stderr) throw new Error(`Oclgrind failed on ${name}: ${stderr.slice(0, 1000)}`);
      },
      { samples: 1, warmups: 0 },
    );
  const options = oclgrindArguments(folder, name, launch);
  // With --quick it runs only two workgroups, so what is left is the cost of starting.
  return (await time(...options)) - (await time('--quick', ...options));
}

export function racecheckMs(folder: string, count: number): number {
  const program = join(folder, 'tree-sum');
  execFileSync('nvcc', ['-O3', '-arch=native', '-o', program, inRepository('bench/races/tree-sum.cu')]);
  const output = execFileSync('compute-sanitizer', ['--tool', 'racecheck', program, `${count}`], { encoding: 'utf8' });
  const milliseconds = /milliseconds (\S+)/.exec(output);
  if (!milliseconds || !output.includes(' 0 hazards')) throw new Error(`compute-sanitizer failed: ${output}`);
  return Number(milliseconds[1]);
}
