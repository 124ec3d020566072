// The race cases through `detcheck run`, and `detcheck check` as a user meets it.
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { verdictOf } from '../../src/base/verdict.js';
import type { ScenarioReport } from '../../src/diagnose/report.js';
import { saveLaunch } from '../../src/formats/launch-file.js';
import { detcheck, scratch } from '../support/cli.js';
import { testDawn } from '../support/dawn.js';
import { CASE_NAMES, CASES_FOLDER, readCase } from './cases.js';

async function report(args: string[], cwd = scratch(), engine = 'cpu'): Promise<ScenarioReport & { code: number }> {
  const { code, stdout } = await detcheck([...args, '--engine', engine, '--repeat', '4', '--json', '-'], { cwd });
  return { ...JSON.parse(stdout).scenarios[0], code };
}

// One command for all, since starting one takes longer than checking every case.
const runCases = (names: string[]) =>
  report(['run', join(CASES_FOLDER, 'many.mjs'), '--set', `cases=${names}`, '--races', 'all']);
const passes = (name: string) => ['clean', 'same-value'].includes(readCase(name).expected);

test('the clean cases pass', async () => {
  expect(await runCases(CASE_NAMES.filter(passes))).toMatchObject({ code: 0, verdict: 'reproducible' });
});

test('each faulty case gets its verdict and its lines', async () => {
  const names = CASE_NAMES.filter((name) => !passes(name));
  const { findings, code } = await runCases(names);
  const outcomes = names.map((name) => {
    const own = findings.filter(({ sites }) => basename(sites[0]?.file ?? '').replace(/(-\w{8})?\.wgsl$/, '') === name);
    const lines = own.flatMap(({ kind, sites }) => (kind === verdictOf(own) ? sites.map(({ line }) => line) : []));
    return { name, expected: verdictOf(own), lines: [...new Set(lines)].sort((a, b) => a - b) };
  });
  expect(code).toBe(1);
  expect(outcomes).toEqual(
    names.map((name) => ({ name, expected: readCase(name).expected, lines: readCase(name).lines })),
  );
});

test('from a bare shader to a finding, and to a reproducer that gives it again', async () => {
  const { launches, lines } = readCase('scratch-reused');
  const cwd = scratch({ 'my kernel.wgsl': launches[0].code });
  expect(await detcheck(['check', 'my kernel.wgsl'], { cwd })).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('Wrote my kernel.launch.json'),
  });

  const first = await report(['check', 'my kernel.launch.json', '--reproducers', 'saved'], cwd);
  const sitesIn = (file: string) => lines.map((line) => ({ file, line }));
  expect(first).toMatchObject({
    code: 1,
    name: 'main',
    verdict: 'race',
    findings: [{ sites: sitesIn('my kernel.wgsl') }],
  });
  expect(JSON.stringify(first)).not.toContain('node_modules');
  const again = await report(['check', 'saved/1-race'], cwd);
  expect(again.findings).toMatchObject([
    { count: (first.findings[0] as { count: number }).count, sites: sitesIn('saved/1-race/shader.wgsl') },
  ]);
});

const savedCase = (name: string) => saveLaunch(scratch(), readCase(name).launches[0]);

testDawn('a launch with textures gives the same bits on both engines', async () => {
  const args = ['check', savedCase('texture-blur-in-place.fixed')];
  const [cpu, gpu] = [await report(args), await report(args, scratch(), 'gpu')];
  expect([cpu.code, gpu.code, gpu.variants[0].digest]).toEqual([0, 0, cpu.variants[0].digest]);
});

test('a kernel that writes nothing does not pass', async () => {
  const cwd = scratch({
    'k.wgsl': '@compute @workgroup_size(1) fn main() {}',
    'launch.json': '{ "shader": "k.wgsl", "workgroups": 1 }',
  });
  expect(await detcheck(['check', '.'], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('writes to no binding'),
  });
});

test('a launch file that is wrong is exit code 2, with the reason', async () => {
  const cwd = scratch({ 'launch.json': '{ "shader": "k.wgsl", "workgroup": 1 }' });
  expect(await detcheck(['check', 'launch.json'], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean "workgroups"?'),
  });
});
