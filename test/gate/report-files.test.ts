// Report files on the command line: none is left over from an earlier run, and none takes an input's place.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeOutput } from '../../src/cli/output.js';
import { reportOf } from '../../src/diagnose/assemble.js';
import { formatJunit } from '../../src/report/junit.js';
import { formatMarkdown } from '../../src/report/markdown.js';
import { formatHtml } from '../../src/report/page/html.js';
import { formatSarif } from '../../src/report/sarif.js';
import { detcheck, scratch } from '../support/cli.js';
import { scenario } from './support.js';

const passed = reportOf([scenario()]);
const EARLIER = {
  json: JSON.stringify(passed, null, 2),
  junit: formatJunit(passed),
  sarif: formatSarif(passed),
  markdown: formatMarkdown(passed),
  html: formatHtml(passed),
};
const ALL = Object.keys(EARLIER).flatMap((format) => [`--${format}`, format]);

test.each([
  ['a missing scenario', ['run', 'no/such.ts']],
  ['a bad value', ['run', 'collapse', '--repeat', 'many']],
  ['an unknown option', ['check', 'k.json', '--repaet', '2']],
  ['a missing shard', ['merge', 'shard.json']],
])('%s leaves no earlier report behind', async (_, args) => {
  const cwd = scratch(EARLIER);
  expect((await detcheck([...args, ...ALL], { cwd })).code).toBe(2);
  expect(readdirSync(cwd)).toEqual([]);
});

test.each([
  [['check', '--json', 'mine.json']],
  [['merge', 'mine.json', '--json', './mine.json']],
  [['run', 'collapse', '--baseline', 'mine.json', '--json', 'mine.json']],
  [['run', '--json', 'mine.ts', 'collapse']],
  [['run', 'collapse', '--json', '-', '--sarif', '-']],
  [['run', 'collapse', '--html', 'mine.json/page.html']],
  [['run', 'collapse', '--html', 'folder']],
])('%j is refused, and loses nothing', async (args) => {
  const cwd = scratch({ 'mine.json': 'mine', 'mine.ts': 'mine', 'folder/file': 'mine' });
  const { code, stderr } = await detcheck(args, { cwd });
  expect([code, stderr.trim().split('\n').length]).toEqual([2, 1]);
  for (const file of ['mine.json', 'mine.ts', 'folder/file'])
    expect(readFileSync(join(cwd, file), 'utf8')).toBe('mine');
});

test('a report goes into a pipe, and not in its place', async () => {
  const pipe = join(scratch(), 'pipe');
  execFileSync('mkfifo', [pipe]);
  const reader = spawn('cat', [pipe]);
  writeOutput(pipe, 'report');
  expect(String(await once(reader.stdout, 'data'))).toBe('report');
  expect(lstatSync(pipe).isFIFO()).toBe(true);
});
