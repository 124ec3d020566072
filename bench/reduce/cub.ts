// Builds and runs cub.cu.
import { execFile, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { inRepository, inTemporaryFolder } from '../files.ts';

const run = promisify(execFile);

export interface CubMicroseconds {
  plain: number;
  reproducible: number;
}

/** CUDA 13.0's own CUB has no reproducible sum; CuPy 14 ships one that does. */
function includeFlags(): string[] {
  const script = 'import importlib.util as u; print(u.find_spec("cupy").submodule_search_locations[0])';
  const cupy = spawnSync('python3', ['-c', script], { encoding: 'utf8' });
  if (cupy.status !== 0) return [];
  return ['cub', 'thrust', 'libcudacxx'].map(
    (part) => `-I${join(cupy.stdout.trim(), '_core/include/cupy/_cccl', part)}`,
  );
}

/** For each block, CUB's times at each count. Rejects where there is no nvcc, CUB 3.1 or CUDA device. */
export async function timeCub(blocks: Float32Array[], counts: number[]): Promise<CubMicroseconds[][]> {
  return inTemporaryFolder(async (folder) => {
    const program = join(folder, 'cub');
    const source = inRepository('bench/reduce/cub.cu');
    await run('nvcc', ['-O3', '-std=c++17', '-arch=native', ...includeFlags(), source, '-o', program]);
    const times: CubMicroseconds[][] = [];
    for (const block of blocks) {
      const running = run(program, counts.map(String));
      running.child.stdin?.end(new Uint8Array(block.buffer));
      const lines = (await running).stdout.trim().split('\n');
      times.push(
        lines.map((line) => line.split(' ').map(Number)).map(([plain, reproducible]) => ({ plain, reproducible })),
      );
    }
    return times;
  });
}
