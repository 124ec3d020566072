// Compiled programs that sum in a varying order, and their repaired twins.
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { detcheck, root, scratch } from '../support/cli.js';

const succeeds = (program, ...args) => spawnSync(program, args).status === 0;

function built(source, compiler, ...flags) {
  const cwd = scratch();
  execFileSync(compiler, [join(root, 'test/fixtures/programs', source), '-o', 'cloud', ...flags], { cwd });
  return async (form, ...options) => {
    const { code, stdout } = await detcheck(
      ['exec', '--outputs', '*.npy', '--json', '-', ...options, '--', './cloud', form],
      { cwd },
    );
    return { code, ...JSON.parse(stdout).scenarios[0] };
  };
}

function expectCaught({ code, verdict, variants: [{ firstDivergence, growth }] }) {
  expect([code, verdict]).toEqual([1, 'unexplained']);
  expect(firstDivergence).toMatchObject({
    file: 'density1.npy',
    step: 2,
    element: expect.stringMatching(/^density1\[\d+, \d+\]$/),
  });
  expect(growth.at(-1).relative.linf).toBeGreaterThan(10 * growth[0].relative.linf);
}

test.skipIf(process.platform !== 'linux' || !succeeds('gcc', '--version'))('OpenMP (needs gcc on Linux)', async () => {
  const run = built('cloud.c', 'gcc', '-O1', '-fopenmp', '-lm');
  const atomic = await run('atomic', '--repeat', '12', '--vary', 'OMP_NUM_THREADS=1,8');
  expectCaught(atomic);
  expect(atomic.findings[0].variables).toEqual([{ name: 'OMP_NUM_THREADS', effect: 'unrepeatable', values: ['8'] }]);
  expect(await run('ordered', '--repeat', '3', '--vary', 'OMP_NUM_THREADS=1,8')).toMatchObject({
    code: 0,
    verdict: 'reproducible',
  });
});

test.skipIf(!succeeds('nvcc', '--version') || !succeeds('nvidia-smi', '-L'))(
  'CUDA (needs nvcc and an NVIDIA GPU)',
  async () => {
    const run = built('cloud.cu', 'nvcc', '-arch=native');
    expectCaught(await run('atomic', '--repeat', '5'));
    expect(await run('ordered', '--repeat', '5')).toMatchObject({ code: 0, verdict: 'reproducible' });
  },
);
