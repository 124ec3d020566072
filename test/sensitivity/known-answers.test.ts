import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { mostEffective } from '../../src/sensitivity/bisect.js';
import { detcheck, scratch } from '../support/cli.js';
import { testDawn } from '../support/dawn.js';

/** Runs the entry points of k.wgsl in turn on 256 values in [0.1, 0.9), for `steps` steps. `extra` adds to the scenario. */
const project = (kernels, { steps = 1, type = 'f32', extra = '', outputs = '{ x }' } = {}) => ({
  'k.wgsl': [
    `struct Cell { value: f32, count: u32 } @group(0) @binding(0) var<storage, read_write> x: array<${type}>;`,
    ...Object.entries(kernels).map(
      ([name, lines]) =>
        `@compute @workgroup_size(64) fn ${name}(@builtin(global_invocation_id) g: vec3u) { let i = g.x;\n${lines.join('\n')} }`,
    ),
  ].join('\n'),
  's.mjs': `import { readFileSync } from 'node:fs';
    const start = (random) => Float32Array.from({ length: 256 }, () => 0.1 + 0.8 * random());
    export default {
      params: { form: 0 },
      async run({ device, random, checkpoint, params, reduce }) {
        const x = device.createBuffer({ size: 1024, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST });
        device.queue.writeBuffer(x, 0, start(random));
        const code = readFileSync(new URL('k.wgsl', import.meta.url), 'utf8') + '\\nconst FORM = ' + params.form + ';';
        const module = device.createShaderModule({ code });
        for (let step = 0; step < ${steps}; step++) {
          for (const entryPoint of ${JSON.stringify(Object.keys(kernels))}) {
            const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module, entryPoint } });
            const entries = [{ binding: 0, resource: { buffer: x } }];
            const encoder = device.createCommandEncoder();
            const pass = encoder.beginComputePass();
            pass.setPipeline(pipeline);
            pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
            pass.dispatchWorkgroups(${type === 'Cell' ? 2 : 4});
            pass.end();
            device.queue.submit([encoder.finish()]);
          }
          checkpoint({ x });
        }
        return ${outputs};
      },
      ${extra}
    };`,
});

async function command(name, files, args = [], cwd = scratch(files)) {
  const engine = args.includes('--engine') ? [] : ['--engine', 'cpu'];
  const result = await detcheck([name, 's.mjs', '-j', '1', '--json', '-', ...engine, ...args], { cwd });
  return { ...result, cwd, report: result.stdout ? JSON.parse(result.stdout) : undefined };
}
const measure = (...args) => command('sensitivity', ...args);

const GENTLE = ['x[i] = x[i] * 1.1 + 0.3;'];
const LOGISTIC = project({ map: ['x[i] = 4 * x[i] * (1 - x[i]);'] }, { steps: 30 });

describe('known answers', () => {
  test('a well-conditioned kernel keeps about seven digits', async () => {
    const { code, report, stderr } = await measure(project({ gentle: GENTLE }));
    expect(code).toBe(0);
    expect(report.outputs[0].digits).toBeGreaterThan(6.8);
    expect(report.outputs[0].relative.linf).toBeGreaterThan(0);
    expect(stderr).toMatch(/Round-off leaves x, the most sensitive output, [67]\.\d significant digits/);
  });

  test('a cancellation is blamed on its line, with the digits that it loses', async () => {
    const planted = ['var y = x[i] * 1.3;', 'y = (y + 1e4) - 1e4;', 'x[i] = y / 0.7;'];
    const { report, stderr } = await measure(project({ before: GENTLE, planted, after: GENTLE }));
    // y is about 1.1, so it is 10^3.95 times smaller than what it is added to.
    expect(report.outputs[0].digitsLost).toBeCloseTo(4, 0);
    expect(report.kernels.map(({ name }) => name)).toEqual(['planted']);
    expect(report.lines).toMatchObject([{ site: { file: 'k.wgsl', line: 6 } }]);
    expect(report.lines[0].share).toBeCloseTo(1, 0.5);
    expect(report.cancellations).toMatchObject([{ site: { line: 6 }, digits: expect.closeTo(3.95, 1) }]);
    expect(stderr).toMatch(/cancels (3\.9|4\.0) digits/);
  });

  test('a subtraction is named apart from the rounding that it magnifies, unless its operands are exact', async () => {
    const lines = ['let whole = f32(i + 5000) - 5000;', 'let big = x[i] + 300;', 'x[i] = big - 300 + 0 * whole;'];
    const { report } = await measure(project({ main: lines }));
    expect(report.lines.map(({ site }) => site.line)).toEqual([4]);
    expect(report.cancellations.map(({ site }) => site.line)).toEqual([5]);
  });

  test('the logistic map grows at its Lyapunov exponent', async () => {
    const { report } = await measure(LOGISTIC, ['--top', '0']);
    expect(report.growth[0].fit).toEqual({ law: 'exponential', rate: expect.closeTo(Math.LN2, 1) });
    expect(report.outputs[0].digits).toBeLessThan(0.5);
  });

  test('independent roundings grow as the root of the step', async () => {
    const { report } = await measure(project({ main: ['x[i] *= 1.001;'] }, { steps: 60 }), ['--top', '0']);
    expect(report.growth[0].fit).toEqual({ law: 'power', rate: expect.closeTo(0.5, 0.7) });
  });

  test('a comparison on a knife edge flips, and a safe one does not', async () => {
    const lines = ['if (x[i] > 2) { return; }', 'if (x[i] * 0.1 * 10 >= x[i]) { x[i] += 1; }'];
    const { report } = await measure(project({ main: lines }), ['--top', '0']);
    expect(report.flips).toMatchObject([{ site: { line: 4 }, evaluations: 256 }]);
  });
});

