// The manual must be true: its commands run, its links resolve, and it names the flags and exports that exist.
import { exec, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { describe, expect, test } from 'vitest';
import { readToleranceFile } from '../src/compare/tolerances.js';
import * as api from '../src/index.js';
import { bin, detcheck, root, scratch } from './support/cli.js';
import { hasAdapter } from './support/dawn.js';
import { blocksOf, commandsOf, PAGES, proseOf, textOf } from './support/manual.js';
import { kernel } from './support/scenario.js';

const fixture = (path) => join(root, 'test/fixtures', path);
const MANUAL = PAGES.map(textOf).join('\n');

/** Installing, testing and timing detcheck itself. The first has a test of its own. */
const NOT_RUN = /^npm (ci|install|test|run)\b/;

const SMALL_SCENARIOS = {
  collapse: '--set size=8 --set steps=2',
  react: '--set size=4',
  burn: '--set zones=2 --set steps=73',
  dirac: '--set size=4',
};

/** The same command with few runs of a small problem, on an engine that every machine has. */
function cutDown(command) {
  const [, name, target] = /^(?:npx )?detcheck (run|check|exec|sensitivity) (?:scenarios\/)?(\S+)/.exec(command) ?? [];
  if (!name) return command;
  const flags = [
    name === 'sensitivity' ? '--members 2' : '--repeat 2',
    '--workers 1',
    command.includes('--outputs') ? '' : `--engine ${command.includes('--stress') ? 'gpu' : 'cpu'}`,
    command.includes('dumps=') ? '' : SMALL_SCENARIOS[target],
  ];
  // Of a flag that is given twice, the last counts.
  return command.replace(/--shard \S+/, '--shard 1/1').replace(/(?= -- )|$/, ` ${flags.join(' ')}`);
}

const BLUR = `struct Params { count: u32, weights: vec3f }
override RADIUS: u32 = 1;
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> source: array<f32>;
@group(0) @binding(2) var<storage, read_write> blurred: array<f32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x + RADIUS < params.count) { blurred[id.x] = params.weights.x * source[id.x + RADIUS]; }
}`;

const sites = 8 ** 4;

/** By page, the files that its commands take to be the reader's own. Where it shows such a file, that one is used. */
const OWN_FILES = {
  'docs/check.md': {
    'blur.wgsl': BLUR,
    'my-scenario.ts': blocksOf('docs/scenarios.md', 'js').at(-1),
    'scale.wgsl': kernel('y[0] += x[i];'),
  },
  'docs/ci.md': { 'detcheck.config.json': blocksOf('docs/ci.md', 'jsonc')[0] },
  'docs/exec.md': {
    'gpu.cjs': readFileSync(fixture('exec/gpu.cjs')),
    'app.js': "require('./gpu.cjs').compute('clean');",
    'package.json': '{ "scripts": { "test": "node app.js" } }',
  },
  'docs/stories.md': {
    'openqcd-8x8x8x8/sp-s-8-8-8-8': new Float32Array(24 * sites),
    'openqcd-8x8x8x8/sp-u-8-8-8-8': new Float32Array(72 * sites),
    'openqcd-8x8x8x8/sp-m-8-8-8-8': new Float32Array(36 * sites),
  },
};

/** Where a page shows no output, a command is to pass, unless the text says otherwise. */
const NO_PASS = {
  'detcheck check blur.wgsl': 2,
  'detcheck run my-scenario.ts --reproducers found': 1,
  'detcheck check found/1-race': 1,
};

/** A project that has detcheck installed. */
function project(files = {}) {
  const cwd = scratch(files);
  mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
  symlinkSync(root, join(cwd, 'node_modules/detcheck'));
  symlinkSync(bin, join(cwd, 'node_modules/.bin/detcheck'));
  return cwd;
}

function shell(command, cwd) {
  const PATH = join(cwd, 'node_modules/.bin') + delimiter + process.env.PATH;
  const env = { ...process.env, PATH, NO_COLOR: '1', JOB_ID: '7' };
  return new Promise<{ code: unknown; output: string }>((resolve) =>
    exec(command, { cwd, env }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, output: stdout + stderr }),
    ),
  );
}

