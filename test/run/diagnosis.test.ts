import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { detcheck } from '../support/cli.js';
import { testDawn } from '../support/dawn.js';
import { kernel, runScenario } from '../support/scenario.js';

const code = (...args) => JSON.stringify(kernel(...args));
const kinds = ({ findings }) => findings.map(({ severity, kind }) => `${severity} ${kind}`);

const IN_PLACE = 'y[i] = x[i] + y[(i + 1u) % 64u];';
const COUNTER = { declarations: 'var<workgroup> next: atomic<u32>;' };
const APPEND = code('y[atomicAdd(&next, 1u)] = x[i];', COUNTER);
const COUNT = code('var sum = 0.0; for (var j = 0u; j < 64u; j++) { sum += x[j]; } y[i] = sum;');

describe('the host', () => {
  const upload = (value) => `device.queue.writeBuffer(x, 0, Float32Array.of(${value})); apply(DOUBLE); return { y };`;

  test('is blamed for an upload that varies, with its line', async () => {
    const { scenario } = await runScenario(upload('Math.random()'));
    expect(kinds(scenario)).toEqual(['error host']);
    expect(scenario.findings[0].call).toMatchObject({
      what: 'data',
      name: 'writeBuffer',
      target: 'x',
      callSite: { line: 10 },
    });
    expect((await runScenario(upload('random()'))).code).toBe(0);
  });

  test('is blamed for commands that vary, even if the outputs agree', async () => {
    const body =
      'globalThis.runs = (globalThis.runs ?? 0) + 1; for (let k = 0; k < runs; k++) apply(DOUBLE); return { y };';
    const { scenario, variant } = await runScenario(body);
    expect(variant.distinct).toBe(1);
    expect(scenario.findings).toMatchObject([{ kind: 'host', call: { what: 'command' } }]);
  });

  test('is not blamed for passing on a difference that it read back', async () => {
    const body = `apply(${APPEND}); device.queue.writeBuffer(x, 0, await kit.read(y));
      const z = kit.buffer('z', 64); apply(DOUBLE, 1, { x, y: z }); return { z };`;
    const { scenario, variant } = await runScenario(body);
    expect(kinds(scenario)).toEqual(['error order-dependent']);
    expect(variant.firstDivergence).toMatchObject({ dispatch: 1, buffer: 'y' });
    expect(variant.hostShare).toBeUndefined();
  });

  describe('that varies beside atomics', () => {
    const relay = (values) => `apply(${APPEND}); const read = new Float32Array(await kit.read(y));
      device.queue.writeBuffer(x, 0, ${values});
      const z = kit.buffer('z', 64); apply(DOUBLE, 1, { x, y: z });`;
    const NOISY = relay('read.sort().map((value) => value + Math.random())');

    test('shares the blame with those that change an output by themselves', async () => {
      const { scenario, variant, text } = await runScenario(`${NOISY} return { y, z };`);
      expect(scenario.findings).toMatchObject([
        { kind: 'host', explains: [null], call: { name: 'writeBuffer', target: 'x' } },
        { kind: 'order-dependent', severity: 'error', explains: [null], reach: { field: { name: 'y' } } },
      ]);
      expect(variant.hostShare).toEqual({ outcome: 'some', names: ['z'] });
      expect(text).toMatch(/Under\sone\sschedule,\sz\sstill\sdiffers/);
    });

    test('takes it from those whose effect it hides', async () => {
      const { code: exitCode, scenario } = await runScenario(`${NOISY} return { z };`);
      expect([exitCode, ...kinds(scenario)]).toEqual([1, 'error host', 'warning order-dependent']);
      expect(scenario.findings[1]).toMatchObject({ explains: [], reach: { outcome: 'undecided' } });
      expect(scenario.problems).toEqual([expect.stringContaining('Make the host repeat itself')]);
    });

    test('is found in a value that it only returns', async () => {
      const { scenario } = await runScenario(`apply(${APPEND}); return { y, noise: Math.random() };`);
      expect(scenario.findings).toMatchObject([
        { kind: 'order-dependent', severity: 'error' },
        { kind: 'unexplained', origin: 'host', divergence: { buffer: 'noise' } },
      ]);
    });

    test('makes no error of an order that stays in an intermediate', async () => {
      const body = `const list = kit.buffer('list', 64); apply(${APPEND}, 1, { x, y: list });
        apply(${COUNT}, 1, { x: list, y }); return { y, noise: Math.random() };`;
      expect(kinds((await runScenario(body)).scenario)).toEqual(['error unexplained', 'warning order-dependent']);
    });
  });

  test('is not blamed for an earlier difference that the traced runs did not have', async () => {
    const body = `globalThis.runs = (globalThis.runs ?? 0) + 1; apply(DOUBLE);
      checkpoint({ rare: runs === 2 ? 1 : 0 }); apply(DOUBLE); return { y, noise: Math.random() };`;
    const { scenario } = await runScenario(body);
    expect(scenario.findings).toMatchObject([{ origin: 'host', divergence: { step: 2, buffer: 'noise' } }]);
  });

  test('value that varies with no help from the device is unexplained', async () => {
    const { scenario } = await runScenario('apply(DOUBLE); return { y, noise: Math.random() };');
    expect(scenario.findings).toMatchObject([{ kind: 'unexplained', origin: 'host', divergence: { buffer: 'noise' } }]);
  });
});

