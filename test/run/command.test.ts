import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { detcheck, scratch } from '../support/cli.js';
import { testDawn } from '../support/dawn.js';
import { kernel, runScenario, scenarioText } from '../support/scenario.js';

const CLEAN = 'apply(DOUBLE); return { y };';

describe('a passing run', () => {
  test('states its strength and coverage, and keeps standard output for the JSON', async () => {
    const { code, report, variant, scenario, text } = await runScenario(`console.log('hello'); ${CLEAN}`, {
      args: ['-n50', '-j2'],
    });
    expect(code).toBe(0);
    expect(report).toMatchObject({ schema: 1, verdict: 'reproducible' });
    expect(scenario).toMatchObject({
      name: 'case',
      findings: [],
      coverage: { dispatches: 1, checked: 1, races: 'all' },
    });
    expect(scenario.variants).toHaveLength(1);
    expect(variant).toMatchObject({ reduction: null, runs: 50, distinct: 1, firstDivergence: null });
    expect(variant.digest).toMatch(/^[0-9a-f]{32}$/);
    expect(text).toContain('excludes a failure rate above 5.9%');
    expect(text.match(/hello/g)).toHaveLength(1);
  });

  test('says so when races were not checked', async () => {
    const { code, text } = await runScenario(CLEAN, { args: ['--races=off'] });
    expect(code).toBe(0);
    expect(text).toContain('Races were not checked');
  });

  testDawn('has the same digest on Dawn as on the CPU engine when the bits are the same', async () => {
    const body = 'apply(DOUBLE); checkpoint({ y }); return { y, count: 3, bytes: Uint8Array.of(1, 2, 3) };';
    const [cpu, gpu] = await Promise.all([runScenario(body), runScenario(body, { args: ['--engine=gpu', '-j2'] })]);
    expect(gpu.scenario.adapter.engine).toBe('gpu');
    expect(gpu.variant.digests).toEqual(cpu.variant.digests);
    expect(gpu.variant.digest).toBe(cpu.variant.digest);
  });

  test('inherits no memory from the run before, and draws the same random numbers', async () => {
    const { code } = await runScenario(
      `apply(${JSON.stringify(kernel('y[i] += x[i];'))}); return { y, drawn: random() };`,
    );
    expect(code).toBe(0);
  });
});

describe('scenario files', () => {
  test('load as TypeScript with a byte-order mark and CRLF, from a folder of scenarios with an awkward name', async () => {
    const typed = `\uFEFF${scenarioText(`const n: number = 1; apply(DOUBLE, n); return { y };`)}`.replaceAll(
      '\n',
      '\r\n',
    );
    const cwd = scratch({ 'mes scénarios/a/scenario.ts': typed, 'mes scénarios/b.mjs': scenarioText(CLEAN) });
    const { code, stdout } = await detcheck(['run', 'mes scénarios', '--engine=cpu', '-n2', '--json=-'], { cwd });
    expect(code).toBe(0);
    expect(JSON.parse(stdout).scenarios.map(({ name }) => name)).toEqual(['a', 'b']);
  });

  test('import as modules do: a CommonJS default from two places, and a live binding', async () => {
    const cwd = scratch({
      'node_modules/old/index.js': 'module.exports = () => 20;',
      'counter.ts': "import old from 'old'; export let count = 0; export const raise = () => { count += old(); };",
      'case.ts': `import old from 'old'; import { count, raise } from './counter.ts';
        ${scenarioText(`const before = count; raise(); note('sum', count - before + old()); ${CLEAN}`)}`,
    });
    const { stdout } = await detcheck(['run', 'case.ts', '--engine=cpu', '-n2', '--json=-'], { cwd });
    expect(JSON.parse(stdout).scenarios[0].variants[0].notes).toEqual({ sum: 40 });
  });

  test('get typed parameters', async () => {
    const members =
      'params: { size: { default: 4, integer: true }, fast: false, form: { default: "a", choices: ["a", "b"] } },';
    const { scenario } = await runScenario(CLEAN, { members, args: ['--set', 'size=1e3', '--set', 'fast=true'] });
    expect(scenario.params).toEqual({ size: 1000, fast: true, form: 'a' });
  });

  test('that declare no parameters get those that they read', async () => {
    const { variant } = await runScenario(`note('twice', 2 * params.n); ${CLEAN}`, { args: ['--set', 'n=21'] });
    expect(variant.notes).toEqual({ twice: 42 });
  });
});