/** What depends on neither sizes nor the engine: the verdict, and the kind of the first finding. */
const gistOf = (output) => ({
  verdict: /^(reproducible|race|wrong|order-dependent|unchecked):/m.exec(output)?.[1],
  finding: /^error\[[\w-]+\]|^could not check.*|^ FAILED.*/m.exec(output)?.[0],
});

function exitCodeOf(shown) {
  const { verdict } = gistOf(shown);
  if (verdict) return { reproducible: 0, unchecked: 2 }[verdict] ?? 1;
  return /FAILED|Runs first differ/.test(shown) ? 1 : 0;
}

describe.skipIf(process.platform === 'win32')('commands', () => {
  const pages = PAGES.filter((page) => commandsOf(page).some(({ command }) => !NOT_RUN.test(command)));

  test.for(pages)('of %s', async (page, { skip }) => {
    const cwd = project(OWN_FILES[page]);
    if (page === 'docs/compare.md') cpSync(fixture('plotfile-pairs'), cwd, { recursive: true });
    if (page === 'docs/stress.md') skip(!hasAdapter && !process.env.CI, 'needs an adapter');
    if (page === 'docs/exec-files.md') {
      const built = spawnSync('gcc', [fixture('programs/cloud.c'), '-o', 'cloud', '-O1', '-fopenmp', '-lm'], { cwd });
      skip(built.status !== 0 && !process.env.CI, 'needs gcc with OpenMP');
    }
    const commands = commandsOf(page).filter(({ command }) => !NOT_RUN.test(command));
    // Commands without output are steps that build on one another.
    const limit = pLimit(commands.every(({ shown }) => shown !== undefined) ? 2 : 1);
    const check = async ({ command, shown }) => {
      const { code, output } = await shell(cutDown(command), cwd);
      const message = `${cutDown(command)}\n${output}`;
      expect(code, message).toBe(shown === undefined ? (NO_PASS[command] ?? 0) : exitCodeOf(shown));
      if (shown !== undefined && page !== 'docs/exec-files.md') expect(gistOf(output), message).toEqual(gistOf(shown));
    };
    await Promise.all(commands.map((each) => limit(check, each)));
  });

  test('the launch file, the tolerance file and the program that are shown work', async () => {
    const cwd = project({
      'blur.wgsl': BLUR,
      'launch.json': blocksOf('docs/check.md', 'jsonc')[0],
      'tolerances.json': blocksOf('docs/compare.md', 'jsonc')[0],
      'program.mjs': blocksOf('docs/api.md', 'js')[0],
    });
    expect(readToleranceFile(join(cwd, 'tolerances.json')).fields.Temp.norm).toBe('l2');
    const commands = `${cutDown('detcheck check launch.json')} && detcheck init && node program.mjs`;
    expect(await shell(commands, cwd)).toMatchObject({ code: 0 });
  });
});

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

test.each(PAGES)('the links of %s resolve', (page) => {
  const links = [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)];
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(root, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the manual names every flag, and no other', async () => {
  const flagsIn = (text) => [...new Set(text.match(/(?<![\w-])--[a-z][\w-]+/g))];
  const { stdout: overview } = await detcheck(['--help']);
  const commands = [...overview.matchAll(/^ {2}(?!help)([a-z]+) /gm)].map(([, name]) => name);
  const helps = await Promise.all(commands.map(async (name) => (await detcheck([name, '--help'])).stdout));
  const [real, named] = [flagsIn(helps.join('')), flagsIn(MANUAL)];
  expect(real.filter((flag) => flag !== '--help' && !named.includes(flag))).toEqual([]);
  expect(named.filter((flag) => flag !== '--version' && !real.includes(flag))).toEqual([]);
});

test('the manual names every export', () => {
  const text = textOf('docs/api.md') + textOf('docs/reductions.md');
  expect(Object.keys(api).filter((name) => !new RegExp(`[\`\\s(]${name}[\`(]`).test(text))).toEqual([]);
});
