// Whatever goes wrong, the command must end in exit code 2 and one clear message: never a pass, a hang or a stack trace.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bin, detcheck, scratch, start } from '../support/cli.js';
import { testDawn } from '../support/dawn.js';
import { kernel, runScenario, scenarioText } from '../support/scenario.js';

const CLEAN = 'apply(DOUBLE); return { y };';

function expectRefusal({ code, stderr, report }, message) {
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at .*:\d+:\d+/m);
  expect(code).toBe(2);
  if (report) expect(report.verdict).toBe('unchecked');
}

const LATER = 'globalThis.runs = (globalThis.runs ?? 0) + 1; if (runs === 3)';

test.each([
  ['throws', 'throw new Error("no fuel");', /threw at case\.mjs:10: no fuel/],
  ['throws in a later run', `${LATER} null.x; ${CLEAN}`, /threw at case\.mjs:10/],
  ['throws from a timer', `await new Promise(() => setTimeout(() => { throw new Error("late"); }));`, /late/],
  [
    'leaves a promise rejected',
    `Promise.reject(new Error('stray')); await kit.read(y); ${CLEAN}`,
    /case\.mjs:10: stray/,
  ],
  ['has a syntax error', 'let let;', /case\.mjs failed to load/],
  ['returns nothing', 'apply(DOUBLE);', /no outputs to compare/],
  ['returns only an empty array', 'apply(DOUBLE); return { none: [] };', /Every output is empty/],
  [
    'returns only an empty buffer',
    'apply(DOUBLE); return { none: device.createBuffer({ size: 0, usage: GPUBufferUsage.STORAGE }) };',
    /Every output is empty/,
  ],
  ['returns a bare buffer', 'apply(DOUBLE); return y;', /object of named values/],
  ['forgets an await', 'apply(DOUBLE); return { sum: reduce.sum(y) };', /"sum" is a promise/],
  [
    'leaves its steps running',
    '(async () => { for (let step = 0; step < 3; step++) { apply(DOUBLE); await device.queue.onSubmittedWorkDone(); } })(); return { y };',
    /submitted after `run` had returned/,
  ],
  ['leaves work to a timer', `setTimeout(() => apply(DOUBLE)); ${CLEAN}`, /submitted after `run` had returned/],
  [
    'leaves a mapping to fail',
    `const staging = device.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ }); staging.mapAsync(GPUMapMode.READ); staging.destroy(); ${CLEAN}`,
    /nothing awaited was rejected.*destroyed/s,
  ],
  ['returns an ArrayBuffer', 'apply(DOUBLE); return { y: await kit.read(y) };', /"y" is an ArrayBuffer/],
  ['returns a destroyed buffer', 'apply(DOUBLE); y.destroy(); return { y };', /has been destroyed/],
  ['dispatches nothing', 'return { y };', /No dispatch/],
  ['exits the process', `apply(DOUBLE); process.exit(0);`, /process\.exit\(0\)/],
  ['crashes the process', `${LATER} process.kill(process.pid, 'SIGSEGV'); ${CLEAN}`, /ended early \(SIGSEGV\)/],
  ['is killed', `process.kill(process.pid, 'SIGKILL');`, /ended early \(SIGKILL\)/],
  ['has a shader error', `apply(DOUBLE.replace('2.0', 'two')); return { y };`, /unresolved value 'two'/],
  ['has too long a shader', `apply(DOUBLE + ' '.repeat(2 ** 23)); return { y };`, /more than 8388608 characters/],
  ['has a validation error', `apply(DOUBLE, 1, { x, y: x }); return { y };`, /WebGPU error/],
  [
    'catches a validation error',
    `device.pushErrorScope('validation'); apply(DOUBLE, 1e6); await device.popErrorScope(); ${CLEAN}`,
    /WebGPU error/,
  ],
  [
    'writes to a buffer without COPY_DST',
    `device.queue.writeBuffer(device.createBuffer({ size: 4, usage: GPUBufferUsage.STORAGE }), 0, Uint32Array.of(1)); ${CLEAN}`,
    /case\.mjs:10: writeBuffer needs COPY_DST/,
  ],
  [
    'leaves a pass open',
    `const e = device.createCommandEncoder(); e.beginComputePass(); e.finish(); ${CLEAN}`,
    /in a pass/,
  ],
])('a scenario that %s', async (_, body, message) => {
  expectRefusal(await runScenario(body), message);
});

test.each([
  ['never resolves', 'await new Promise(() => {});', /did not finish within 3 s/],
  ['spins on the host', 'for (;;);', /did not finish within 3 s/],
  [
    'spins in a shader',
    `apply(${JSON.stringify(kernel('var n = 0u;\nwhile (x[0] == 0.0) { n++; y[i] = f32(n); }'))}); return { y };`,
    /loop.*(line |:)5/,
  ],
])('a scenario that %s is timed out', async (_, body, message) => {
  expectRefusal(await runScenario(body, { args: ['--timeout=3'] }), message);
});

