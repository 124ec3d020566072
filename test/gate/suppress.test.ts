import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { siteOf } from '../../src/base/source.js';
import { Locator } from '../../src/diagnose/locate.js';
import { fingerprintOf, standsAt } from '../../src/gate/code-pattern.js';
import { readConfig } from '../../src/gate/config.js';
import { suppress, tallySuppressions } from '../../src/gate/suppress.js';
import { detcheck, scratch } from '../support/cli.js';
import {
  expectValidReport,
  expectValidSarif,
  KERNEL_SCENARIO,
  kernel,
  QUICK,
  readJson,
  scenario,
  variant,
} from './support.js';

const NO_CONFIG = { path: 'config.json', suppressions: [] };

const siteAt = (code, word, file = 'k.wgsl') =>
  siteOf(file, code, { start: code.indexOf(word), end: code.indexOf(word) + word.length });

/** A scenario with a race on the word `racy` in `code`. */
function racing(code, finding = {}, rest = {}) {
  const file = join(scratch({ 'k.wgsl': code }), 'k.wgsl');
  const locator = new Locator();
  locator.addFiles([file]);
  locator.addKernel({ file: 'shader', code });
  const race = { kind: 'race', severity: 'error', sites: [siteAt(code, 'racy', file)], at: { kernel: 'blur_12' } };
  const findings = [{ ...race, reductions: [null], explains: [], ...finding }];
  const sources = locator.sourcesOf(race.sites);
  return scenario({ verdict: 'race', findings, ignoreComments: locator.ignoreComments(), sources, ...rest });
}

describe('comments', () => {
  test.each([
    ['racy = 1; // detcheck-ignore race: fine', 'reproducible'],
    ['// detcheck-ignore race: fine\r\nracy = 1;\r\n', 'reproducible'],
    ['//detcheck-ignore same-value, race: fine\n\n// More; words.\nx = f(\n  racy,\n);', 'reproducible'],
    ['// detcheck-ignore race: fine\nx = 1;\nracy = 1;', 'race'],
    ['// detcheck-ignore race: fine\nif (x) {\n  racy = 1;\n}', 'race'],
    ['x = 1; // detcheck-ignore race: fine\nracy = 1;', 'race'],
    ['racy = 1;\n// detcheck-ignore race: fine', 'race'],
    ['racy = 1; // detcheck-ignore hang: fine', 'race'],
    ['// // detcheck-ignore race: fine\nracy = 1;', 'race'],
  ])('%j gives %s', (code, verdict) => {
    expect(suppress(racing(code), NO_CONFIG).scenario).toMatchObject({ verdict, problems: [] });
  });

  test.each([
    ['race', 'needs a kind and a reason'],
    ['race:  ', 'needs a kind and a reason'],
    ['rase: fine', '"race"'],
    ['changed: fine', 'suppressible kind'],
  ])('"%s" suppresses nothing, and is no pass even without a finding', (text, words) => {
    const given = racing(`racy = 1; // detcheck-ignore ${text}`);
    expect(suppress(given, NO_CONFIG).scenario).toMatchObject({
      verdict: 'race',
      problems: [expect.stringContaining(words)],
    });
    expect(suppress({ ...given, findings: [] }, NO_CONFIG).scenario.verdict).toBe('unchecked');
  });
});