describe('the first divergence', () => {
  test('is placed at its step, dispatch, call site and element', async () => {
    const body = `apply(DOUBLE); checkpoint({ y }); apply(DOUBLE); checkpoint({ y });
      apply(DOUBLE); apply(${code(IN_PLACE)}, 1, { x, y }, 'smooth'); checkpoint({ y }); return { y };`;
    const { variant, scenario } = await runScenario(body, { members: 'outputs: { y: { shape: [8, 8] } },' });
    expect(variant.firstDivergence).toMatchObject({
      step: 3,
      dispatch: 4,
      kernel: 'smooth.main',
      buffer: 'y',
      index: 0,
      element: 'y[0, 0]',
    });
    expect(variant.firstDivergence.callSite.file).toMatch(/case\.mjs$/);
    expect(variant.firstDivergence.values[0]).toBe('2');
    expect(variant.growth.map(({ relative }) => relative.linf > 0)).toEqual([false, false, true]);
    expect(scenario.findings).toMatchObject([{ kind: 'race', explains: [null], reach: { outcome: 'output' } }]);
  });

  test('is not one that never reaches an output', async () => {
    const body = `const list = kit.buffer('list', 64), sums = kit.buffer('sums', 64);
      apply(${APPEND}, 1, { x, y: list }); apply(${COUNT}, 1, { x: list, y: sums }); apply(${code(IN_PLACE)}, 1, { x: sums, y }); return { y };`;
    const { variant, scenario } = await runScenario(body);
    expect(variant.firstDivergence).toMatchObject({ dispatch: 3, buffer: 'y' });
    expect(kinds(scenario)).toEqual(['error race', 'warning order-dependent']);
    expect(scenario.findings.map(({ explains }) => explains)).toEqual([[null], []]);
  });

  test('is not in a harmless append that the faulty kernel reads, though both have one name', async () => {
    const body = `const list = kit.buffer('list', 64);
      apply(${APPEND}, 1, { x, y: list }); apply(${code('var sum = 0.0; for (var j = 0u; j < 64u; j++) { sum += x[j]; } y[i] = sum + y[(i + 1u) % 64u];')}, 1, { x: list, y }); return { y };`;
    const { variant, scenario } = await runScenario(body);
    expect(variant.firstDivergence).toMatchObject({ dispatch: 2, buffer: 'y' });
    expect(kinds(scenario)).toEqual(['error race', 'warning order-dependent']);
  });

  test.each(['auto', 'off'])('beside the naive control is not in a harmless append (--races %s)', async (races) => {
    const body = `const list = kit.buffer('list', 64);
      apply(${APPEND}, 1, { x, y: list });
      const terms = kit.buffer('terms', Float32Array.from({ length: 2 ** 16 }, () => random() - 0.5));
      device.queue.writeBuffer(y, 0, Float32Array.of(await reduce.sum(terms)));
      apply(${code('var sum = 0.0; for (var j = 0u; j < 64u; j++) { sum += x[j]; } y[i] *= sum;')}, 1, { x: list, y }); return { y };`;
    const { code: exitCode, variant } = await runScenario(body, { args: [`--races=${races}`] });
    expect([exitCode, variant.firstDivergence.kernel]).toEqual([0, 'detcheck.reduce.naive.sum']);
  });

  test('that shows in one run of 50 is placed to its step and buffer', async () => {
    const body = `globalThis.runs = (globalThis.runs ?? 0) + 1;
      for (let step = 1; step <= 4; step++) { apply(DOUBLE); checkpoint({ y, rare: runs === 30 && step === 3 ? 1 : 0 }); } return { y };`;
    const { code: exitCode, variant } = await runScenario(body, { args: ['-n50'] });
    expect(exitCode).toBe(1);
    expect(variant).toMatchObject({
      distinct: 2,
      verdict: 'unexplained',
      firstDivergence: { step: 3, buffer: 'rare', dispatch: null },
    });
  });

  test('comes with a spread even if the outputs are too large to read back from every run', async () => {
    const body = `const big = kit.buffer('big', 2 ** 21); apply(${code(IN_PLACE)}, 1, { x, y: big }); return { big };`;
    const { variant } = await runScenario(body, { args: ['-n2', '-j2'] });
    expect(variant.spread.fields).toMatchObject([{ name: 'big', count: 2 ** 21, passed: false }]);
  });

  test('is unexplained when races are not checked', async () => {
    const { scenario } = await runScenario(`apply(${code(IN_PLACE)}); return { y };`, { args: ['--races=off'] });
    expect(scenario.findings).toMatchObject([{ kind: 'unexplained', origin: 'dispatch', checked: false }]);
  });
});

