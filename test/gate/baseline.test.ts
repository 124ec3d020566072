import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { settleOptions } from '../../src/api/options.js';
import { reportOf } from '../../src/diagnose/assemble.js';
import { Baseline } from '../../src/gate/baseline.js';
import { formatBaseline, readBaseline } from '../../src/gate/baseline-file.js';
import { formatReport } from '../../src/report/text.js';
import { detcheck, root, scratch } from '../support/cli.js';
import { ADAPTER, digestOf, kernel, QUICK, readJson, scenario, variant } from './support.js';

const PINNED = join(root, 'test/fixtures/baseline/pinned.json');

const record = (file, report) => new Baseline(file, { updateBaseline: true }).apply(report);
const compare = (file, report) => new Baseline(file, {}).apply(report);
const textOf = (report) => formatReport(reportOf([report]));
const onDriver = (driver, rest = {}) => scenario({ adapter: { ...ADAPTER, driver }, ...rest });

async function recorded(...reports) {
  const file = join(scratch(), 'deep/baseline.json');
  for (const report of reports) await record(file, report);
  return file;
}

describe('the promises', () => {
  test('a run records the pinned file byte for byte, with no entry for the control', async () => {
    const cwd = scratch();
    const flags = [...QUICK, '-n', '2', '--races', 'off', '--baseline', 'b.json', '--update-baseline'];
    expect((await detcheck(['run', PINNED.replace('.json', '.mjs'), ...flags], { cwd })).code).toBe(0);
    expect(readFileSync(join(cwd, 'b.json'), 'utf8')).toBe(readFileSync(PINNED, 'utf8'));
    expect(readBaseline(PINNED).map(({ reduction }) => reduction)).toEqual(['exact', 'tree']);
  });

  test('the file is the same whatever the order of entries and keys', () => {
    const reversed = (object) => Object.fromEntries(Object.entries(object).reverse());
    const entries = readBaseline(PINNED).map((entry) =>
      reversed({ ...entry, params: reversed(entry.params), outputs: reversed(entry.outputs) }),
    );
    expect(formatBaseline(entries.reverse())).toBe(readFileSync(PINNED, 'utf8'));
  });

  test('CRLF and a byte-order mark change nothing', () => {
    const folder = scratch({ 'b.json': `\uFEFF${readFileSync(PINNED, 'utf8').replaceAll('\n', '\r\n')}` });
    expect(readBaseline(join(folder, 'b.json'))).toEqual(readBaseline(PINNED));
  });
});

describe('comparing', () => {
  test.each([
    ['an early step', { steps: ['a', 'other'] }, { step: 2, name: 'x' }, []],
    ['a final output', { y: 'other' }, { step: 2, name: 'y' }, ['y']],
    ['the number of steps', { steps: ['a', 'b', 'c'] }, { step: 3, name: 'x' }, []],
  ])('names the first change, in %s', async (_, change, first, outputs) => {
    const report = await compare(await recorded(scenario()), scenario({ variants: [variant(change)] }));
    expect(report).toMatchObject({
      verdict: 'changed',
      variants: [{ verdict: 'changed' }],
      findings: [{ first, outputs }],
    });
  });

  test.each([
    ['scenario', { name: 'other' }],
    ['parameter', { params: { size: 5 } }],
    ['seed', { seed: 1 }],
    ['reduction', { variants: [variant({ reduction: 'tree' })] }],
    ['adapter', { adapter: { ...ADAPTER, name: 'acme-2' } }],
  ])('another %s has no entry, which is no pass', async (_, change) => {
    const report = await compare(await recorded(scenario()), scenario(change));
    expect(report).toMatchObject({ verdict: 'unchecked', problems: [expect.stringContaining('has no entry')] });
  });

  test.each([
    ['driver', 'Acme 0.9', 'The driver was "Acme 0.9"'],
    ['dawn', '0.5.0', 'Dawn (the webgpu package) was "0.5.0"'],
    ['numerics', 0, 'numerics version was "0"'],
  ])('an upgrade of the %s is reported as one, whether or not the bits changed', async (key, value, words) => {
    const file = await recorded(scenario());
    writeFileSync(file, formatBaseline([{ ...readBaseline(file)[0], [key]: value }]));
    const same = await compare(file, scenario());
    const changed = await compare(file, scenario({ variants: [variant({ y: 'other' })] }));
    expect([same.verdict, changed.verdict]).toEqual(['reproducible', 'changed']);
    expect(textOf(same)).toContain(words);
    expect(textOf(changed)).toContain(words);
    expect(textOf(changed)).toContain('after an upgrade');
  });

  test('drivers that disagree each answer for themselves, and not for a third', async () => {
    const other = { variants: [variant({ y: 'other' })] };
    const file = await recorded(onDriver('1'), onDriver('2', other));
    const verdicts = [];
    for (const report of [onDriver('1'), onDriver('2', other), onDriver('2'), onDriver('3')])
      verdicts.push((await compare(file, report)).verdict);
    expect(verdicts).toEqual(['reproducible', 'reproducible', 'changed', 'unchecked']);
  });

  test.each([{ digest: digestOf('edited') }, { outputs: { y: digestOf('edited') } }])(
    'an edit of %o shows',
    async (edit) => {
      const file = await recorded(scenario());
      writeFileSync(file, formatBaseline([{ ...readBaseline(file)[0], ...edit }]));
      expect((await compare(file, scenario())).verdict).toBe('changed');
    },
  );

  test('two scenarios of one name do not share an entry', async () => {
    const baseline = new Baseline(await recorded(), { updateBaseline: true });
    await baseline.apply(scenario());
    expect((await baseline.apply(scenario())).problems).toEqual([
      expect.stringContaining('Two scenarios are named demo'),
    ]);
  });

  test('check keys its entries by launch file, and exec has them too', async () => {
    const launch = JSON.stringify({ version: 1, shader: 'k.wgsl', workgroups: [1], bindings: { out: {} } });
    const program = `import { create, globals } from '${pathToFileURL(join(root, 'node_modules/webgpu/index.js'))}';
      import { readFileSync } from 'node:fs';
      import { createKit } from '${pathToFileURL(join(root, 'dist/index.js'))}';
      Object.assign(globalThis, globals);
      const kit = createKit(await (await create([]).requestAdapter()).requestDevice());
      const out = kit.buffer('out', 8);
      kit.submit(kit.shader('k', readFileSync('k.wgsl', 'utf8'))('main', 1, { out }));
      await kit.read(out);`;
    const cwd = scratch({ 'k.wgsl': kernel('out[i] = i;'), 'k.json': launch, 'app.mjs': program });
    const both = (...flags) =>
      Promise.all([
        detcheck(['check', 'k.json', ...QUICK, '--baseline', 'b.json', ...flags], { cwd }),
        detcheck(['exec', ...QUICK, '--baseline', 'b.json', ...flags, '--', 'node', 'app.mjs'], { cwd }),
      ]);
    expect(await both('-n', '2', '--update-baseline')).toMatchObject([{ code: 0 }, { code: 0 }]);
    expect(readJson(cwd, 'b.json').entries).toMatchObject([
      { params: { launch: 'k.json' } },
      { scenario: 'node app.mjs' },
    ]);
    writeFileSync(join(cwd, 'k.wgsl'), kernel('out[i] = i + 1;'));
    const changed = { code: 1, stdout: expect.stringContaining('error[changed]') };
    expect(await both('-n', '1')).toMatchObject([changed, changed]);
  });
});