describe('references', () => {
  const reference = (factor) => `reference: () => ({ y: Array.from({ length: 64 }, (_, i) => ${factor} * i) }),`;

  test('pass within tolerance and fail beyond it, naming the worst zone', async () => {
    const members = (factor) =>
      `${reference(factor)} outputs: { y: { shape: [8, 8] } }, tolerances: { default: { relative: 1e-3 } },`;
    const [near, far] = await Promise.all(
      [2.001, 2.01].map((factor) => runScenario(CLEAN, { members: members(factor) })),
    );
    expect(near.code).toBe(0);
    expect(far.code).toBe(1);
    expect(far.scenario.findings).toMatchObject([
      { kind: 'wrong', fields: [{ mismatches: 63, worst: { label: 'y[7, 7]' } }] },
    ]);
  });

  test('can be outputs that an earlier run saved', async () => {
    const { cwd } = await runScenario(CLEAN, { args: ['--save=kept'] });
    expect(existsSync(join(cwd, 'kept/y.npy'))).toBe(true);
    const args = [`--against=${join(cwd, 'kept')}`];
    expect((await runScenario(CLEAN, { args })).code).toBe(0);
    expect((await runScenario(`apply(DOUBLE.replace('2.0', '3.0')); return { y };`, { args })).report.verdict).toBe(
      'wrong',
    );
  });

  testDawn('can be the CPU engine', async () => {
    const body = (cpuFactor) =>
      `apply(DOUBLE.replace('2.0', device.adapterInfo.vendor === 'detcheck' ? '${cpuFactor}' : '2.0')); return { y };`;
    const args = ['--engine=gpu', '--against=cpu'];
    const [same, other] = await Promise.all(['2.0', '2.5'].map((factor) => runScenario(body(factor), { args })));
    expect(same.variant.references).toMatchObject([{ source: 'the CPU engine', passed: true }]);
    expect(other.report.verdict).toBe('wrong');
  });

  test('NaN is wrong unless the output allows it', async () => {
    const body = `apply(${JSON.stringify(kernel('y[i] = select(x[i], bitcast<f32>(0x7fc00000u + i), i == 5u);'))}); return { y };`;
    const [plain, allowed] = await Promise.all(
      ['', 'outputs: { y: { allowNaN: true } },'].map((members) => runScenario(body, { members })),
    );
    expect(plain.scenario.findings).toMatchObject([{ kind: 'wrong', cause: 'nan', element: 'y[5]', count: 1 }]);
    expect(allowed.code).toBe(0);
  });

  test('an invariant names the first step and element that break it', async () => {
    const body = `for (let step = 0; step < 5; step++) { apply(${JSON.stringify(kernel('y[i] += x[i];'))}); checkpoint({ y }); } return { y };`;
    const { scenario } = await runScenario(body, { members: 'invariants: [{ kind: "range", field: "y", max: 150 }],' });
    expect(scenario.findings).toMatchObject([{ kind: 'wrong', violation: { step: 3, element: 'y[51]' } }]);
  });
});

describe('the collapse', () => {
  const collapse = async (...args) => {
    const cwd = scratch();
    const result = await detcheck(
      ['run', 'scenarios/collapse', '--engine=cpu', '-n3', '--set=steps=2', '--json=r.json', ...args],
      { cwd },
    );
    return { ...result, ...JSON.parse(readFileSync(join(cwd, 'r.json'), 'utf8')).scenarios[0] };
  };

  test('diverges in the moment sums with the naive control alone, and passes', async () => {
    const { code, variants, findings, coverage } = await collapse();
    expect(code).toBe(0);
    expect(variants).toMatchObject([
      { reduction: 'naive', verdict: 'order-dependent', digest: null, firstDivergence: { step: 1, buffer: 'moments' } },
      { reduction: 'tree', verdict: 'reproducible', distinct: 1 },
      { reduction: 'exact', verdict: 'reproducible', distinct: 1 },
    ]);
    expect(findings).toMatchObject([{ kind: 'order-dependent', severity: 'warning', control: true }]);
    expect(coverage.checked).toBe(coverage.dispatches);
  });

  test('fails when naive is named, and with the planted race says which of the two makes the runs differ', async () => {
    const { code, findings, stdout } = await collapse('--reduction=naive', '--set=race=true');
    expect(code).toBe(1);
    expect(findings.map(({ kind, severity }) => `${severity} ${kind}`)).toEqual([
      'error race',
      'error order-dependent',
    ]);
    expect(stdout).toContain('The cause is the order of the atomic additions in the naive reduction');
  });
});
