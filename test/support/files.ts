// Writes NumPy files and plotfiles from the formats' descriptions, sharing no code with the readers.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';

export const bytes = (array) => Buffer.from(array.buffer.slice(array.byteOffset, array.byteOffset + array.byteLength));

export function npyWithHeader(text, data, version = 1) {
  const header = Buffer.from(`${text}\n`);
  const length = Buffer.alloc(version === 1 ? 2 : 4);
  length.writeUIntLE(header.length, 0, length.length);
  return Buffer.concat([Buffer.from('\x93NUMPY', 'latin1'), Buffer.of(version, 0), length, header, bytes(data)]);
}

export function npy(data, { descr = `'<f${data.BYTES_PER_ELEMENT}'`, shape = [data.length], fortran = false } = {}) {
  const order = fortran ? 'True' : 'False';
  return npyWithHeader(
    `{'descr': ${descr}, 'fortran_order': ${order}, 'shape': (${shape.map((n) => `${n}, `).join('')}), }`,
    data,
  );
}

export function npz(members, options = {}) {
  const zip = new ZipFile();
  for (const [name, data] of Object.entries(members)) zip.addBuffer(data, `${name}.npy`, options);
  zip.end();
  return buffer(zip.outputStream);
}

function cellsOf([lo, hi]) {
  const cells = [];
  for (let k = lo[2] ?? 0; k <= (hi[2] ?? 0); k++) {
    for (let j = lo[1] ?? 0; j <= (hi[1] ?? 0); j++) for (let i = lo[0]; i <= hi[0]; i++) cells.push([i, j, k]);
  }
  return cells;
}

export const ramp = ([i, j, k], variable, level) => 1 + i + 64 * j + 4096 * k + variable / 2 + level / 4;

/** `levels` lists each level's boxes as [lo, hi]. Boxes are stored in reverse, shared out over two files. */
export function writePlot(folder, levels, options = {}) {
  const { names = ['rho', 'Y(H 2)'], value = ramp, version = 1, width = 8, bigEndian = false } = options;
  const { ghosts = 0, ghostValue = -999, nodal = 0, dx = 0.5, tail = '' } = options;
  const zeros = levels[0][0][0].map(() => 0);
  const boxText = ([lo, hi]) => `((${lo}) (${hi}) (${zeros.map(() => nodal)}))`;
  const order = Array.from({ length: width }, (_, byte) => (bigEndian ? byte + 1 : width - byte)).join(' ');
  const descriptor = `((8, (${width === 8 ? '64 11 52 0 1 12 0 1023' : '32 8 23 0 1 9 0 127'})),(${width}, (${order})))`;
  const top = zeros.map((_, axis) => Math.max(...levels[0].map(([, hi]) => hi[axis] + 1 - nodal)));
  const header = [
    ...['HyperCLaw-V1.1', names.length, ...names, zeros.length, 0.25, levels.length - 1],
    ...[zeros.join(' '), top.map((n) => n * dx).join(' '), '2 '.repeat(levels.length - 1)],
    levels.map((_, level) => `((${zeros}) (${top.map((n) => n * 2 ** level - 1)}) (${zeros}))`).join(' '),
    '7 '.repeat(levels.length),
    ...levels.map((_, level) => zeros.map(() => dx / 2 ** level).join(' ')),
    ...[0, 0],
  ];
  for (const [level, boxes] of levels.entries()) {
    header.push(
      `${level} ${boxes.length} 0.25`,
      7,
      ...boxes.flatMap(() => zeros.map(() => '0 1')),
      `Level_${level}/Cell`,
    );
    const files = [Buffer.alloc(0), Buffer.alloc(0)];
    const places = [];
    for (const [index, [lo, hi]] of [...boxes.entries()].reverse()) {
      const width3 = (axis) => (Array.isArray(ghosts) ? ghosts[axis] : ghosts);
      const grown = [lo.map((n, axis) => n - width3(axis)), hi.map((n, axis) => n + width3(axis))];
      const valid = (cell) => lo.every((low, axis) => cell[axis] >= low && cell[axis] <= hi[axis]);
      const values = names.flatMap((_, variable) =>
        cellsOf(grown).map((cell) => (valid(cell) ? value(cell, variable, level) : ghostValue)),
      );
      const data = bytes(new (width === 8 ? Float64Array : Float32Array)(values));
      if (bigEndian) data[`swap${8 * width}`]();
      const line = version === 1 ? `FAB ${descriptor}${boxText(grown)} ${names.length}\n` : '';
      places[index] = `FabOnDisk: Cell_D_0000${index % 2} ${files[index % 2].length}`;
      files[index % 2] = Buffer.concat([files[index % 2], Buffer.from(line), data]);
    }
    const row = 'nan,'.repeat(names.length);
    const perBox = ['', `${boxes.length},${names.length}`, ...boxes.map(() => row)];
    const ending = {
      1: [...perBox, ...perBox],
      2: ['', descriptor],
      3: [...perBox, ...perBox, descriptor],
      4: ['', row, row, descriptor],
    };
    const index = [
      version,
      1,
      names.length,
      Array.isArray(ghosts) ? `(${ghosts})` : ghosts,
      `(${boxes.length} 0`,
      ...boxes.map(boxText),
      ')',
      boxes.length,
      ...places,
      ...ending[version],
      '',
    ];
    mkdirSync(join(folder, `Level_${level}`), { recursive: true });
    writeFileSync(join(folder, `Level_${level}/Cell_H`), index.join('\n'));
    for (const [number, data] of files.entries())
      writeFileSync(join(folder, `Level_${level}/Cell_D_0000${number}`), data);
  }
  writeFileSync(join(folder, 'Header'), `${header.join('\n')}\n${tail}`);
  return folder;
}
