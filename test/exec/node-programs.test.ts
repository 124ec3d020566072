// `detcheck exec` on small Node programs: every way to reach WebGPU, every verdict, and every way to fail.
import { chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { detcheck, root, scratch } from '../support/cli.js';
import { describeDawn } from '../support/dawn.js';

const HELPER = readFileSync(join(root, 'test/fixtures/exec/gpu.cjs'));
const IMPORT = "import { open, compute } from './gpu.cjs';\n";

/** `files` is the body of app.mjs, or several files. */
async function exec(files, { command = ['node', 'app.mjs'], engine = 'cpu', options = [], env = {} } = {}) {
  const cwd = scratch({ 'gpu.cjs': HELPER, ...(typeof files === 'string' ? { 'app.mjs': IMPORT + files } : files) });
  mkdirSync(join(cwd, 'node_modules'), { recursive: true });
  for (const name of ['.bin', 'vitest', 'webgpu'])
    symlinkSync(join(root, 'node_modules', name), join(cwd, 'node_modules', name));
  const flags = ['--engine', engine, '--repeat', '2', '--json', '-', ...options];
  const result = await detcheck(['exec', ...flags, '--', ...command], { cwd, env });
  const scenario = result.stdout.startsWith('{') ? JSON.parse(result.stdout).scenarios[0] : undefined;
  return { ...result, scenario, outcome: [result.code, scenario?.verdict ?? result.stderr] };
}

const linesOf = ({ findings }) => findings.flatMap(({ sites }) => sites.map(({ line }) => line));

describe('verdicts', () => {
  test('a clean program that imports webgpu passes, fully checked, and leaves nothing behind', async () => {
    const temporary = scratch();
    const source = "import { create } from 'webgpu'; await compute('clean', 1, create([]));";
    const { outcome, scenario } = await exec(source, { env: { TMPDIR: temporary } });
    expect(outcome).toEqual([0, 'reproducible']);
    expect(scenario.coverage).toMatchObject({ dispatches: 1, checked: 1 });
    expect(readdirSync(temporary)).toEqual([]);
  });

  test('random numbers after a read-back that atomics changed are not put down to the atomics', async () => {
    const { outcome, scenario } = await exec(
      "const s = await open(); s.run('tickets'); await s.read(); s.write(Math.random() * 2 ** 32); s.run('clean'); await s.read();",
    );
    expect(outcome).toEqual([1, 'host']);
    expect(scenario.findings.map(({ kind, severity }) => `${severity} ${kind}`)).toEqual([
      'error host',
      'error order-dependent',
    ]);
    expect(scenario.variants[0].hostShare).toEqual({ outcome: 'some', names: ['read-back 2'] });
  });

  test('the order of atomics is traced to its dispatch, line and call site', async () => {
    const { outcome, scenario } = await exec(
      "const s = await open(); s.run('clean'); s.run('tickets'); await s.read();",
    );
    expect(outcome).toEqual([1, 'order-dependent']);
    expect(scenario.variants[0].firstDivergence).toMatchObject({
      dispatch: 2,
      buffer: 'data',
      callSite: { file: expect.stringContaining('gpu.cjs') },
    });
    expect(linesOf(scenario)).toContain(3);
  });

  test('read-backs that a run shares with the first still count in the spread', async () => {
    const { scenario } = await exec(
      "const s = await open(); s.run('clean'); await s.read(); s.run('lateTickets'); await s.read();",
    );
    const differs = scenario.variants[0].spread.fields.map(({ name, differing }) => [name, differing > 0]);
    expect(Object.fromEntries(differs)).toEqual({ 'read-back 1': false, 'read-back 2': true });
  });

  test('a difference that is overwritten before the read-back is no error', async () => {
    const { outcome } = await exec("const s = await open(); s.run('tickets'); s.run('overwrite'); await s.read();");
    expect(outcome).toEqual([0, 'reproducible']);
  });

  test('a random upload that a kernel uses is the host, even if the outputs agree', async () => {
    expect((await exec("await compute('clean+overwrite', process.pid);")).outcome).toEqual([1, 'host']);
  });

  test('stale bytes that no kernel reads are no difference', async () => {
    const { outcome } = await exec(`const s = await open();
      s.write(...Array(32).fill(1), process.pid); s.run('clean', { size: 128 }); s.run('clean'); await s.read(s.data, 128);`);
    expect(outcome).toEqual([0, 'reproducible']);
  });

  test('stale bytes from a harmless kernel do not take the blame', async () => {
    const source = "const s = await open(); s.run('tickets'); s.run('lateTickets'); await s.read(s.data, 124, 132);";
    const { scenario } = await exec(source);
    expect(scenario.variants[0].firstDivergence).toMatchObject({ dispatch: 2, element: 'data[32]' });
    expect(linesOf({ findings: scenario.findings.filter(({ severity }) => severity === 'error') })).toEqual([4]);
  });

  test("a pool's choice of buffers does not take the blame", async () => {
    // Runs take turns between two ways to use the pool.
    const { outcome, scenario } = await exec(`import { appendFileSync, statSync } from 'fs';
      appendFileSync('runs', '.');
      const s = await open();
      const pool = [0, 1].map(() => s.device.createBuffer({ size: 256, usage: GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST }));
      for (const index of [0, statSync('runs').size % 2]) {
        s.device.queue.writeBuffer(pool[index], 0, new Uint32Array(64));
        s.submit((encoder) => encoder.copyBufferToBuffer(pool[index], s.data));
      }
      s.run('tickets'); await s.read();`);
    expect(outcome).toEqual([1, 'order-dependent']);
    expect(scenario.findings.map(({ kind }) => kind)).toEqual(['order-dependent']);
  });

  test("the host's choice of a texture's layer is not put down to the kernel", async () => {
    const { outcome } = await exec(`import { appendFileSync, statSync } from 'fs';
      appendFileSync('runs', '.');
      const { device, data, submit, read } = await open();
      const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
      const texture = device.createTexture({ size: [1, 1, 64], format: 'r32uint', usage });
      device.queue.writeTexture({ texture }, Uint32Array.from(Array(64).keys()), { bytesPerRow: 4, rowsPerImage: 1 }, [1, 1, 64]);
      const code = \`@group(0) @binding(0) var t: texture_2d<u32>; @group(0) @binding(1) var<storage, read_write> y: u32;
        @compute @workgroup_size(1) fn main() { y = textureLoad(t, vec2u(), 0).x; }\`;
      const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module: device.createShaderModule({ code }) } });
      const view = texture.createView({ dimension: '2d', baseArrayLayer: statSync('runs').size });
      const entries = [view, { buffer: data }].map((resource, binding) => ({ binding, resource }));
      submit((encoder) => {
        const pass = encoder.beginComputePass();
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
        pass.dispatchWorkgroups(1);
        pass.end();
      });
      await read();`);
    expect(outcome).toEqual([1, 'host']);
  });

  test('a random upload is the host, even beside the order of atomics', async () => {
    const { scenario } = await exec("await compute('tickets', process.pid);");
    expect(scenario.findings.map(({ kind }) => kind)).toContain('host');
  });

  test("the program's objects pass `instanceof`", async () => {
    const { outcome } = await exec(`const s = await open(); s.run('clean'); await s.read();
      const [encoder, empty] = [s.device.createCommandEncoder(), s.device.createCommandEncoder()];
      const pairs = [[navigator.gpu, GPU], [s.device, GPUDevice], [s.device.queue, GPUQueue], [s.data, GPUBuffer],
        [encoder, GPUCommandEncoder], [encoder.beginComputePass(), GPUComputePassEncoder], [empty.finish(), GPUCommandBuffer]];
      for (const [object, type] of pairs) if (!(object instanceof type) || object instanceof GPUTexture) throw type.name;`);
    expect(outcome).toEqual([0, 'reproducible']);
  });

  test('timestamps are left out beside the range that a kernel binds, but not within it', async () => {
    const source = (size) => `const s = await open(undefined, { requiredFeatures: ['timestamp-query'] });
      const querySet = s.device.createQuerySet({ type: 'timestamp', count: 2 });
      const both = s.device.createBuffer({ size: 512, usage: s.data.usage });
      s.run('clean', { timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 } });
      s.submit((encoder) => encoder.resolveQuerySet(querySet, 0, 2, both, 256));
      s.run('clean', { buffer: both, size: ${size} }); await s.read(both);`;
    expect([(await exec(source(256))).code, (await exec(source(512))).code]).toEqual([0, 1]);
  });

  test('an endless wait is a hang', async () => {
    const { code, scenario } = await exec("await compute('stuck');");
    expect(code).not.toBe(0);
    expect(scenario.findings).toMatchObject([
      { kind: 'hang', sites: [{ line: 3 }, ...scenario.findings[0].sites.slice(1)] },
    ]);
  });

  test('timestamps are not outputs', async () => {
    const { outcome } = await exec(`
      const s = await open(navigator.gpu, { requiredFeatures: ['timestamp-query'] });
      const querySet = s.device.createQuerySet({ type: 'timestamp', count: 2 });
      const times = s.device.createBuffer({ size: 16, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC });
      s.run('clean', { timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 } });
      s.submit((encoder) => encoder.resolveQuerySet(querySet, 0, 2, times, 0));
      await Promise.all([s.read(times), s.read()]);`);
    expect(outcome).toEqual([0, 'reproducible']);
  });
});

describe('processes and threads', () => {
  /** Each of the seeds gets a device, in an order and with delays that differ from run to run. */
  const spread = (start, last) => ({
    'part.cjs': `const [name, seed] = require('worker_threads').workerData ?? process.argv.slice(2);
      setTimeout(() => require('./gpu.cjs').compute(name, +seed).then(() => process.exit()), Math.random() * 50);`,
    'app.mjs': `import { fork } from 'child_process'; import { Worker } from 'worker_threads';
      const parts = [['clean', 1], ['clean', 2], ['${last}', 3]];
      for (const part of process.pid % 2 ? parts : parts.reverse()) ${start};`,
  });

  test('child processes are matched by what they do, even with an environment of their own', async () => {
    const { outcome, scenario } = await exec(spread("fork('part.cjs', part, { env: {} })", 'tickets+overwrite'), {
      options: ['--repeat', '3'],
    });
    expect(outcome).toEqual([0, 'reproducible']);
    expect(scenario.coverage).toMatchObject({ dispatches: 4, checked: 4 });
    expect(scenario.findings).toMatchObject([{ kind: 'order-dependent', severity: 'warning' }]);
  });

  test.each([
    ["process.env.NODE_OPTIONS = '--no-warnings'; spawnSync(process.execPath, ['racy.mjs']);"],
    ["delete process.env.NODE_OPTIONS; new Worker('./racy.mjs');"],
    ["execSync('NODE_OPTIONS=--no-warnings node racy.mjs');"],
    ["spawn(process.execPath, ['racy.mjs'], { stdio: 'ignore' }).unref();"],
  ])('a child is checked after %s', async (start) => {
    const { outcome } = await exec({
      'racy.mjs': `${IMPORT}await compute('racy');`,
      'app.mjs': `${IMPORT}import { execSync, spawn, spawnSync } from 'child_process'; import { Worker } from 'worker_threads';
        await compute('clean'); ${start}`,
    });
    expect(outcome).toEqual([1, 'race']);
  });

  test('a version manager that searches the PATH works, and variables of any name arrive', async () => {
    const manager = scratch({ node: '#!/bin/bash\nexec "$(type -aP node | grep -vxF "$0" | head -1)" "$@"' });
    chmodSync(join(manager, 'node'), 0o755);
    const env = { PATH: `${manager}:${process.env.PATH}`, 'GRID-SIZE': '8' };
    const source = "if (process.env['GRID-SIZE']) await compute('clean');";
    expect((await exec(source, { env, options: ['--timeout', '30'] })).outcome).toEqual([0, 'reproducible']);
  });

  test('a fault is found in one worker thread of several', async () => {
    const { outcome, scenario } = await exec(
      spread("new Worker('./part.cjs', { workerData: part, env: {} })", 'tickets'),
    );
    expect(outcome).toEqual([1, 'order-dependent']);
    expect(scenario.variants[0].firstDivergence).toMatchObject({ buffer: 'data' });
  });

  test('npm test with vitest, down to the line of TypeScript', async () => {
    const files = {
      'package.json': JSON.stringify({ scripts: { test: 'vitest run --no-cache' } }),
      'node_modules/a-library/index.cjs': HELPER,
      'a.test.ts': `import { test } from 'vitest';
        import { open } from 'a-library/index.cjs';
        interface Dropped {
          line: number;
        }
        test('tickets', async () => {
          const session = await open();
          session.run('tickets');
          await session.read();
        });`,
    };
    const { outcome, scenario } = await exec(files, { command: ['npm', 'test'] });
    expect(outcome).toEqual([1, 'order-dependent']);
    expect(scenario.variants[0].firstDivergence.callSite).toMatchObject({
      file: expect.stringMatching(/a.test.ts$/),
      line: 8,
    });
  });
});

describeDawn('on Dawn', () => {
  test('a race is found in a CommonJS program that exits at once', async () => {
    const files = {
      'app.cjs': "require('./gpu.cjs').compute('racy', 0, require('webgpu').create([])).then(() => process.exit(0));",
    };
    const { outcome, scenario } = await exec(files, { command: ['node', 'app.cjs'], engine: 'gpu' });
    expect(outcome).toEqual([1, 'race']);
    expect(linesOf(scenario)).toContain(3);
  });

  test('a kernel that the exit keeps from being checked is not a pass', async () => {
    const source = "const s = await open(); s.run('clean'); await s.read(); s.run('racy'); process.exit();";
    const { code, scenario } = await exec(source, { engine: 'gpu' });
    expect([code, scenario.problems]).toEqual([2, [expect.stringContaining('could not be race-checked')]]);
  });

  test.each([
    [0, 'off', /zero workgroups/],
    [70000, 'off', /never ran/],
    [70000, 'auto', /never ran/],
  ])('an indirect dispatch of %i workgroups is not a pass, with --races %s', async (count, races, message) => {
    const source = `const s = await open();
      const sizes = s.device.createBuffer({ size: 12, usage: GPUBufferUsage.INDIRECT | GPUBufferUsage.COPY_DST });
      s.device.queue.writeBuffer(sizes, 0, Uint32Array.of(${count}, 1, 1));
      s.run('clean', { sizes }); await s.read(); s.device.destroy();`;
    const { code, scenario } = await exec(source, { engine: 'gpu', options: ['--races', races] });
    expect([code, scenario.problems]).toEqual([2, [expect.stringMatching(message)]]);
  });

  test('shared memory can be uploaded, and a terminated worker is still checked', async () => {
    const files = {
      'part.mjs': `${IMPORT}import { parentPort } from 'worker_threads';
        const s = await open();
        s.device.queue.writeBuffer(s.data, 0, new Uint32Array(new SharedArrayBuffer(8)));
        s.run('clean'); await s.read(); parentPort.postMessage(0); for (;;);`,
      'app.mjs':
        "import { Worker } from 'worker_threads'; const w = new Worker('./part.mjs'); w.on('message', () => w.terminate());",
    };
    const { outcome, scenario } = await exec(files, { engine: 'gpu' });
    expect([...outcome, scenario.coverage.checked]).toEqual([0, 'reproducible', 1]);
  });
});

test.each([
  [
    'fails',
    "await compute('clean'); console.log('the last words'); process.exit(3);",
    /exited with code 3[\s\S]*the last words/,
  ],
  ['uses no WebGPU', "console.log('hello');", /no WebGPU device.*--outputs[\s\S]*hello/],
  ['dispatches nothing', 'await (await open()).read();', /no dispatch/],
  ['reads nothing back', "(await open()).run('clean');", /read nothing back/],
  [
    'hides an error in a scope',
    "const s = await open(); s.device.pushErrorScope('validation'); s.run('clean'); s.write(...Array(99)); await s.read();",
    /WebGPU error.*gpu\.cjs/,
  ],
  [
    'catches a refusal',
    "const s = await open(); try { s.device.createRenderPipeline({}); } catch {} s.run('clean'); await s.read();",
    /render pipelines/,
  ],
])('a program that %s cannot be checked', async (_, source, message) => {
  const { code, stdout, stderr } = await exec(source);
  expect(stderr + stdout).toMatch(message);
  expect(code).toBe(2);
});
