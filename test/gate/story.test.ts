// A team's first days with the gate, in a scratch repository.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { detcheck, scratch } from '../support/cli.js';
import { expectValidReport, expectValidSarif, QUICK, readJson } from './support.js';

test('record a baseline, pass, change a last bit, then remove a barrier', async () => {
  const repository = scratch();
  execFileSync('git', ['init', '-q'], { cwd: repository });
  expect((await detcheck(['init', 'gpu code é'], { cwd: repository })).code).toBe(0);
  const cwd = join(repository, 'gpu code é');
  const shader = join(cwd, 'scenarios/sum/sum.wgsl');
  const original = readFileSync(shader, 'utf8');
  const flags = [...QUICK, '--set', 'workgroups=8', '--baseline', 'base.json', '--baseline-outputs', 'outputs'];
  const gate = (...more) => detcheck(['run', 'scenarios', ...flags, ...more], { cwd });

  const missing = await gate('-n', '1');
  expect(missing.code).toBe(2);
  const [, command] = /To add it, run: detcheck (.*)/.exec(missing.stdout);
  const recorded = await detcheck(command.split(' '), { cwd });
  expect(recorded).toMatchObject({ code: 0, stdout: expect.stringContaining('Recorded a new baseline in base.json') });
  const baseline = readFileSync(join(cwd, 'base.json'), 'utf8');

  expect(await gate('-n', '1')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Same bits as the baseline'),
  });

  writeFileSync(shader, original.replace('= partial[0];', '= bitcast<f32>(bitcast<u32>(partial[0]) ^ 1u);'));
  const changed = await gate('-n', '2', '--json', 'report.json', '--sarif', 'report.sarif');
  expect(changed.code).toBe(1);
  expect(changed.stdout).toContain('error[changed]: The outputs differ from the baseline, first in sums at step 1');
  expect(changed.stdout).toContain('last-bit noise in 8 of 8 zones, at most 1 ULP');
  expectValidReport(readJson(cwd, 'report.json'));
  expect(readJson(cwd, 'report.json').verdict).toBe('changed');
  expect(readJson(cwd, 'report.sarif').runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri).toBe(
    'gpu%20code%20%C3%A9/scenarios/sum/scenario.ts',
  );

  const racy = original.replace('    workgroupBarrier();\n', '');
  writeFileSync(shader, racy);
  const raced = await gate('-n', '2', '--update-baseline', '--sarif', 'report.sarif');
  expect(raced).toMatchObject({ code: 1, stdout: expect.stringContaining('nothing was recorded') });
  expect(readFileSync(join(cwd, 'base.json'), 'utf8')).toBe(baseline);
  expect(readdirSync(join(cwd, 'outputs'))).toEqual([JSON.parse(baseline).entries[0].digest]);

  const log = readJson(cwd, 'report.sarif');
  expectValidSarif(log);
  const [{ ruleId, level, locations, relatedLocations }] = log.runs[0].results;
  const textAt = ({ physicalLocation: { artifactLocation, region } }) => [
    artifactLocation.uri,
    racy.split('\n')[region.startLine - 1].slice(region.startColumn - 1, region.endColumn - 1),
    region.startLine,
  ];
  const uri = 'gpu%20code%20%C3%A9/scenarios/sum/sum.wgsl';
  expect([ruleId, level]).toEqual(['race', 'error']);
  expect([locations[0], relatedLocations[0]].map(textAt)).toEqual([
    [uri, 'partial[lane]', 13],
    [uri, 'partial[lane + stride]', 16],
  ]);
});