describe('updating', () => {
  test('replaces its own entry and keeps the others', async () => {
    const file = await recorded(scenario(), scenario({ name: 'other' }));
    const changed = scenario({ variants: [variant({ y: 'other' })] });
    expect(textOf(await record(file, changed))).toContain('Replaced the baseline');
    expect(readBaseline(file).map(({ digest }) => digest)).toEqual([changed.variants[0].digest, variant().digest]);
  });

  test.each(['race', 'unchecked'])('refuses the verdict %s', async (verdict) => {
    expect(existsSync(await recorded(scenario({ verdict })))).toBe(false);
  });

  test('loses nothing when several processes write at once', async () => {
    const folder = scratch();
    const script = `
      import { createJiti } from '${pathToFileURL(join(root, 'node_modules/jiti/lib/jiti.mjs'))}';
      const source = ${JSON.stringify(join(root, 'src/gate/baseline-file.ts'))};
      const { readBaseline, updateBaseline } = await createJiti(source).import(source);
      const [entry] = readBaseline(${JSON.stringify(PINNED)});
      for (let seed = 0; seed < 10; seed++) await updateBaseline('b.json', [{ ...entry, seed, scenario: process.argv[1] }]);`;
    const write = (name) =>
      promisify(execFile)(process.execPath, ['--input-type=module', '-e', script, name], {
        cwd: folder,
      });
    await Promise.all(['a', 'b', 'c', 'd'].map(write));
    expect(readBaseline(join(folder, 'b.json'))).toHaveLength(40);
    expect(readdirSync(folder)).toEqual(['b.json']);
  });

  const [entry] = readJson(PINNED).entries;
  test.each([
    ['<<<<<<< HEAD\n{}', 'not valid JSON'],
    ['{ "detcheckBaseline": 2, "entries": [] }', 'a later format'],
    ['{ "detcheckBaseline": 1, "entires": [] }', 'entries'],
    [JSON.stringify({ detcheckBaseline: 1, entries: [entry, entry] }), 'two entries for pinned'],
  ])('refuses a damaged file before any run (%#)', (text, words) => {
    expect(() => new Baseline(join(scratch({ 'b.json': text }), 'b.json'), { updateBaseline: true })).toThrow(words);
  });
});

test.each([
  [{ repeat: 1 }, 'at least 2 runs'],
  [{ repeat: 1, baseline: 'b', updateBaseline: true }, 'at least 2 runs'],
  [{ updateBaseline: true }, 'needs --baseline'],
  [{ baselineOutputs: 'o' }, 'needs --baseline'],
  [{ baseline: 'b', updateBaseline: true, shard: { index: 1, count: 2 } }, 'detcheck merge'],
  [{ shard: { index: 0, count: 2 } }, 'count from 1'],
  [{ shard: { index: 3, count: 2 } }, 'count from 1'],
])('the options %j are refused', (options, words) => {
  expect(() => settleOptions(options)).toThrow(words);
});