describe('the config', () => {
  const verdictWith = (entry) =>
    suppress(racing('let a = 1;\n  v12[i] =  racy + v13[i]; // note'), {
      path: 'config.json',
      suppressions: [{ kind: 'race', reason: 'fine', ...entry }],
    }).scenario.verdict;

  test.each([
    { code: 'v7[i]=racy+v8[i];' },
    { code: 'racy', kernel: 'blur_3', file: './k.wgsl', scenario: 'demo' },
    { kernel: 'blur_99' },
  ])('%j matches', (entry) => expect(verdictWith(entry)).toBe('reproducible'));

  test.each([
    { code: 'v7[i] = racy + v7[i];' },
    { code: 'v7[i]' },
    { code: 'rac' },
    { code: '// note' },
    { code: 'racy', kind: 'hang' },
    { code: 'racy', kernel: 'sharpen' },
    { code: 'racy', scenario: 'other' },
    { file: '.wgsl' },
  ])('%j does not', (entry) => expect(verdictWith(entry)).toBe('race'));

  test('numbers in types and literals are not renumbering', () => {
    const site = siteAt('racy = vec3<f32>(1.0);', 'racy');
    const codes = ['racy = vec3<f32>(1.0)', 'racy = vec4<f32>(1.0)', 'racy = vec3<f16>(1.0)', 'racy = vec3<f32>(2.0)'];
    expect(codes.map((code) => standsAt(code, site))).toEqual([true, false, false, false]);
  });

  test('a fingerprint survives moved lines and renumbered names', () => {
    const print = (code) => fingerprintOf({ kind: 'race', sites: [siteAt(code, 'racy')] });
    expect(print('\n\n   racy = t7+t9;')).toBe(print('racy = t1 + t2; // note'));
    expect(print('racy = t1 - t2;')).not.toBe(print('racy = t1 + t2;'));
  });

  test.each([
    [{ kind: 'race', code: 'x' }, 'needs a reason'],
    [{ kind: 'race', code: 'x', reason: ' ' }, 'needs a reason'],
    [{ kind: 'race', reason: 'fine' }, 'Say where it applies'],
    [{ kind: 'race', reason: 'fine', kernal: 'x' }, '"kernel"'],
    [{ kind: 'unexplained', reason: 'fine', kernel: 'x' }, 'kind'],
  ])('%j is refused', (entry, words) => {
    const folder = scratch({ 'c.json': JSON.stringify({ suppressions: [entry] }) });
    expect(() => readConfig(join(folder, 'c.json'))).toThrow(words);
  });
});

describe('runs that differ', () => {
  const code = 'racy = 1; // detcheck-ignore race: fine';
  const differing = (rest) => ({ variants: [variant({ distinct: 2, digest: null, ...rest })] });

  test.each([[[null]], [[]]])('keep a finding standing whose `explains` is %j', (explains) => {
    const { scenario: result } = suppress(racing(code, { explains }, differing()), NO_CONFIG);
    expect(result).toMatchObject({ verdict: 'race', findings: [{ overruled: true }] });
  });

  test('do not, in the control', () => {
    expect(suppress(racing(code, {}, differing({ control: true })), NO_CONFIG).scenario.verdict).toBe('reproducible');
  });
});

test('a suppression is stale only if it matched nowhere, and races were checked', () => {
  const given = racing('racy = 1; // detcheck-ignore race: fine');
  const clean = { ...given, findings: [] };
  const tally = (...reports) => tallySuppressions(reports.flatMap((report) => suppress(report, NO_CONFIG).uses));
  expect(tally(clean, clean)).toMatchObject([{ matches: 0, stale: true }]);
  expect(tally(given, clean)).toMatchObject([{ matches: 1, stale: false }]);
  expect(tally({ ...clean, coverage: { races: 'off' } })).toMatchObject([{ stale: false }]);
});

test('the command counts suppressions, names stale ones, and fails runs that differ', async () => {
  const cwd = scratch({
    'scenario.mjs': KERNEL_SCENARIO,
    'kernel.wgsl': kernel(
      '// detcheck-ignore race: nobody reads it\nspare = i;\nout[i] = i; // detcheck-ignore race: long gone\nout[i + 8] = 0;',
    ),
    'loud/scenario.mjs': KERNEL_SCENARIO,
    'loud/kernel.wgsl': kernel('out[0] = i; // detcheck-ignore race: wishful'),
    'detcheck.config.json': `\uFEFF{ "suppressions": [ // theirs\r\n { "kind": "out-of-bounds", "code": "out[i + 8]", "reason": "dropped" }, ] }`,
  });
  const run = (path) => detcheck(['run', path, ...QUICK, '-n', '2', '--json', 'r.json', '--sarif', 'r.sarif'], { cwd });

  const quiet = await run('scenario.mjs');
  expect(quiet.stdout).toContain(
    'Suppressed 2 findings: out-of-bounds at kernel.wgsl:8 ("dropped"); race at kernel.wgsl:6',
  );
  expect(quiet.stdout.match(/Stale.*/g)).toEqual([expect.stringContaining('kernel.wgsl:7 ("long gone")')]);
  expect(quiet.code).toBe(0);
  expectValidReport(readJson(cwd, 'r.json'));
  const log = readJson(cwd, 'r.sarif');
  expectValidSarif(log);
  expect(log.runs[0].results.map(({ level, suppressions }) => [level, suppressions[0].kind])).toEqual([
    ['note', 'external'],
    ['note', 'inSource'],
  ]);

  expect(await run('loud')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('no suppression excuses runs that differ'),
  });
});
