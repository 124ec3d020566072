import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DetcheckError } from '../../src/base/errors.js';
import { compareFieldSets } from '../../src/compare/fields.js';
import { loadFields, saveFields } from '../../src/formats/fields.js';
import { readRawDump } from '../../src/formats/raw-dump.js';
import { fieldOf, numbersOf } from '../../src/numeric/elements.js';
import { scratch } from '../support/cli.js';
import { bytes, npy, npyWithHeader, npz } from '../support/files.js';

async function load(contents, name = 'x.npy') {
  const fields = await loadFields(join(scratch({ [name]: contents }), name));
  return Object.fromEntries(fields.map((field) => [field.name, [...numbersOf(field)]]));
}

const record = npy(Buffer.from([7, 0xee, 0, 1, 0, 2, 9]), {
  descr: `[('a', '|u1'), ('', '|V1'), (('title', "it's"), '>i2', (2,)), ('n', [('b', '|b1')])]`,
  shape: [1],
});

test.each([
  ['big-endian', npy(bytes(Float64Array.of(1.5, -2)).swap64(), { descr: "'>f8'", shape: [2] }), { x: [1.5, -2] }],
  ['halves', npy(Uint16Array.of(0x3c00, 0xc000)), { x: [1, -2] }],
  ['complex', npy(Float32Array.of(1, 2, 3, 4), { descr: "'<c8'", shape: [2] }), { 'x.re': [1, 3], 'x.im': [2, 4] }],
  [
    'Fortran order',
    npy(Float32Array.of(1, 4, 2, 5, 3, 6), { shape: [2, 1, 3], fortran: true }),
    { x: [1, 2, 3, 4, 5, 6] },
  ],
  ['a scalar', npy(Float64Array.of(3), { shape: [] }), { x: [3] }],
  ['no values', npy(Float64Array.of(), { shape: [0, 3] }), { x: [] }],
  ['records', record, { 'x.a': [7], "x.it's.0": [1], "x.it's.1": [2], 'x.n.b': [9] }],
  [
    'Python 2',
    npyWithHeader("{'shape': (1L, 1L), 'fortran_order': False, 'descr': '<i4'}", Int32Array.of(5), 2),
    { x: [5] },
  ],
  [
    'version 3',
    npyWithHeader("{'descr': [('ρ', '<u4')], 'fortran_order': False, 'shape': (1,)}", Int32Array.of(5), 3),
    { 'x.ρ': [5] },
  ],
])('reads %s', async (_, contents, expected) => expect(await load(contents)).toEqual(expected));

test.each([{ compress: true }, { compress: false, forceZip64Format: true }])(
  'reads an archive with %j',
  async (options) => {
    const long = Float64Array.from({ length: 50000 }, (_, index) => index);
    const archive = await npz({ short: npy(Float32Array.of(1)), long: npy(long) }, options);
    expect(await load(archive, 'x.npz')).toEqual({ short: [1], long: [...long] });
  },
);

test.each([
  [npy(Float32Array.of(1), { descr: "'|O'" }), 'x.npy holds pickled Python objects'],
  [npy(Float32Array.of(1), { descr: "[('a', '|O')]" }), 'x.npy holds pickled Python objects'],
  [npy(Float32Array.of(1), { descr: "'<f16'" }), 'has the type "<f16"'],
  [
    npy(Float32Array.of(1), { shape: [1e9, 1e6] }),
    'x.npy is truncated: its header claims 4000000000000000 bytes of data, and it holds 4.',
  ],
  [npy(Float32Array.of(1, 2), { shape: [1] }), 'holds more than one array'],
  [npy(Float32Array.of(1), { descr: "[('a', '<f4', (1000000000,))]" }), 'beyond the limit'],
  [npyWithHeader("__import__('os')", Float32Array.of(1)), 'damaged header'],
  [npyWithHeader(' '.repeat(70000), Float32Array.of(1), 2), 'beyond the limit of 64 KiB'],
  ['plain text', 'x.npy is not a NumPy file'],
])('refuses a bad file (%#)', (contents, message) => expect(load(contents)).rejects.toThrow(message));

test('refuses a ZIP bomb, a member that lies about its size, and a damaged one', async () => {
  const archive = await npz({ x: npy(new Float64Array(100000)) });
  const claiming = (size) => {
    const copy = Buffer.from(archive);
    copy.writeUInt32LE(size, copy.lastIndexOf('PK\x01\x02') + 24);
    return load(copy, 'x.npz');
  };
  await expect(claiming(2 ** 31)).rejects.toThrow('as a ZIP bomb does');
  await expect(claiming(1000)).rejects.toThrow('too many bytes');
  const stored = await npz({ x: npy(new Float64Array(100)) }, { compress: false });
  await expect(load(stored.fill(1, 500, 501), 'x.npz')).rejects.toThrow('its checksum is wrong');
});

test('a mangled file loads or is refused by name, and never crashes the reader', async () => {
  const folder = scratch();
  const samples = fc.constantFrom(['x.npy', record], ['x.npz', await npz({ a: record, b: npy(Float32Array.of(1)) })]);
  const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from("09()[],'")))), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.asyncProperty(
    samples,
    edits,
    fc.option(fc.nat(400), { freq: 2 }),
    async ([name, sound], changes, length) => {
      const mangled = Buffer.from(sound);
      for (const [at, byte] of changes) mangled[at % mangled.length] = byte;
      writeFileSync(join(folder, name), mangled.subarray(0, length ?? undefined));
      await loadFields(join(folder, name)).catch((error) => {
        expect(error).toBeInstanceOf(DetcheckError);
        expect(error.message).toContain(name);
      });
    },
  );
  await fc.assert(property, { seed: 6, numRuns: Number(process.env.FUZZ_RUNS ?? 600) });
});

test.each(['npy', 'plotfile'])('fields saved as %s load back bit for bit', async (format) => {
  const values = (length) => Float32Array.from({ length }, (_, index) => Math.sin(index));
  const fields = [
    fieldOf('state', values(48), { shape: [4, 3, 2], components: ['ρ', 'Y(H2)'], planar: true }),
    fieldOf('flux', values(48), { shape: [4, 3, 2], components: ['x', 'y'] }),
    fieldOf(
      'count',
      Uint32Array.from({ length: 24 }, (_, index) => 2 ** 32 - 1 - index),
      { shape: [4, 3, 2] },
    ),
    fieldOf('../100% mass', 0.1),
    fieldOf('ids', BigUint64Array.of(2n ** 64n - 1n)),
  ];
  const folder = scratch();
  saveFields(join(folder, 'out'), fields, format);
  expect(readdirSync(folder)).toEqual(['out']);
  const results = compareFieldSets(fields, await loadFields(join(folder, 'out')));
  expect(results.map(({ pattern }) => pattern)).toEqual(Array(7).fill('identical'));
});

test('a raw dump of the wrong length is named', () => {
  const path = join(scratch({ 'sp-m': bytes(Float32Array.of(1, 2, 3)) }), 'sp-m');
  expect(readRawDump(path, 'f32', 3)).toEqual(Float32Array.of(1, 2, 3));
  expect(() => readRawDump(path, 'f32', 6)).toThrow(
    'sp-m holds 12 bytes, half of what is needed: 6 values of f32 take 24.',
  );
  expect(() => readRawDump(path, 'f64')).toThrow('no whole number of f64 values');
});
