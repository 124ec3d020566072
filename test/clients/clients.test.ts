// Real WebGPU libraries from npm, unchanged, under `detcheck exec`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { detcheck, scratch } from '../support/cli.js';
import { describeDawn } from '../support/dawn.js';

async function exec(engine, program, cases) {
  const cwd = scratch();
  const env = { ANSWERS: join(cwd, 'answers.json') };
  const command = ['node', join(import.meta.dirname, 'programs', `${program}.js`), ...cases];
  const options = ['--engine', engine, '--repeat', '3', '--workers', '1', '--json', '-'];
  const { code, stdout, stderr } = await detcheck(['exec', ...options, '--', ...command], { cwd, env });
  expect(code, stderr + stdout).toBeLessThan(2);
  return { code, ...JSON.parse(stdout).scenarios[0], answers: JSON.parse(readFileSync(env.ANSWERS, 'utf8')) };
}

function expectSameAnswers(actual, expected) {
  expect(Object.keys(actual)).toEqual(Object.keys(expected));
  for (const [name, values] of Object.entries(expected)) {
    const scale = Math.max(...values.map(Math.abs));
    const worst = Math.max(...values.map((value, index) => Math.abs(value - actual[name][index])));
    expect(worst / scale, name).toBeLessThan(1e-4);
  }
}

describeDawn('good kernels stay quiet, and give the same answers on both engines', () => {
  test.each([
    ['tfjs', ['softmax', 'convolution', 'topk', 'pooling', 'statistics']],
    ['jax', []],
    ['typegpu', ['histogram']],
    ['three', ['particles']],
    ['onnx', []],
  ])('%s', async (program, cases) => {
    const [cpu, gpu] = await Promise.all(['cpu', 'gpu'].map((engine) => exec(engine, program, cases)));
    expect([cpu.verdict, gpu.verdict, cpu.code, gpu.code]).toEqual(['reproducible', 'reproducible', 0, 0]);
    expectSameAnswers(cpu.answers, gpu.answers);
  });
});

for (const [engine, describeEngine] of [
  ['cpu', describe],
  ['gpu', describeDawn],
]) {
  describeEngine(`faults, on --engine ${engine}`, () => {
    test.each([
      ['tfjs', 'scatter', 'order-dependent', /atomic/],
      ['tfjs', 'matmul', 'order-dependent', /atomic/],
      ['typegpu', 'racy', 'race', /bins\[.*\+= 1u/],
      ['three', 'racy', 'race', /value\[ instanceIndex \] =/],
    ])('%s %s is %s', async (program, name, kind, line) => {
      const { code, verdict, findings } = await exec(engine, program, [name]);
      expect([code, verdict]).toEqual([1, kind]);
      const { sites, at } = findings.find((finding) => finding.kind === kind);
      expect(sites.map(({ text }) => text).join('\n')).toMatch(line);
      expect(at.callSite.file).toContain(`programs/${program}.js`);
    });
  });
}
