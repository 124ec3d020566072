import { expect, test } from 'vitest';
import { programError, runChild } from '../../src/exec/child.js';

const node = (script, ...args) => [process.execPath, '-e', script, '--', ...args];
const run = (command, timeoutSeconds = 60) => runChild({ command, timeoutSeconds });

test('arguments arrive as given', async () => {
  const args = ['a b', '$HOME', '*', '"é"'];
  expect(await run(node('console.log(process.argv.slice(1).join("|"))', ...args))).toEqual({ tail: args.join('|') });
});

test('a failure comes with the end of the output', async () => {
  const { failure, tail } = await run(
    node('for (let i = 0; i < 100; i++) console.error(String(i)); process.exitCode = 3'),
  );
  expect(programError(['sim'], failure, tail).message).toMatch(/^"sim" exited with code 3\. .*\n {2}80\n[\s\S]*99$/);
  await expect(run(['no-such-program'])).rejects.toThrow('no such program');
});

test('a time-out ends the program', async () => {
  expect((await run(node('setInterval(() => {}, 1000)'), 0.2)).failure).toBe('ran past the time limit of 0.2 s');
});

test.runIf(process.platform === 'linux')('no process that the program started is left', async () => {
  const { tail: pid } = await run(['sh', '-c', 'sleep 100 >/dev/null 2>&1 & echo $!']);
  await expect.poll(async () => (await run(['grep', 'State', `/proc/${pid}/status`])).tail).toMatch(/zombie|No such/);
});
