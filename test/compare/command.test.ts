import { closeSync, openSync, readdirSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compareFiles } from '../../src/compare/files.js';
import { loadFields } from '../../src/formats/fields.js';
import { numbersOf } from '../../src/numeric/elements.js';
import { generalNumber } from '../../src/report/file-comparison.js';
import { detcheck, root, scratch } from '../support/cli.js';
import { bytes, npy, npz, ramp, writePlot } from '../support/files.js';

const pairs = join(root, 'test/fixtures/plotfile-pairs');
const recorded = JSON.parse(readFileSync(join(pairs, 'fcompare.json'), 'utf8'));
const compare = (cwd, ...args) => detcheck(['compare', ...args], { cwd });

describe('as a stand-in for fcompare', () => {
  test.each(recorded)('gives its output and exit code for $args', async ({ args, exit, stdout: lines }) => {
    const { code, stdout } = await compare(pairs, ...(args.includes('no-temp') ? ['--allow-missing'] : []), ...args);
    const printed = stdout.split('\n').slice(0, -1);
    expect([code, printed.slice(0, lines.length)]).toEqual([exit, lines]);
    const added = printed.slice(lines.length);
    if (exit === 0) expect(added).toEqual([]);
    expect(added.filter((line) => / {2}|^\s*level /.test(line))).toEqual([]);
  });

  test.each([
    [['--abort_if_not_all_found', 'base', 'no-temp'], 'ERROR: variable Temp not found in plotfile 2'],
    [['no-temp', 'base'], 'ERROR: variable Temp not found in plotfile 1'],
    [['base', 'regridded'], 'ERROR: grids do not match'],
    [['base', 'one-level'], 'ERROR: number of levels do not match'],
  ])('fails on %j', async (args, message) => {
    const { code, stdout } = await compare(pairs, ...args);
    expect([code, stdout.includes(message), stdout.includes('AGREE')]).toEqual([1, true, false]);
  });

  test('-d writes the differences, and keeps what was there', async () => {
    const cwd = scratch({ 'diffs/mine': 'kept' });
    writePlot(join(cwd, 'a'), [[[[0], [3]]]]);
    writePlot(
      join(cwd, 'b'),
      [
        [
          [[2], [3]],
          [[0], [1]],
        ],
      ],
      { value: (cell, ...rest) => ramp(cell, ...rest) - cell[0] },
    );
    expect((await compare(cwd, '-a', '-d', 'rho', 'a', 'b')).code).toBe(1);
    expect((await loadFields(join(cwd, 'diffs'))).map((field) => [...numbersOf(field)])).toEqual([[0, 1, 2, 3]]);
    expect(readdirSync(join(cwd, 'diffs.old.1'))).toEqual(['mine']);
  });

  test('a plotfile large enough to be shared among threads keeps its variables in order', async () => {
    const cwd = scratch();
    const [cells, names] = [2 ** 23, ['a', 'b', 'c', 'd', 'e']];
    for (const side of ['A', 'B']) {
      const level = join(writePlot(join(cwd, side), [[[[0], [0]]]], { names, version: 2, value: () => 0 }), 'Level_0');
      writeFileSync(
        join(level, 'Cell_H'),
        readFileSync(join(level, 'Cell_H'), 'utf8').replace('(0) (0) (0)', `(0) (${cells - 1}) (0)`),
      );
      // A sparse file of zeros, but for the last cell of each variable in B.
      const file = openSync(join(level, 'Cell_D_00000'), 'w');
      for (const index of names.keys())
        writeSync(file, Float64Array.of(side === 'B' ? index : 0), 0, 8, 8 * (cells * (index + 1) - 1));
      closeSync(file);
    }
    const { fields } = JSON.parse((await compare(cwd, '--json', '-', 'A', 'B')).stdout).sections[0];
    expect(fields.map(({ name, absolute }) => name + absolute.linf)).toEqual(['a0', 'b1', 'c2', 'd3', 'e4']);
    expect(fields[4].worst.label).toBe(`e[${cells - 1}]`);
  });

  test('numbers print as %.10g', () => {
    const values = [0, 1.5e-5, 1e-4, 1234567890, 9999999999.9, -1 / 3, Number.MAX_VALUE];
    expect(values.map(generalNumber)).toEqual([
      '0',
      '1.5e-05',
      '0.0001',
      '1234567890',
      '1e+10',
      '-0.3333333333',
      '1.797693135e+308',
    ]);
  });
});

