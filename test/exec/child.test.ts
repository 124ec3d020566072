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

const onLinux = test.runIf(process.platform === 'linux');

onLinux('a program may open its output streams by name', async () => {
  expect(await run(['sh', '-ec', 'echo a; echo b > /dev/stdout; echo c'])).toEqual({ tail: 'a\nb\nc' });
  expect(await run(['sh', '-ec', 'echo a > /dev/stderr'])).toEqual({ tail: 'a' });
});

onLinux('a process that ends soon after the program is waited for', async () => {
  expect(await run(['sh', '-c', 'timeout 9 sh -c "sleep 1.5; echo late" &'])).toEqual({ tail: 'late' });
});

onLinux('a process that goes on is a failure, and is not left', async () => {
  const { failure, tail: pid } = await run(['sh', '-c', 'timeout 200 sleep 100 >/dev/null 2>&1 & echo $!']);
  expect(failure).toMatch(/neither waited for nor stopped/);
  await expect.poll(async () => (await run(['grep', 'State', `/proc/${pid}/status`])).tail).toMatch(/zombie|No such/);
});