describe('nudges', () => {
  const cells = project(
    { half: ['if (i < 64) { x[i].value *= 1.1; x[i].count += 1; }'], other: ['_ = &x;'] },
    { type: 'Cell', extra: "outputs: { x: { type: 'f32', components: ['value', 'count'] } }," },
  );
  const movesOnlyWrittenFloats = (engine) => async () => {
    const { report } = await measure(cells, ['--engine', engine, '--nudge', 'half']);
    const [value, count] = report.outputs;
    expect([report.varied, report.nudged]).toEqual([[], ['half']]);
    expect(value.envelope).toBeLessThanOrEqual(4 * 2 ** -23);
    expect(Number(/\[(\d+)\]/.exec(value.worst)[1])).toBeLessThan(64);
    expect(count.worst).toBeNull();
  };
  test('move only the floats that a kernel wrote, by one ULP', movesOnlyWrittenFloats('cpu'));
  testDawn('do the same on Dawn', movesOnlyWrittenFloats('gpu'));

  testDawn('show the logistic map on Dawn, which cannot vary arithmetic', async () => {
    const { report } = await measure(LOGISTIC, ['--engine', 'gpu', '--top', '0']);
    expect(report.growth[0].fit.rate).toBeCloseTo(Math.LN2, 1);
    const refused = await measure(LOGISTIC, ['--engine', 'gpu', '--vary', 'rounding']);
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('--engine cpu')]);
  });

  test('reach the results of reductions', async () => {
    const files = project({ main: GENTLE }, { outputs: '{ x, total: await reduce.sum(x) }' });
    const { report } = await measure(files, ['--nudge', 'reductions']);
    expect(report.outputs.map(({ name, worst }) => [name, worst])).toEqual([
      ['x', null],
      ['total', 'total'],
    ]);
  });
});

describe('the envelope', () => {
  const forms = project({
    main: ['let r = x[i];', 'x[i] = array(pow(r, -3), 1 / (r * r * r), 1.001 / (r * r * r))[FORM];'],
  });

  test.each([
    [1, 0, /inside the round-off envelope/],
    [2, 1, /\d+ times beyond the round-off envelope, in x/],
  ])('tells an equal formula from a wrong one: form %i', async (form, code, sentence) => {
    const result = await measure(forms, ['--top', '0', '--versus', `form=${form}`]);
    expect([result.code, result.stderr]).toEqual([code, expect.stringMatching(sentence)]);
  });

  test('gives tolerances that `run` reads', async () => {
    const { cwd } = await measure(forms, ['--top', '0', '--tolerances', 'out/t.json']);
    expect(JSON.parse(readFileSync(join(cwd, 'out/t.json'), 'utf8')).fields.x.relative).toBeLessThan(1e-5);
    await command('run', {}, ['-n', '2', '--save', 'saved'], cwd);
    const against = (form) =>
      command('run', {}, ['-n', '2', '--set', `form=${form}`, '--against', 'saved', '--tolerances', 'out/t.json'], cwd);
    expect((await against(1)).code).toBe(0);
    const { report, stderr } = await against(2);
    expect(report.scenarios[0].findings).toMatchObject([{ kind: 'wrong', envelope: { method: 'arithmetic' } }]);
    expect(stderr).toContain('times beyond the round-off envelope');
  });

  test('holds a mismatch that comes from round-off within a kernel', async () => {
    const extra = 'reference: ({ random }) => ({ x: start(random) }), tolerances: { default: { relative: 1e-6 } },';
    const { report } = await command('run', project({ main: ['x[i] = (x[i] + 1e4) - 1e4;'] }, { extra }), ['-n', '2']);
    const [{ envelope }] = report.scenarios[0].findings;
    expect(envelope).toEqual({ field: 'x', method: 'arithmetic', factor: expect.closeTo(0.125, 1) });
  });

  test('is far too narrow for the lost updates of a race', async () => {
    const { report } = await command('run', project({ main: ['x[i % 4] += x[4 + i % 200];'] }), ['-n', '2']);
    expect(report.scenarios[0].findings[0].reach.envelope.factor).toBeGreaterThan(1000);
  });

  test('holds the spread of a naive sum', async () => {
    const input =
      "{ wgsl: 'fn term(i: u32) -> f32 { return 1 + 1 / f32(i % 1013 + 3); }', count: 1000003, bindings: [] }";
    const files = project({ main: GENTLE }, { outputs: `{ total: await reduce.sum(${input}) }` });
    const { report } = await command('run', files, ['-n', '20', '--races', 'off', '--reduction', 'naive']);
    expect(report.scenarios[0].variants[0].envelope.factor).toBeLessThanOrEqual(1);
  });
});

test.each([
  [['--nudge', 'gentel'], {}, 'Did you mean "gentle"?'],
  [['--output', 'y'], {}, 'Did you mean "x"?'],
  [['--nudge', 'reductions'], {}, 'nothing to change'],
  [[], { outputs: '{ count: Uint32Array.of(1) }' }, 'No output holds floats'],
  [[], { outputs: '{ x, noise: Math.random() }' }, 'Two plain runs differ'],
])('what cannot be measured is refused: %j %j', async (args, options, message) => {
  const { code, stderr } = await measure(project({ gentle: GENTLE }, options), args);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('bisection finds the largest items in few measurements', async () => {
  const effects = Array.from({ length: 1000 }, (_, item) => ({ 17: 5, 400: 9, 401: 2, 900: 0.01 })[item] ?? 0);
  let trials = 0;
  const found = await mostEffective([...effects.keys()], 5, async (items) => {
    trials++;
    return Math.hypot(...items.map((item) => effects[item]));
  });
  expect(found.map(({ item }) => item)).toEqual([400, 17, 401]);
  expect(trials).toBeLessThan(45);
});
