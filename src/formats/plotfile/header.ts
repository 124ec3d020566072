// Opens an AMReX plotfile: parses its text files, and checks that the data files hold what those claim.
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { getOrCreate } from '../../base/collections.js';
import { InputError, UnsupportedError } from '../../base/errors.js';
import { ELEMENT_BYTES } from '../../numeric/field.js';
import { type BinaryFile, fileSize, withFile } from '../binary-file.js';
import { readText } from '../text-file.js';
import { type Box, sameBox, volume } from './boxes.js';
import { type RealFormat, Scanner } from './scanner.js';

const MAX_TEXT_BYTES = 2 ** 28;
const MAX_LEVEL = 63;
const MAX_FAB_LINE_BYTES = 512;

/** The data of one box. */
export interface Fab {
  box: Box;
  /** The box with its ghost cells. */
  stored: Box;
  path: string;
  dataOffset: number;
  byteLength: number;
  format: RealFormat;
}

/** Variables that share their boxes on one level. */
export interface Patches {
  indexPath: string;
  names: string[];
  /** For each axis, 1 if the values lie on nodes. */
  nodal: number[];
  type: RealFormat['type'];
  fabs: Fab[];
}

export interface LevelGeometry {
  domain: Box;
  spacing: number[];
  step: number;
}

export interface Level extends LevelGeometry {
  /** The main variables, then any sets that the end of the header announces, such as nodal ones. */
  sets: Patches[];
}

export interface Geometry {
  dimensions: number;
  time: number;
  lowCorner: number[];
  highCorner: number[];
  coordinates: number;
}

export interface Plotfile extends Geometry {
  path: string;
  levels: Level[];
}

export function isPlotfile(path: string): boolean {
  return existsSync(join(path, 'Header'));
}

export function variableNames(plotfile: Plotfile): string[] {
  return plotfile.levels[0].sets.flatMap(({ names }) => names);
}

/** The paths of the files that make it up. */
export function filesOf({ path, levels }: Plotfile): string[] {
  const parts = levels
    .flatMap(({ sets }) => sets)
    .flatMap(({ indexPath, fabs }) => [indexPath, ...fabs.map((fab) => fab.path)]);
  return [join(path, 'Header'), ...parts];
}

function scannerOf(path: string): Scanner {
  if (fileSize(path) > MAX_TEXT_BYTES) {
    throw new UnsupportedError(`${path} is over the limit of 256 MiB for a plotfile's text.`);
  }
  return new Scanner(readText(path), (line) => `${path}:${line}`);
}

function readPath(folder: string, text: Scanner): string {
  const path = text.word('a path');
  if (isAbsolute(path) || path.split(/[\\/]/).includes('..')) text.fail(`the path ${path} leaves the plotfile`);
  return join(folder, path);
}

function readNames(text: Scanner): string[] {
  return text.list(text.integer('the number of variables', 1), () => text.line("a variable's name"));
}

export function openPlotfile(path: string): Plotfile {
  const text: Scanner = scannerOf(join(path, 'Header'));
  if (text.line('the version').startsWith('CheckPoint')) {
    throw new InputError(`${path} is a checkpoint, not a plotfile.`);
  }
  const names = readNames(text);
  const dimensions = text.integer('the number of dimensions', 1, 3);
  const [time] = text.reals(1, 'the time');
  const levelCount = text.integer('the finest level', 0, MAX_LEVEL) + 1;
  const [lowCorner, highCorner] = text.list(2, () => text.reals(dimensions, 'a corner of the domain'));
  // Real files hold spare ratios, and the domains give them all anyway.
  while (!text.sees('(')) text.integer('a refinement ratio');
  const domains = text.list(levelCount, () => text.box(dimensions).box);
  const steps = text.list(levelCount, () => text.integer('a step count', -1));
  const spacings = text.list(levelCount, () => text.reals(dimensions, 'a cell size'));
  if (!spacings.flat().every((size) => size > 0 && size < Infinity)) text.fail('a cell size is not positive');
  const coordinates = text.integer('the coordinate system', -1);
  text.integer('the boundary width');

  const levels = text.list(levelCount, (level): Level => {
    text.integer('the level', level, level);
    const boxCount = text.integer('the number of boxes');
    text.reals(2, "the level's time and step");
    text.reals(2 * dimensions * boxCount, "a box's bounds");
    const sets = [readPatches(readPath(path, text), names, dimensions, boxCount)];
    return { domain: domains[level], spacing: spacings[level], step: steps[level], sets };
  });
  for (const set of announcedSets(text, path, levelCount)) {
    for (const [level, prefix] of set.prefixes.entries()) {
      levels[level].sets.push(readPatches(prefix, set.names, dimensions));
    }
  }
  numberRepeatedNames(levels[0].sets);
  return { path, dimensions, time, lowCorner, highCorner, coordinates, levels };
}

