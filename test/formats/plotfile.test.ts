import { cpSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DetcheckError } from '../../src/base/errors.js';
import { compareFiles } from '../../src/compare/files.js';
import { loadFields } from '../../src/formats/fields.js';
import { openPlotfile } from '../../src/formats/plotfile/header.js';
import { numbersOf } from '../../src/numeric/elements.js';
import { scratch } from '../support/cli.js';
import { ramp, writePlot } from '../support/files.js';

const halves = [
  [
    [0, 0, 0],
    [1, 2, 1],
  ],
  [
    [2, 0, 0],
    [3, 2, 1],
  ],
];

function edit(folder, file, from, to) {
  const text = readFileSync(join(folder, file), 'latin1');
  writeFileSync(join(folder, file), text.replace(from, to), 'latin1');
}

test('reads every dimension, version, precision, byte order and ghost width', async () => {
  const folder = scratch();
  const shapes = fc.array(fc.integer({ min: 3, max: 6 }), { minLength: 1, maxLength: 3 });
  const formats = fc.record({
    version: fc.constantFrom(1, 2, 3, 4),
    width: fc.constantFrom(4, 8),
    bigEndian: fc.boolean(),
    nodal: fc.nat(1),
    ghosts: fc.constantFrom(0, 2, [1, 0, 2]),
  });
  const property = fc.asyncProperty(shapes, formats, async (shape, format) => {
    const [lo, hi] = [shape.map(() => 0), shape.map((extent) => extent - 1)];
    const ghosts = Array.isArray(format.ghosts) ? format.ghosts.slice(0, shape.length) : format.ghosts;
    writePlot(
      folder,
      [
        [
          [lo, hi.with(0, format.nodal)],
          [lo.with(0, 1), hi],
        ],
      ],
      { ...format, ghosts },
    );
    const [, field] = await loadFields(folder);
    const [nx, ny = 1] = shape;
    expect(field).toMatchObject({ name: 'Y(H 2)', shape, type: `f${8 * format.width}` });
    expect(numbersOf(field)).toEqual(
      numbersOf(field).map((_, at) => ramp([at % nx, Math.floor(at / nx) % ny, Math.floor(at / nx / ny)], 1, 0)),
    );
  });
  await fc.assert(property, { seed: 6, numRuns: 80 });
});

test('finds one changed zone in a box larger than the read buffer, whatever the other grids', async () => {
  const a = writePlot(
    scratch(),
    [
      [
        [
          [0, 0, 0],
          [47, 39, 39],
        ],
      ],
    ],
    { names: ['rho'], ghosts: 1, bigEndian: true },
  );
  const value = (cell) => ramp(cell, 0, 0) + (cell.join() === '31,7,38' ? 0.5 : 0);
  const b = writePlot(
    scratch(),
    [
      [
        [
          [20, 0, 0],
          [47, 39, 39],
        ],
        [
          [0, 0, 0],
          [19, 39, 39],
        ],
      ],
    ],
    { names: ['rho'], width: 4, value },
  );
  const { sections } = await compareFiles(a, b, { allowDifferentGrids: true });
  expect(sections[0].fields[0]).toMatchObject({
    count: 48 * 40 * 40,
    mismatches: 1,
    worst: { label: 'rho[31, 7, 38]' },
  });
});

test('compares the sets of variables that the end of the header announces', async () => {
  const [a, b] = [0, 1].map((shift) => {
    const folder = writePlot(scratch(), [halves], { tail: '1\n1\nnu\nLevel_0/nodes/Cell\n' });
    const nodes = writePlot(
      scratch(),
      [
        [
          [
            [0, 0, 0],
            [4, 3, 2],
          ],
        ],
      ],
      { names: ['nu'], nodal: 1, value: () => shift },
    );
    cpSync(join(nodes, 'Level_0'), join(folder, 'Level_0/nodes'), { recursive: true });
    return folder;
  });
  const { sections } = await compareFiles(a, b);
  expect(sections[0].fields.map(({ name, mismatches }) => [name, mismatches])).toEqual([
    ['rho', 0],
    ['Y(H 2)', 0],
    ['nu', 60],
  ]);
});

