// `exec --outputs` on shell scripts. Each run's number is in $RUN, from a counter outside the working folder.
import { chmodSync, existsSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { execOutputs } from '../../src/api/exec-outputs.js';
import { nanLines } from '../../src/exec/files/text-output.js';
import { formatReport } from '../../src/report/text.js';
import { detcheck, scratch, start } from '../support/cli.js';
import { bytes, npy, npz, ramp, writePlot } from '../support/files.js';

async function check(script, options, cwd = scratch()) {
  const counter = join(scratch({ count: '' }), 'count');
  const command = ['sh', '-ec', `RUN=$(wc -l < '${counter}' | tr -d ' '); echo >> '${counter}'; ${script}`];
  const report = await execOutputs(command, { cwd, ...options }, { repeat: 3 });
  return { ...report.scenarios[0], text: formatReport(report) };
}

function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return Object.fromEntries(
    files.map(({ parentPath, name }) => [join(parentPath, name), readFileSync(join(parentPath, name), 'latin1')]),
  );
}

test.each([
  ['nan nan NaN', 3],
  ['1.0e+00 -nan(ind) 2', 1],
  ['mass = nan time = 3', 1],
  ['step 3 loss nan', 1],
  ['rho,NaN,3\r', 1],
  ['{"energy": NaN, "all": [1, NaN]}', 2],
  ['step 3 loss nan lr 0.001', 1],
  ['Residual NaN after 10 iterations', 1],
  ['INFO: NaN check passed', 0],
  ['Checking NaN... ok, by Nan', 0],
  ['no NaN found', 0],
  ['Checking for NaN.', 0],
  ['NaN check: on', 0],
  ['abort_on_nan = 1, nan: false', 0],
  ['--allow-nan nan.txt data/nan 3 nanoseconds', 0],
])('"%s" holds %i NaN', (text, count) => {
  expect(nanLines([{ number: 1, text }])).toHaveLength(count);
});

