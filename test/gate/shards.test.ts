import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { merge } from '../../src/api/merge.js';
import { failedScenario, reportOf } from '../../src/diagnose/assemble.js';
import { readBaseline } from '../../src/gate/baseline-file.js';
import { sharesOf } from '../../src/gate/shards.js';
import { formatReport } from '../../src/report/text.js';
import { detcheck, scratch } from '../support/cli.js';
import { ADAPTER, expectValidReport, KERNEL_SCENARIO, kernel, QUICK, readJson, scenario, variant } from './support.js';

const PLAN = { scenarios: ['demo'], repeat: 4, seed: 0, params: {}, races: 'auto', strict: false, compared: false };

const shard = (index, part = {}, plan = {}) => ({
  ...reportOf([scenario({ variants: [variant({ runs: [2 * index - 2, 2 * index - 1] })], ...part })]),
  shard: { index, count: 2, plan: { ...PLAN, ...plan } },
});

function merged(reports, options) {
  const folder = scratch(Object.fromEntries(reports.map((report, at) => [`${at}.json`, JSON.stringify(report)])));
  return merge(
    reports.map((_, at) => join(folder, `${at}.json`)),
    options,
  );
}

test('shards do every run of every scenario once, in nearly equal parts', () => {
  const size = fc.integer({ min: 1, max: 12 });
  fc.assert(
    fc.property(size, size, size, (scenarios, repeat, count) => {
      fc.pre(count <= scenarios * repeat);
      const parts = Array.from({ length: count }, (_, at) =>
        sharesOf(scenarios, repeat, { index: at + 1, count }).flatMap((share) =>
          Array.from({ length: share.repeat }, (_, run) => share.scenario * repeat + share.firstRun + run),
        ),
      );
      expect(parts.flat()).toEqual(Array.from({ length: scenarios * repeat }, (_, run) => run));
      for (const { length } of parts) expect(Math.abs(length - (scenarios * repeat) / count)).toBeLessThan(1);
    }),
    { seed: 1 },
  );
  expect(() => sharesOf(1, 2, { index: 1, count: 3 })).toThrow('2 runs cannot fill 3 shards');
});

describe('merging', () => {
  const other = variant({ steps: ['a', 'other'], runs: [2, 3] });

  test('joins runs that agree, in any order of files', async () => {
    const { verdict, scenarios } = await merged([shard(2), shard(1)]);
    expect(verdict).toBe('reproducible');
    expect(scenarios).toMatchObject([{ variants: [{ runs: 4, distinct: 1, results: [{ runs: [0, 1, 2, 3] }] }] }]);
  });

  test('fails shards that agree only with themselves, and records no baseline of them', async () => {
    const baseline = join(scratch(), 'b.json');
    const report = await merged([shard(1), shard(2, { variants: [other] })], { baseline, updateBaseline: true });
    expect(report.scenarios).toMatchObject([{ verdict: 'unexplained', variants: [{ distinct: 2, digest: null }] }]);
    expect(formatReport(report)).toContain('Runs differ in x at step 2');
    expect(readBaseline(baseline)).toEqual([]);
  });

  test('lets the control differ', async () => {
    const control = (each) => ({ variants: [{ ...each, reduction: 'naive', control: true }] });
    expect((await merged([shard(1, control(variant())), shard(2, control(other))])).verdict).toBe('reproducible');
  });

  test.each([{ name: 'acme-2' }, { driver: 'Acme 2.0' }])('does not compare with the adapter %j', async (change) => {
    const adapter = { ...ADAPTER, ...change };
    const report = await merged([shard(1), shard(2, { adapter, variants: [other] })]);
    expect(report.scenarios.map(({ verdict }) => verdict)).toEqual(['reproducible', 'reproducible']);
    const lone = await merged([shard(1), shard(2, { adapter, variants: [variant({ runs: [2] })] })]);
    expect(lone.verdict).toBe('unchecked');
  });

  test('does not lose a shard that could not check', async () => {
    const failed = { ...failedScenario({ name: 'demo', params: {}, seed: 0 }, 'It crashed.'), adapter: undefined };
    expect((await merged([shard(1, failed), shard(2)])).scenarios).toMatchObject([
      { verdict: 'unchecked', problems: ['It crashed.'] },
    ]);
  });

  test.each([{ params: { size: 5 } }, { variants: [variant({ reduction: 'tree' })] }])(
    'notices other code (%#)',
    async (change) => {
      expect((await merged([shard(1), shard(2, change)])).verdict).toBe('unchecked');
    },
  );

  test('records and compares a baseline', async () => {
    const baseline = join(scratch(), 'b.json');
    await merged([shard(1), shard(2)], { baseline, updateBaseline: true });
    expect((await merged([shard(1), shard(2)], { baseline })).verdict).toBe('reproducible');
    const changed = [1, 2].map((index) => shard(index, { variants: [other] }));
    expect((await merged(changed, { baseline })).verdict).toBe('changed');
  });

  test.each([
    [[shard(1)], 'Shard 2 of 2 is missing'],
    [[shard(1), shard(1), shard(2)], 'Shard 1 is given twice'],
    [[shard(1), shard(2, {}, { seed: 1 })], 'differ in seed (0 and 1)'],
    [[shard(1, {}, { batch: 'old' }), shard(2, {}, { batch: 'new' })], 'differ in batch'],
    [[shard(1), { ...shard(2), scenarios: [] }], 'does not hold its share'],
    [[shard(1), { ...shard(2), detcheck: '0.0.1' }], 'Another release'],
    [[reportOf([scenario()])], 'not run with --shard'],
    [[{ name: 'package' }], 'not a report'],
    [[], 'No report'],
  ])('refuses case %#: $1', async (reports, words) => {
    await expect(merged(reports)).rejects.toThrow(words);
  });
});

test('the commands split two scenarios in four, and find a difference that no shard sees', async () => {
  const cwd = scratch({
    'all/a/scenario.mjs': KERNEL_SCENARIO,
    'all/a/kernel.wgsl': kernel('out[i] = i;'),
    'all/b/scenario.mjs': KERNEL_SCENARIO,
    'all/b/kernel.wgsl': kernel('out[0] = i;'),
  });
  const flags = [...QUICK, '-n', '2', '--races', 'off'];
  const shards = await Promise.all(
    [1, 2, 3, 4].map((index) =>
      detcheck(['run', 'all', ...flags, '--shard', `${index}/4`, '--json', `${index}.json`], { cwd }),
    ),
  );
  expect(shards.map(({ code }) => code)).toEqual([0, 0, 0, 0]);
  expect(shards[3].stdout).toContain('This is shard 4 of 4');
  expectValidReport(readJson(cwd, '4.json'));

  const { code, stdout } = await detcheck(['merge', '1.json', '2.json', '3.json', '4.json', '--json', '-'], { cwd });
  expect(code).toBe(1);
  expectValidReport(JSON.parse(stdout));
  expect(JSON.parse(stdout).scenarios).toMatchObject([
    { name: 'a', verdict: 'reproducible', variants: [{ runs: 2 }] },
    { name: 'b', verdict: 'unexplained', variants: [{ results: [{ runs: [0] }, { runs: [1] }] }] },
  ]);
});