describe('on an adapter whose runs may all agree', () => {
  testDawn('substitution tells an order that reaches the outputs from one that does not', async () => {
    const args = ['--engine=gpu'];
    const [reaching, contained] = await Promise.all([
      runScenario(`apply(${APPEND}); return { y };`, { args }),
      runScenario(
        `const list = kit.buffer('list', 64); apply(${APPEND}, 1, { x, y: list }); apply(${COUNT}, 1, { x: list, y }); return { y };`,
        { args },
      ),
    ]);
    expect(kinds(reaching.scenario)).toEqual(['error order-dependent']);
    expect(kinds(contained.scenario)).toEqual(['warning order-dependent']);
  });

  testDawn('an order is followed from each use of a kernel, and not only forwards and backwards', async () => {
    const body = `const outputs = {};
      for (let use = 0; use < 8; use++) {
        const list = kit.buffer('list', 64), sums = kit.buffer('sums', 64);
        apply(${APPEND}, 1, { x, y: list });
        apply(use === 5 ? ${code('y[i] = x[i] + x[63u - i];')} : ${COUNT}, 1, { x: list, y: sums });
        outputs['sums' + use] = sums;
      }
      return outputs;`;
    const { scenario } = await runScenario(body, { args: ['--engine=gpu'] });
    expect(kinds(scenario)).toEqual(['error order-dependent']);
  });
});

test('NaN is found in a value that only checkpoints hold, and one that was overwritten is named', async () => {
  const body = `const z = kit.buffer('z', 64); apply(DOUBLE, 1, { x, y: z });
    apply(${code('y[i] = sqrt(x[i] - 1.0);')}); checkpoint({ y, z }); apply(DOUBLE, 1, { x: y, y: z });`;
  const { scenario } = await runScenario(body);
  expect(scenario).toMatchObject({
    findings: [{ cause: 'nan', output: 'y' }],
    coverage: { overwrittenCheckpoints: ['z'] },
  });
});

test('a run whose dispatches have no workgroups is no pass', async () => {
  const { code: exitCode, scenario } = await runScenario('apply(DOUBLE, 0); return { y };');
  expect([exitCode, scenario.problems]).toEqual([2, [expect.stringContaining('zero workgroups')]]);
});