testDawn('a validation error on Dawn', async () => {
  expectRefusal(
    await runScenario('apply(DOUBLE, 1, { x, y: x }); return { y };', { args: ['--engine=gpu'] }),
    /WebGPU error/,
  );
});

testDawn('a lost device', async () => {
  const body = `const { createBuffer } = GPUDevice.prototype;
    GPUDevice.prototype.createBuffer = function (descriptor) { this.destroy(); return createBuffer.call(this, descriptor); };
    kit.buffer('last', 1); ${CLEAN}`;
  expectRefusal(await runScenario(body, { args: ['--engine=gpu'] }), /device was lost/);
});

test.each([
  [['-n1'], '', /at least 2/],
  [['-nx'], '', /whole number/],
  [['--engine=cuda'], '', /Allowed choices/],
  [['--reduction=exakt'], '', /"exakt". Did you mean "exact"/],
  [['-j0'], '', /workers: It must be at least 1, not 0/],
  [[], 'invariants: [{ kind: "rnage" }],', /"rnage". Did you mean "range"/],
  [['--set=stpes=3'], 'params: { steps: 1 },', /"stpes". Did you mean "steps"/],
  [['--set=steps=many'], 'params: { steps: 1 },', /must be a number/],
  [['--set=unused=1'], '', /Unknown parameter "unused"/],
  [[], 'invariant: [],', /"invariant". Did you mean "invariants"/],
  [[], 'outputs: { z: {} },', /"z". Did you mean "y"/],
  [['--json=case.mjs/report.json'], '', /Cannot write/],
])('%j with %j', async (args, members, message) => {
  expectRefusal(await runScenario(CLEAN, { args, members }), message);
});

test('a scenario that does not exist', async () => {
  expectRefusal(await detcheck(['run', 'colapse']), /Did you mean "collapse"/);
});

test('a scenario that exhausts the heap', async () => {
  const cwd = scratch({ 'case.mjs': scenarioText('for (const all = []; ; ) all.push(Array(1000).fill(0.5));') });
  const env = { NODE_OPTIONS: '--max-old-space-size=64' };
  expectRefusal(await detcheck(['run', 'case.mjs', '--engine=cpu', '-j1'], { cwd, env }), /out of memory/);
});

// A limit on the size of files cuts a write short, as a disk does that fills up half way.
test.skipIf(process.platform === 'win32')('a write that is cut short leaves the baseline as it was', () => {
  const before = '{ "detcheckBaseline": 1, "entries": [] }';
  const steps = 'for (let step = 0; step < 100; step++) { apply(DOUBLE); checkpoint({ y }); } return { y };';
  const cwd = scratch({ 'case.mjs': scenarioText(steps), 'baseline.json': before });
  const args = 'run case.mjs --engine=cpu -n2 -j1 --baseline=baseline.json --update-baseline';
  const { status, signal, stderr } = spawnSync(
    'sh',
    ['-c', `ulimit -c 0; ulimit -f 2; exec "$0" "$1" ${args}`, process.execPath, bin],
    { cwd },
  );
  expect(`${signal} ${stderr}`).toMatch(/SIGXFSZ|Cannot write baseline.json: file too large/);
  expect(status).not.toBe(0);
  expect(readFileSync(join(cwd, 'baseline.json'), 'utf8')).toBe(before);
});

test('measured tolerances do not replace a shader', async () => {
  expectRefusal(await detcheck(['sensitivity', 'react', '--tolerances', 'react.wgsl']), /react.wgsl is source code/);
});

test('a closed pipe is no pass', async () => {
  const { child, done } = start(['run', 'case.mjs', '--engine=cpu', '-n2', '--json=-'], {
    cwd: scratch({ 'case.mjs': scenarioText(CLEAN) }),
  });
  child.stdout.destroy();
  const { code, stderr } = await done;
  expect(code).toBe(2);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test.each(['SIGINT', 'SIGTERM', 'SIGKILL'])('%s leaves no process behind', async (signal) => {
  const cwd = scratch({
    'case.mjs': scenarioText(
      `fs.writeFileSync('pid.part', String(process.pid)); fs.renameSync('pid.part', 'pid'); for (;;);`,
    ),
  });
  const { child, done } = start(['run', 'case.mjs', '--engine=cpu', '-j1'], { cwd });
  await expect.poll(() => existsSync(join(cwd, 'pid')), { timeout: 60_000 }).toBe(true);
  const pid = Number(readFileSync(join(cwd, 'pid'), 'utf8'));
  child.kill(signal);
  expect(await done).toMatchObject({ signal, stderr: '' });
  await expect.poll(() => isRunning(pid), { timeout: 10_000 }).toBe(false);
});

/** A container's first process may never reap an orphan, which then stays as a zombie. */
function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}