describe('what was not compared does not pass', () => {
  const whole = [
    [
      [
        [0, 0],
        [3, 3],
      ],
    ],
  ];
  const part = [
    [
      [
        [0, 0],
        [3, 1],
      ],
    ],
  ];
  const outcome = async (a, b, options) => {
    const { passed, discrepancies } = await compareFiles(writePlot(scratch(), ...a), writePlot(scratch(), ...b), {
      allowDifferentGrids: true,
      ...options,
    });
    return [passed, ...discrepancies.map(({ kind }) => kind)];
  };

  test('a side that covers less', async () => {
    expect(await outcome([whole], [part])).toEqual([false, 'coverage']);
    expect(await outcome([whole], [part], { allowPartial: true })).toEqual([true, 'coverage']);
    expect(await outcome([part], [whole], { allowPartial: true })).toEqual([false, 'coverage']);
    expect(await outcome([whole], [[[...part[0], ...part[0]]]])).toEqual([false, 'coverage']);
  });

  test('other dimensions, spacing or centring, and a NaN in a ghost cell', async () => {
    expect(await outcome([whole], [[[[[0], [3]]]]])).toEqual([false, 'dimensions']);
    expect(await outcome([whole], [whole, { dx: 0.25 }])).toEqual([false, 'spacing']);
    expect(await outcome([whole], [whole, { nodal: 1 }])).toEqual([false, 'grids']);
    expect(await outcome([whole], [whole, { ghosts: 1, ghostValue: NaN }])).toEqual([false, 'ghost-nan', 'ghost-nan']);
  });

  test('no variable in common', () => {
    return expect(outcome([whole], [whole, { names: ['other'] }], { allowMissing: true })).rejects.toThrow(
      'no values in common',
    );
  });
});

describe('arrays', () => {
  const files = {
    'a.npy': npy(Float32Array.of(1, 2, 3, 4, 5, 0), { shape: [2, 3] }),
    'b.npy': npy(Float32Array.of(1, 4 + 2 ** -20, 2, 5, 3, 0), { shape: [2, 3], fortran: true }),
    'minus.npy': npy(Float32Array.of(1, 2, 3, 4, 5, -0), { shape: [2, 3] }),
    'flat.npy': npy(Float32Array.of(1, 2, 3, 4, 5, 0)),
    'nan.npy': npy(Float32Array.of(NaN)),
    'a.bin': bytes(Float64Array.of(1, 2, 3, 4)).swap64(),
    'b.bin': bytes(Float64Array.of(1, 2, 3, 5)).swap64(),
    'loose.json': '{ "fields": { "a": { "ulps": 2 } } }',
    'stray.json': '{ "fields": { "aa": { "ulps": 2 } } }',
  };

  test.each([
    [
      '--ulps 1 a.npy b.npy',
      1,
      'a: last-bit noise in 1 of 6 zones, at most 2 ULPs; worst: a[1, 0] is 4.000001, expected 4',
    ],
    ['--tolerances loose.json a.npy b.npy', 0, 'FILES AGREE'],
    ['--tolerances stray.json a.npy b.npy', 2, 'Did you mean "a"?'],
    ['-r 2e-7 a.npy b.npy', 0, 'AGREE to specified tolerances'],
    ['-r 2e-7 --per-zone a.npy b.npy', 1, 'FAILED'],
    ['a.npy minus.npy', 0, 'FILES AGREE'],
    ['--bitwise a.npy minus.npy', 1, 'a[1, 2] is -0, expected 0'],
    ['a.npy flat.npy', 1, 'a has the shape (2, 3) in A and (6) in B'],
    ['nan.npy nan.npy', 1, 'NaN in 1 of 1 zone'],
    ['--allow-nan nan.npy nan.npy', 0, 'FILES AGREE'],
    ['--dtype >f8 --shape 2,2 a.bin b.bin', 1, 'a.bin[1, 1] is 5, expected 4'],
    ['a.bin b.bin', 2, 'give its type with --dtype'],
    ['a.npy absent', 2, 'Cannot read absent'],
    ['-r 1e-6x a.npy b.npy', 2, 'Give a number'],
  ])('compare %s', async (args, exit, message) => {
    const { code, stdout, stderr } = await compare(scratch(files), ...args.split(' '));
    expect(stdout + stderr).toContain(message);
    expect(code).toBe(exit);
  });

  test('folders are matched by name, and files of no known format byte for byte', async () => {
    const cwd = scratch({
      'a/run.npz': await npz({ x: files['a.npy'] }),
      'b/run/x.npy': files['b.npy'],
      'a/log': '1',
      'b/log': '2',
      'b/extra.npy': files['a.npy'],
    });
    for (const side of 'ab') writePlot(join(cwd, side, 'plt0'), [[[[0], [3]]]]);
    const { code, stdout } = await compare(cwd, '-r', '0.5', '--json', '-', 'a', 'b');
    const { sections, discrepancies } = JSON.parse(stdout);
    expect(sections.flatMap(({ fields }) => fields.map(({ name, passed }) => `${name} ${passed}`))).toEqual([
      'rho true',
      'Y(H 2) true',
      'log false',
      'run/x true',
    ]);
    expect([code, discrepancies]).toEqual([
      1,
      [{ kind: 'missing', what: 'array', name: 'extra', from: 'A', allowed: false }],
    ]);
    expect((await compare(cwd, '-r', '0.5', '--ignore', 'log', '--ignore', 'extra', 'a', 'b')).code).toBe(0);
  });
});
