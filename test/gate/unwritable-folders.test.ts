// Every option that makes a folder ends with exit code 2 where none can be made.
import { existsSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratch, start } from '../support/cli.js';
import { kernel, scenarioText } from '../support/scenario.js';

/** Its parent exists, and yet making it fails with "no such file". */
const FOLDER = '/proc/no-such-folder';
const RACY = JSON.stringify(kernel('y[0] = x[i];'));
const FILES = {
  'clean.mjs': scenarioText('apply(DOUBLE); return { y };'),
  'racy.mjs': scenarioText(`apply(${RACY}); return { y };`),
};
const run = (file, ...args) => ['run', file, '--engine=cpu', '-n2', '-j1', ...args];

describe.skipIf(!existsSync('/proc/self'))('a folder that cannot be made', () => {
  test.each([
    ['a baseline', run('clean.mjs', '--update-baseline', `--baseline=${FOLDER}/deeper/baseline.json`)],
    ["a baseline's lock", run('clean.mjs', '--update-baseline', `--baseline=${FOLDER}.json`)],
    ['--baseline-outputs', run('clean.mjs', '--update-baseline', '--baseline=b.json', `--baseline-outputs=${FOLDER}`)],
    ['a report', run('clean.mjs', `--json=${FOLDER}/report.json`)],
    ['--save', run('clean.mjs', `--save=${FOLDER}`)],
    ['--reproducers', run('racy.mjs', `--reproducers=${FOLDER}`)],
    ['--keep', ['exec', '--outputs=out', `--keep=${FOLDER}`, '--', 'node', '-v']],
    ['init', ['init', FOLDER]],
  ])('for %s', { timeout: 30_000 }, async (_, args) => {
    const { child, done } = start(args, { cwd: scratch(FILES) });
    onTestFinished(() => void child.kill('SIGKILL'));
    const { code, stdout, stderr } = await done;
    expect([code, stdout + stderr]).toEqual([2, expect.stringMatching(`Cannot (write|lock) ${FOLDER}`)]);
  });
});