describe('a finding', () => {
  test('names the file that the shader was read from, even within a longer shader', async () => {
    const body = `apply('// prelude\\n\\n' + fs.readFileSync('smooth.wgsl', 'utf8')); return { y };`;
    const { scenario } = await runScenario(body, {
      files: { 'smooth.wgsl': `\n${kernel(IN_PLACE)}`.replaceAll('\n', '\r\n') },
    });
    expect(scenario.findings[0].sites[0]).toMatchObject({ file: 'smooth.wgsl', line: 5 });
  });

  test('in a shader that was built as a string points into a saved copy, and can be replayed', async () => {
    const { scenario, cwd } = await runScenario(`apply(${code(IN_PLACE)}); return { y };`, {
      args: ['--reproducers=bugs'],
    });
    const [{ sites, reproducer }] = scenario.findings;
    expect(readFileSync(join(cwd, sites[0].file), 'utf8').split('\n')[sites[0].line - 1]).toBe(IN_PLACE);
    const replay = await detcheck(['check', reproducer, '--engine=cpu', '-n2', '--json=-'], { cwd });
    expect(JSON.parse(replay.stdout).verdict).toBe('race');
  });

  test.each([
    ['race', code('y[0] += x[i];')],
    ['order-dependent', APPEND],
  ])('of kind %s names a command that shows its witness again', async (kind, shader) => {
    const { scenario, cwd, text } = await runScenario(`apply(DOUBLE); apply(${shader}); return { y };`, {
      args: ['--reproducers=bugs', '--seed=41'],
    });
    const command = /Reproducer: detcheck (.*)/.exec(text)[1].split(' ');
    const replay = await detcheck([...command, '--engine=cpu', '-n2', '--json=-'], { cwd });
    const [{ witness }] = scenario.findings;
    expect(witness.seed).toBe(41);
    expect(JSON.parse(replay.stdout).scenarios[0].findings).toMatchObject([{ kind, witness }]);
  });

  test('is made of a wait that never ends', async () => {
    const { code: exitCode, scenario } = await runScenario(
      `apply(DOUBLE); apply(${code('while (atomicLoad(&next) == 0u) {}', COUNTER)}); return { y };`,
    );
    expect(exitCode).toBe(1);
    expect(scenario).toMatchObject({ verdict: 'hang', findings: [{ sites: [{ line: 4 }], at: { dispatch: 2 } }] });
  });
});

describe('uploads', () => {
  test('an input that nothing filled is a warning, an error with --strict, and fine once cleared', async () => {
    const body = (fill) =>
      `const input = kit.buffer('input', 64); ${fill} apply(DOUBLE, 1, { x: input, y }); return { y };`;
    const clear =
      'const encoder = device.createCommandEncoder(); encoder.clearBuffer(input); device.queue.submit([encoder.finish()]);';
    const [lax, strict, cleared] = await Promise.all([
      runScenario(body('')),
      runScenario(body(''), { args: ['--strict'] }),
      runScenario(body(clear)),
    ]);
    expect(lax.scenario.findings).toMatchObject([
      { kind: 'never-written', severity: 'warning', buffer: 'input', callSite: { line: 10 } },
    ]);
    expect([lax.code, strict.code, strict.report.verdict]).toEqual([0, 1, 'never-written']);
    expect(cleared.scenario.findings).toEqual([]);
  });

  test('one that replaces what a recorded dispatch has yet to read is a warning, unless a submit comes between', async () => {
    const body = (between) => `const work = kit.shader('test', DOUBLE)('main', 1, { x, y });
      let encoder = device.createCommandEncoder();
      for (const value of [1, 2]) {
        device.queue.writeBuffer(x, 0, Float32Array.of(value));
        const pass = encoder.beginComputePass(); work.record(pass); pass.end(); ${between}
      }
      device.queue.submit([encoder.finish()]); return { y };`;
    const submit = 'device.queue.submit([encoder.finish()]); encoder = device.createCommandEncoder();';
    const [faulty, repaired] = await Promise.all([runScenario(body('')), runScenario(body(submit))]);
    expect(faulty.scenario.findings).toMatchObject([
      { kind: 'overwritten-upload', buffer: 'x', at: { dispatch: 1 }, callSite: { line: 13 } },
    ]);
    expect(repaired.scenario.findings).toEqual([]);
  });
});

describe('sampling', () => {
  const passes = (racy) => `const pass = kit.buffer('pass', 1);
    const work = kit.shader('sort', ${code(racy, { declarations: '@group(0) @binding(2) var<uniform> phase: u32;' })})('main', 1, { x, y, phase: pass });
    for (let round = 0; round < 60; round++) { device.queue.writeBuffer(pass, 0, Uint32Array.of(round % 6)); kit.submit(work); }
    return { x };`;

  test('takes the first and last launch for each integer uniform, and says what it left out', async () => {
    const { scenario, text } = await runScenario(passes('y[select(i, i / 2u, phase == 4u)] = x[i];'), {
      args: ['--races=sample'],
    });
    expect(scenario.coverage).toMatchObject({
      dispatches: 60,
      checked: 12,
      races: 'sample',
      classes: { checked: 6, total: 6 },
    });
    expect(scenario.findings).toMatchObject([{ kind: 'race', at: { dispatch: 5 }, launches: 2 }]);
    expect(text).toContain('12 of 60 dispatches');
  });

  test('reports lines that never ran', async () => {
    const { scenario } = await runScenario(passes('if (phase == 9u) {\ny[0] = 1.0;\n}'));
    expect(scenario.coverage).toMatchObject({ checked: 60, unexecutedLines: [{ lines: [5] }] });
  });
});