/** Some codes end the header with further sets of variables. Other text there means nothing to AMReX either. */
function announcedSets(text: Scanner, folder: string, levelCount: number): { names: string[]; prefixes: string[] }[] {
  const sets: { names: string[]; prefixes: string[] }[] = [];
  if (!/^\d+\s+\d+\s.*\sLevel_\d+\//s.test(text.rest())) return sets;
  text.integer('the number of further sets');
  while (!text.atEnd()) {
    sets.push({ names: readNames(text), prefixes: text.list(levelCount, () => readPath(folder, text)) });
  }
  return sets;
}

/** Variables are matched by name, so a second `phi` becomes `phi#2`. All levels share these lists. */
function numberRepeatedNames(sets: readonly Patches[]): void {
  const taken = new Set<string>();
  const uses = new Map<string, number>();
  for (const { names } of sets) {
    for (const [index, name] of names.entries()) {
      while (taken.has(names[index])) {
        uses.set(name, (uses.get(name) ?? 1) + 1);
        names[index] = `${name}#${uses.get(name)}`;
      }
      taken.add(names[index]);
    }
  }
}

function readPatches(prefix: string, names: string[], dimensions: number, boxCount?: number): Patches {
  const text: Scanner = scannerOf(`${prefix}_H`);
  const version = text.integer('the version', 1, 4);
  text.integer('the way files are shared');
  text.integer('the number of variables', names.length, names.length);
  const ghosts = text.sees('(')
    ? text.tuple(dimensions, 'the ghost widths')
    : Array<number>(dimensions).fill(text.integer('the ghost width'));
  if (ghosts.some((width) => width < 0)) text.fail('a ghost width is negative');
  text.skip('(');
  const count = text.integer('the number of boxes', boxCount, boxCount);
  text.integer('a zero');
  let nodal = [0, 0, 0];
  const boxes = text.list(count, () => {
    const entry = text.box(dimensions);
    nodal = entry.nodal;
    return entry.box;
  });
  text.skip(')');
  text.integer('the number of boxes', count, count);

  const format = version === 1 ? undefined : text.lookAtLast('((', () => text.realFormat());
  const grown = (corner: number[], sign: number): number[] =>
    corner.map((index, axis) => index + sign * (ghosts[axis] ?? 0));
  const byFile = new Map<string, { index: number; offset: number }[]>();
  for (const index of boxes.keys()) {
    text.skip('FabOnDisk:');
    const path = readPath(dirname(prefix), text);
    getOrCreate(byFile, path, () => []).push({ index, offset: text.integer('an offset') });
  }

  const fabs = Array<Fab>(count);
  for (const [path, places] of byFile) {
    withFile(path, (file) => {
      let end = 0;
      for (const { index, offset } of places.sort((a, b) => a.offset - b.offset)) {
        if (offset < end) throw new InputError(`${path} is damaged: its index puts two boxes at byte ${offset}.`);
        const box = boxes[index];
        const stored = ghosts.some(Boolean) ? { lo: grown(box.lo, -1), hi: grown(box.hi, 1) } : box;
        const data = format
          ? { format, dataOffset: offset }
          : readFabLine(file, offset, stored, names.length, dimensions);
        const byteLength = volume(stored) * names.length * ELEMENT_BYTES[data.format.type];
        end = data.dataOffset + byteLength;
        if (end > file.size) {
          throw new InputError(`${path} is truncated: its index claims ${end} bytes, and it holds ${file.size}.`);
        }
        fabs[index] = { box, stored, path, byteLength, ...data };
      }
    });
  }
  const type = fabs[0]?.format.type ?? 'f64';
  if (fabs.some((fab) => fab.format.type !== type)) {
    throw new UnsupportedError(`The boxes of ${prefix}_H mix single and double precision.`);
  }
  return { indexPath: `${prefix}_H`, names, nodal, type, fabs };
}

/** In version 1 a line of text heads each box's values. */
function readFabLine(
  file: BinaryFile,
  offset: number,
  stored: Box,
  variables: number,
  dimensions: number,
): Pick<Fab, 'format' | 'dataOffset'> {
  const place = `${file.path}, byte ${offset}`;
  const text = new Scanner(file.peek(offset, MAX_FAB_LINE_BYTES).toString('latin1'), () => place);
  if (text.sees('FAB:')) throw new UnsupportedError(`${place}: the obsolete ASCII and 8-bit formats are not read.`);
  text.skip('FAB');
  const format = text.realFormat();
  if (!sameBox(text.box(dimensions).box, stored)) text.fail('the box differs from the one in the index');
  text.integer('the number of variables', variables, variables);
  text.skipLine();
  return { format, dataOffset: offset + text.position };
}
