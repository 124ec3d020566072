import { spawnSync } from 'node:child_process';
import { accessSync, constants, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeStarter } from '../../src/gate/starter.js';
import { scratch } from '../support/cli.js';

const hasActionlint = spawnSync('actionlint', ['-version']).status === 0;

test.skipIf(!hasActionlint && !process.env.CI)('the workflow satisfies actionlint', () => {
  const cwd = scratch();
  writeStarter(cwd, 'github');
  const linted = spawnSync('actionlint', ['.github/workflows/detcheck.yml'], { cwd, encoding: 'utf8' });
  expect(linted).toMatchObject({ status: 0, stdout: '' });
});

test('the Slurm script can be executed, and files that exist are kept', () => {
  const cwd = scratch({ 'scenarios/sum/sum.wgsl': 'mine' });
  expect(writeStarter(cwd, 'slurm').map(({ written }) => written)).toEqual([true, false, true]);
  expect(readFileSync(join(cwd, 'scenarios/sum/sum.wgsl'), 'utf8')).toBe('mine');
  accessSync(join(cwd, 'detcheck-slurm.sh'), constants.X_OK);
  expect(spawnSync('bash', ['-n', 'detcheck-slurm.sh'], { cwd }).status).toBe(0);
});
