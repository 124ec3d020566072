// Saving fields as NumPy files or a plotfile, and loading them back.
import { join } from 'node:path';
import { InputError, UnsupportedError } from '../base/errors.js';
import { checkChoice } from '../base/suggest.js';
import { fieldOf, numbersOf, splitComponents } from '../numeric/elements.js';
import { cellCount, type Field, product } from '../numeric/field.js';
import { replaceFile } from './atomic-file.js';
import { MAX_LOADED_BYTES } from './binary-file.js';
import { fileNameOf, openDataset, stemOf } from './dataset.js';
import { accessing } from './file-errors.js';
import { makeFolder } from './folders.js';
import { encodeNpy } from './npy.js';
import { overlapsOf, shapeOf, volume } from './plotfile/boxes.js';
import { openPlotfile } from './plotfile/header.js';
import { withReaders } from './plotfile/reader.js';
import { writePlotfile } from './plotfile/writer.js';
import { columnBytes, columnName, loadItems, type StoredArray } from './stored-array.js';

export type SaveFormat = 'npy' | 'plotfile';

/** A plotfile has one grid: that of the largest field. Fields that do not fit it go into its folder as `.npy` files. */
export function saveFields(folder: string, fields: readonly Field[], format: SaveFormat): void {
  checkChoice('format', format, ['npy', 'plotfile']);
  const onGrid = format === 'plotfile' ? fieldsOfLargestGrid(fields) : [];
  accessing('write', folder, () => makeFolder(folder));
  for (const field of fields.filter((each) => !onGrid.includes(each))) {
    const path = join(folder, fileNameOf(field.name));
    replaceFile(path, encodeNpy(field), { fsync: false });
  }
  if (onGrid.length > 0) saveAsPlotfile(folder, onGrid);
}

function gridOf(field: Field): readonly number[] {
  return field.shape?.length ? field.shape : [cellCount(field)];
}

function fieldsOfLargestGrid(fields: readonly Field[]): Field[] {
  const fitting = fields.filter(
    (field) => gridOf(field).length <= 3 && field.bytes.length > 0 && !/^[iu]64$/.test(field.type),
  );
  const [largest] = fitting.map(gridOf).sort((a, b) => b.length - a.length || product(b) - product(a));
  if (!largest)
    throw new UnsupportedError('No output has the one to three dimensions of a plotfile. Save them as NumPy files.');
  return fitting.filter((field) => gridOf(field).join() === largest.join());
}

/** The grid is given cubic cells, and a longest side of 1. */
function saveAsPlotfile(folder: string, fields: readonly Field[]): void {
  const variables = fields.flatMap(splitComponents);
  const unfit = variables.find(({ name }) => !/^\S(.*\S)?$/.test(name));
  if (unfit) throw new InputError(`${JSON.stringify(unfit.name)} cannot name a variable of a plotfile.`);
  const shape = gridOf(fields[0]);
  const size = 1 / Math.max(...shape);
  const domain = { lo: [0, 0, 0], hi: [0, 1, 2].map((axis) => (shape[axis] ?? 1) - 1) };
  writePlotfile(folder, {
    names: variables.map(({ name }) => name),
    type: variables.every(({ type }) => type === 'f32') ? 'f32' : 'f64',
    dimensions: shape.length,
    time: 0,
    lowCorner: shape.map(() => 0),
    highCorner: shape.map((cells) => cells * size),
    coordinates: 0,
    levels: [{ domain, boxes: [domain], spacing: shape.map(() => size), step: 0 }],
    values: (_level, _box, variable) => numbersOf(variables[variable]),
  });
}

/** Loads an `.npy` or `.npz` file, a plotfile of one level, or a folder of NumPy files. Components come as `field.component`. */
export async function loadFields(path: string): Promise<Field[]> {
  const { plotfiles, arrays } = await openDataset(path);
  const fields = plotfiles.has('') ? plotfileFields(path) : [];
  for (const [name, entry] of arrays) {
    if (!entry.opaque) fields.push(...(await arrayFields(name || stemOf(path), await entry.open())));
  }
  if (fields.length === 0) throw new InputError(`${path} is not a plotfile, a NumPy file or a folder of NumPy files.`);
  return fields;
}

async function arrayFields(name: string, array: StoredArray): Promise<Field[]> {
  const items = await loadItems(array);
  return array.columns.map((column) => ({
    name: columnName(name, column),
    type: column.type,
    shape: array.shape.toReversed(),
    bytes: columnBytes(items, array.itemBytes, column),
  }));
}

function plotfileFields(path: string): Field[] {
  const { dimensions, levels } = openPlotfile(path);
  if (levels.length > 1)
    throw new UnsupportedError(
      `${path} has ${levels.length} levels, and only a plotfile of one can be loaded as fields.`,
    );
  const [{ domain, sets }] = levels;
  return withReaders((reader) =>
    sets.flatMap(({ names, nodal, type, fabs }) => {
      const whole = { lo: domain.lo, hi: domain.hi.map((index, axis) => index + nodal[axis]) };
      const boxes = fabs.map(({ box }) => box);
      const enoughCells = volume(whole) <= boxes.reduce((cells, box) => cells + volume(box), 0);
      const cover = enoughCells ? overlapsOf([whole], boxes) : undefined;
      if (!cover?.covered) throw new InputError(`The boxes of ${path} do not cover its domain.`);
      if (8 * volume(whole) > MAX_LOADED_BYTES)
        throw new UnsupportedError(`${path} is over the limit of 2 GiB for a loaded field.`);
      return names.map((name, variable) => {
        const values = new (type === 'f32' ? Float32Array : Float64Array)(volume(whole));
        for (const { region, other } of cover.overlaps[0]) reader.copy(fabs[other], variable, region, values, whole);
        return fieldOf(name, values, { shape: shapeOf(whole).slice(0, dimensions) });
      });
    }),
  );
}