test('CRLF, spare ratios, free text at the end and repeated names are all read', () => {
  const folder = writePlot(scratch(), [halves, halves], { names: ['a', 'a'], tail: 'written by hand\n' });
  edit(folder, 'Header', '\n2 \n', '\n2 2 2\n');
  for (const file of ['Header', 'Level_1/Cell_H']) edit(folder, file, /\n/g, '\r\n');
  expect(openPlotfile(folder).levels[1].sets[0].names).toEqual(['a', 'a#2']);
});

test.each([
  ['Header', 'HyperCLaw-V1.1', 'CheckPointVersion_1.0', 'is a checkpoint'],
  ['Header', '\n2\nrho', '\n999999999999\nrho', 'the file is truncated'],
  ['Header', 'Level_0/Cell', '../other/Cell', 'the path ../other/Cell leaves the plotfile'],
  ['Level_0/Cell_H', 'Cell_D_00001', '/data/Cell_D', 'leaves the plotfile'],
  ['Level_0/Cell_H', 'Cell_D_00001', 'Cell_D_00000', 'puts two boxes at byte 0'],
  ['Level_0/Cell_H', '(2 0', '(3 0', 'Cell_H:5: the number of boxes is 3, but must be 2'],
  ['Level_0/Cell_H', '(3,2,1)', '(3,2,2)', 'Cell_D_00001, byte 0: the box differs'],
  ['Level_0/Cell_D_00000', 'FAB ', 'FAB:', 'obsolete ASCII'],
  ['Level_0/Cell_D_00000', '8 7 6 5', '7 8 5 6', 'is not little- or big-endian'],
])('%s with %j changed to %j is refused', (file, from, to, message) => {
  const folder = writePlot(scratch(), [halves]);
  edit(folder, file, from, to);
  expect(() => openPlotfile(folder)).toThrow(message);
});

test('a short, absent or overclaimed data file is refused before any comparing', () => {
  const folder = writePlot(scratch(), [halves], { version: 2 });
  truncateSync(join(folder, 'Level_0/Cell_D_00001'), 191);
  expect(() => openPlotfile(folder)).toThrow(
    'Cell_D_00001 is truncated: its index claims 192 bytes, and it holds 191.',
  );
  edit(folder, 'Level_0/Cell_H', '(1,2,1)', '(2000000000,2000000000,1)');
  expect(() => openPlotfile(folder)).toThrow('Cell_D_00000 is truncated');
  rmSync(join(folder, 'Level_0/Cell_D_00000'));
  expect(() => openPlotfile(folder)).toThrow('Cell_D_00000: no such file');
});

test('a mangled plotfile compares or is refused by name, and never crashes the reader', async () => {
  const sound = writePlot(scratch(), [halves, halves]);
  const folders = [1, 3].map((version) => writePlot(scratch(), [halves, halves], { version, ghosts: 1 }));
  const junk = fc.constantFrom(
    '',
    '-',
    '0',
    '9',
    '2000000000',
    '99999999999999999999',
    '(',
    ')',
    ',',
    '\n',
    ' ',
    'nan',
    '.',
    '/',
    '\0',
    'é',
  );
  const files = fc.constantFrom('Header', 'Level_1/Cell_H', 'Level_0/Cell_D_00000');
  const property = fc.asyncProperty(
    fc.constantFrom(...folders),
    files,
    fc.nat(330),
    fc.constantFrom(0, 1, 2, 9999),
    junk,
    async (folder, file, at, removed, text) => {
      const original = readFileSync(join(folder, file));
      writeFileSync(
        join(folder, file),
        Buffer.concat([original.subarray(0, at), Buffer.from(text), original.subarray(at + removed)]),
      );
      const error = await compareFiles(folder, sound, { allowDifferentGrids: true }).then(
        () => undefined,
        (thrown) => thrown,
      );
      writeFileSync(join(folder, file), original);
      if (!error) return;
      expect(error).toBeInstanceOf(DetcheckError);
      expect(error.message).toContain(folder);
    },
  );
  await fc.assert(property, { seed: 6, numRuns: Number(process.env.FUZZ_RUNS ?? 600) });
});