describe.skipIf(process.platform === 'win32')('exec --outputs', () => {
  test('names the first file, variable and zone, and how the spread grows', async () => {
    const cwd = scratch();
    const levels = [
      [
        [
          [0, 0],
          [3, 3],
        ],
      ],
      [
        [
          [2, 2],
          [5, 5],
        ],
      ],
    ];
    for (const run of [0, 1, 2]) {
      for (const step of [8, 9, 10]) {
        const error = run === 2 ? { 8: 0, 9: 2 ** -44, 10: 1 }[step] : 0;
        const value = (cell, variable, level) =>
          ramp(cell, variable, level) + (`${cell} ${variable} ${level}` === '4,3,0 1 1' ? error : 0);
        writePlot(join(cwd, `made${run}/plt${step}`), levels, { value, version: 1 + run });
      }
    }
    const script = 'for n in 8 9 10; do cp -r made$RUN/plt$n .; echo $RUN > plt$n/job_info; done';
    const { verdict, variants, text } = await check(script, { outputs: ['plt*'], keep: join(cwd, 'kept') }, cwd);
    expect(verdict).toBe('unexplained');
    expect(variants[0]).toMatchObject({
      distinct: 2,
      results: [{ runs: [0, 1] }, { runs: [2] }],
      firstDivergence: {
        step: 2,
        file: 'plt9',
        element: 'Y(H 2)[4, 3] on level 1',
        values: ['197.75', '197.75000000000006'],
        ulps: 2,
      },
      growth: [{ step: 2 }, { step: 3, name: 'Y(H 2) (level 1)' }],
    });
    expect(text).toContain('1.74e-16 in plt9 and 3.06e-3 in plt10');
    expect(text).toContain('Side files, not compared: plt8/job_info');
    expect(text).toContain('Kernels were not checked for races');
    expect(readdirSync(join(cwd, 'kept'))).toEqual(['run-0', 'run-2']);
  });

  test('leaves every file of the user as it was, and gives each run the same start', async () => {
    const top = scratch({
      'case/out/old': 'old',
      'case/log': 'log',
      'case/a.dat': 'a',
      'case/gone': '',
      'store/x.dat': 'x',
      'store/y': 'y',
      'store/z': 'z',
      'bin/tool': 'tool',
    });
    const cwd = join(top, 'case');
    writePlot(join(cwd, 'plt0'), [[[[0], [3]]]]);
    symlinkSync('../store', join(cwd, 'results'));
    symlinkSync('../store/y', join(cwd, 'y.dat'));
    symlinkSync('../store/z', join(cwd, 'notes'));
    symlinkSync(join(cwd, 'log'), join(cwd, 'alias'));
    const before = contentsOf(top);
    const script =
      'mkdir plt0 made; rm gone; echo 1 | tee -a alias notes out/old results/x.dat y.dat; cat log a.dat ../bin/tool > plt0/x';
    const { verdict, coverage } = await check(script, { outputs: ['plt*', 'out', '*.dat', 'results/*.dat'] }, cwd);
    expect(verdict).toBe('reproducible');
    expect(coverage.files.compared.toSorted()).toEqual(['out/old', 'plt0/x', 'results/x.dat', 'y.dat']);
    expect(contentsOf(top)).toEqual(before);
  });

  test('a linked folder is copied, whatever the patterns say of it', async () => {
    const top = scratch({ 'case/input': '', 'store/field.dat': 'mine', 'store/old.log': 'mine' });
    const cwd = join(top, 'case');
    symlinkSync('../store', join(cwd, 'results'));
    symlinkSync(top, join(top, 'store/up'));
    symlinkSync('.', join(cwd, 'here'));
    const script = 'rm results/old.log; echo 1 > here/summary.dat; echo $RUN > results/field.dat';
    const { findings } = await check(script, { outputs: ['**/*.dat'] }, cwd);
    expect(findings).toMatchObject([{ file: 'results/field.dat' }]);
    expect(['field.dat', 'old.log'].map((name) => readFileSync(join(top, 'store', name), 'utf8'))).toEqual([
      'mine',
      'mine',
    ]);
  });

  test('links keep their meaning in the copy', async () => {
    const top = scratch({ 'case/input': '', 'store/run5/field': 'mine', 'above.dat': 'mine', 'opt/bin/sim': '' });
    const cwd = join(top, 'case');
    chmodSync(join(top, 'opt/bin/sim'), 0o755);
    for (const [name, target] of Object.entries({
      results: '../store',
      first: '../store/run5',
      up: '..',
      bin: '../opt/bin',
    })) {
      symlinkSync(target, join(cwd, name));
    }
    symlinkSync('run5', join(top, 'store/latest'));
    const script = `echo 5 > results/run5/field; grep -q 5 results/latest/field; grep -q 5 first/field; echo 1 > up/above.dat`;
    expect((await check(script, { outputs: ['up/*.dat'] }, cwd)).verdict).toBe('reproducible');
    const findsItself = `test "$(realpath bin/sim)" = '${realpathSync(join(top, 'opt/bin/sim'))}'; echo 1`;
    expect((await check(findsItself, { stdout: true }, cwd)).verdict).toBe('reproducible');
    expect(['above.dat', 'store/run5/field'].map((path) => readFileSync(join(top, path), 'utf8'))).toEqual([
      'mine',
      'mine',
    ]);
  });

  test('a later run that writes an output in both folders stops the check too', async () => {
    const cwd = scratch({ out: 'mine' });
    const script = 'echo 1 > out; test $RUN != 2 || cp out "$REAL"';
    const { problems } = await check(script, { outputs: ['out'], vary: { REAL: [cwd, `${cwd}/`] } }, cwd);
    expect(problems[0]).toMatch(/^out changed in the real.*no earlier version of out\.$/);
  });

  test('a program that is named by its absolute path runs from the copy', async () => {
    const cwd = scratch({ sim: '#!/bin/sh\ncd "$(dirname "$0")"; echo $$ > out', out: 'mine' });
    chmodSync(join(cwd, 'sim'), 0o755);
    const { verdict } = await execOutputs([join(cwd, 'sim')], { cwd, outputs: ['out'] }, { repeat: 2 });
    expect([verdict, readFileSync(join(cwd, 'out'), 'utf8')]).toEqual(['unexplained', 'mine']);
  });

  test.each(['@/sim.py', 'plot_file=@/plt', '-o@/out', 'cd @ && ./sim', '@/my folder/x'])(
    'the argument %s is refused',
    async (argument) => {
      const cwd = scratch();
      const verdictWith = async (folder) =>
        (await execOutputs(['echo', argument.replace('@', folder)], { cwd, stdout: true }, { repeat: 2 })).verdict;
      expect(await verdictWith(cwd)).toBe('unchecked');
      expect([await verdictWith(`${cwd}2`), await verdictWith(`/other${cwd}`)]).toEqual([
        'reproducible',
        'reproducible',
      ]);
    },
  );

  test('outputs that reach the real folder stop the check, and what they replaced is saved', async () => {
    const cwd = scratch({ 'field.dat': 'mine', 'logs/last': 'my log', input: '' });
    const script = 'echo 1 > summary.dat; echo $RUN > "$REAL/field.dat"; rm "$REAL/logs/last"';
    const { verdict, problems } = await check(script, { outputs: ['*.dat'], vary: { REAL: [cwd, `${cwd}/`] } }, cwd);
    expect([verdict, problems[0]]).toEqual(['unchecked', expect.stringMatching(/^field.dat changed in the real/)]);
    const saved = join(cwd, /detcheck-saved-\w+/.exec(problems[0])[0]);
    expect(contentsOf(saved)).toEqual({ [join(saved, 'field.dat')]: 'mine', [join(saved, 'logs/last')]: 'my log' });
  });

  test("detcheck's own files in the working folder are no stray outputs", async () => {
    const cwd = scratch({ 'tmp/x': '' });
    const args = ['exec', '-n', '2', '--outputs', '.', '--keep', 'kept', '--', 'sh', '-c', 'echo 1 > out'];
    expect((await detcheck(args, { cwd, env: { TMPDIR: join(cwd, 'tmp') } })).code).toBe(0);
  });

  test('a link that the program makes stands for its file', async () => {
    const script = 'echo $RUN > data; mkdir folder; ln -s data out.last; ln -s folder out.folder';
    const { findings, coverage } = await check(script, { outputs: ['out.*'] });
    expect([findings[0].file, coverage.files.sideFiles]).toEqual(['out.last', ['out.folder']]);
  });

  test('lines can be ignored in text that is not UTF-8', async () => {
    const verdictOf = async (script) => (await check(script, { stdout: true, ignoreLines: [/took/] })).verdict;
    expect(await verdictOf('printf "5 \\265s\\ntook $RUN\\n"')).toBe('reproducible');
    expect(await verdictOf('printf "5 \\26$RUN s\\n"')).toBe('unexplained');
  });

  test("a record's padding is no difference, and strings in an archive do not hide its numbers", async () => {
    const record = (padding) =>
      npy(Uint8Array.of(1, padding, 2, 0), { descr: "[('a', '|u1'), ('', '|V1'), ('b', '<u2')]", shape: [1] });
    const archive = (value) =>
      npz({ title: npy(Uint32Array.of(65), { descr: "'<U1'" }), rho: npy(Float32Array.of(1, value)) });
    const cwd = scratch({
      r0: record(0),
      r1: record(7),
      r2: record(9),
      a0: await archive(1),
      a1: await archive(1),
      a2: await archive(2),
      nan: await archive(NaN),
    });
    const run = (source, output) => check(`cp ${source} ${output}`, { outputs: [output] }, cwd);
    expect((await run('r$RUN', 'x.npy')).verdict).toBe('reproducible');
    expect((await run('a$RUN', 'x.npz')).variants[0].firstDivergence.element).toBe('rho[1]');
    expect((await run('a0', 'x.npz')).text).toContain('for want of a type: bytes of title in x.npz.');
    expect((await run('nan', 'x.npz')).findings).toMatchObject([{ kind: 'wrong', element: 'rho[1]' }]);
  });

  test('NaN is found in text, and files that could not be searched are named', async () => {
    const { findings } = await check('printf "t,mass\\n0,1\\n1,nan\\n" > out', { outputs: ['out'] });
    expect(findings).toMatchObject([{ kind: 'wrong', element: 'line 3', count: 1 }]);
    expect((await check('printf "\\0" > out', { outputs: ['out'] })).text).toMatch(/Not searched for NaN.*: out\./);
  });

  test.each([
    ['echo "a\nb $RUN" > out', 'Line 2 in run 1: b 1'],
    ['printf "\\0x$RUN" > out', 'The first difference is at byte 2'],
    ['head -c $((RUN + 1)) /dev/zero > out', 'It holds 1 bytes in run 0, and 2 in run 1'],
    ['echo 1 > out; test $RUN = 2 || echo 1 > out2', 'Run 2 did not write it'],
    ['echo 1 > out; test $RUN != 1 || echo 1 > out2', 'Run 0 did not write it'],
  ])('%s differs', async (script, message) => {
    const { verdict, text } = await check(script, { outputs: ['out*'] });
    expect(text).toContain(message);
    expect(verdict).toBe('unexplained');
  });

  test('raw dumps are read as --dtype says', async () => {
    const cwd = scratch({
      0: bytes(Float32Array.of(1, 2)),
      1: bytes(Float32Array.of(1, 2)),
      2: bytes(Float32Array.of(2, 1)),
    });
    const { text } = await check('cp $RUN dump', { outputs: ['dump'], raw: { dtype: 'f32' } }, cwd);
    expect(text).toContain('dump[0] is 1 or 2');
    expect(text).toContain('the same values in another order');
  });

  test("timestamps, an archive's dates, ignored lines and excluded files are not differences", async () => {
    const archive = (year) => npz({ x: npy(Float32Array.of(1)) }, { mtime: new Date(year, 0) });
    const cwd = scratch({ 0: await archive(2000), 1: await archive(2001), 2: await archive(2002) });
    const script =
      'cp $RUN out.npz; echo "2024-01-02 03:04:0$RUN in $PWD" > out.log; echo $RUN > out.pid; echo "mass 1\ntook $RUN s"';
    const options = { outputs: ['out.*', '!*.pid'], stdout: true };
    expect((await check(script, { ...options, ignoreLines: [/^took/] }, cwd)).verdict).toBe('reproducible');
    expect((await check(script, options, cwd)).variants[0].firstDivergence).toMatchObject({
      file: 'standard output',
      index: 2,
    });
  });

  test('says which variable matters', async () => {
    const { findings, variants } = await check('echo $A', { stdout: true, vary: { A: ['1', '2'], B: ['x', 'y'] } });
    expect(variants[0]).toMatchObject({ runs: 12, distinct: 2 });
    expect(findings[0].variables).toEqual([
      { name: 'A', effect: 'changes' },
      { name: 'B', effect: 'none' },
    ]);
    expect((await check('echo $RUN', { stdout: true, vary: { A: ['1', '2'] } })).findings[0].variables[0].effect).toBe(
      'masked',
    );
  });

  test('runs that all give NaN are wrong, unless that is allowed', async () => {
    const cwd = scratch({ nan: npy(Float32Array.of(1, NaN)) });
    expect((await check('cp nan x.npy', { outputs: ['x.npy'] }, cwd)).findings).toMatchObject([
      { kind: 'wrong', element: 'x[1]' },
    ]);
    expect((await check('cp nan x.npy', { outputs: ['x.npy'], allowNaN: true }, cwd)).verdict).toBe('reproducible');
  });

  test.each([
    ['echo 1 > out; echo boom; test $RUN != 2', ['out'], /exited with code 1 in run 2.*\n {2}boom/],
    ['echo idle', ['old'], /wrote no file that matches "old".*\n {2}idle/],
    ['echo 1 > out', ['out', 'typo*'], /matches "typo\*"/],
    [': > out', ['out'], /produced nothing to compare/],
    ['true', ['../out'], /must lie within the working folder/],
  ])('%s with outputs %j is not checked', async (script, outputs, message) => {
    const { verdict, problems } = await check(script, { outputs }, scratch({ old: 'stale' }));
    expect([verdict, problems[0]]).toEqual(['unchecked', expect.stringMatching(message)]);
  });

  test('an argument that would take outputs to the real folder is refused', async () => {
    const cwd = scratch({ out: 'mine' });
    const { code, stderr } = await detcheck(['exec', '--outputs', 'out', '--', 'dd', 'if=/dev/null', `of=${cwd}/out`], {
      cwd,
    });
    expect([code, readFileSync(join(cwd, 'out'), 'utf8')]).toEqual([2, 'mine']);
    expect(stderr).toContain('Give it as a relative path: out');
  });

  test('a baseline records the outputs, and fails when they change', async () => {
    const cwd = scratch();
    const verdict = async (value, options) => {
      writeFileSync(join(cwd, 'input'), value);
      const gate = { repeat: 2, baseline: join(cwd, 'baseline.json'), ...options };
      return (await execOutputs(['cp', 'input', 'out'], { cwd, outputs: ['out'] }, gate)).verdict;
    };
    await verdict('1', { updateBaseline: true });
    expect([await verdict('1'), await verdict('2')]).toEqual(['reproducible', 'changed']);
  });

  test('arguments go through no shell, and parallel runs do not meet', async () => {
    const cwd = scratch();
    const args = [
      '-n',
      '4',
      '-j',
      '3',
      '--stdout',
      '--outputs',
      'd',
      '--keep',
      'kept',
      '--',
      'sh',
      '-ec',
      'mkdir d; pwd > d/x; printf %s "$0"',
      '$HOME; *',
    ];
    const { code, stdout } = await detcheck(['exec', ...args], { cwd });
    expect([code, readFileSync(join(cwd, 'kept/run-0/standard output'), 'utf8')]).toEqual([0, '$HOME; *']);
    expect(stdout).toContain('4 runs agree');
  });

  test('a time-out is exit code 2, and an interrupted check leaves nothing behind', async () => {
    expect((await detcheck(['exec', '--stdout', '--timeout', '0.1', '--', 'sleep', '30'])).code).toBe(2);
    const [temporary, started] = [scratch(), join(scratch(), 'started')];
    const { child, done } = start(['exec', '--stdout', '--', 'sh', '-c', `touch '${started}'; sleep 30`], {
      env: { TMPDIR: temporary },
    });
    await expect.poll(() => existsSync(started), { timeout: 30_000 }).toBe(true);
    child.kill('SIGINT');
    expect([(await done).signal, readdirSync(temporary)]).toEqual(['SIGINT', []]);
  });
});
