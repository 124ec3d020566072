// Writes an AMReX plotfile, a box at a time: version 1, no ghost cells, one data file per level.
import { appendFileSync, closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bytesOf } from '../../numeric/elements.js';
import { accessing } from '../file-errors.js';
import { makeFolder } from '../folders.js';
import { type Box, extent } from './boxes.js';
import type { Geometry, LevelGeometry } from './header.js';

const DESCRIPTORS = {
  f32: '((8, (32 8 23 0 1 9 0 127)),(4, (4 3 2 1)))',
  f64: '((8, (64 11 52 0 1 12 0 1023)),(8, (8 7 6 5 4 3 2 1)))',
};

export interface PlotfilePlan extends Geometry {
  names: string[];
  type: 'f32' | 'f64';
  nodal?: number[];
  levels: (LevelGeometry & { boxes: Box[] })[];
  /** The values of one variable on one box, x fastest. */
  values(level: number, boxIndex: number, variable: number): Float32Array | Float64Array;
}

export function writePlotfile(folder: string, plan: PlotfilePlan): void {
  accessing('write', folder, () => {
    for (const level of plan.levels.keys()) writeLevel(join(folder, `Level_${level}`), plan, level);
    // Last, so that an interrupted write is not taken for a plotfile.
    writeFileSync(join(folder, 'Header'), headerText(plan));
  });
}

function boxText({ lo, hi }: Box, dimensions: number, nodal = [0, 0, 0]): string {
  return `(${[lo, hi, nodal].map((tuple) => `(${tuple.slice(0, dimensions)})`).join(' ')})`;
}

function headerText({
  names,
  dimensions,
  time,
  lowCorner,
  highCorner,
  coordinates,
  levels,
  nodal,
}: PlotfilePlan): string {
  const row = (values: readonly (number | string)[]): string => values.map((value) => `${value} `).join('');
  const levelLines = levels.flatMap(({ boxes, domain, spacing, step }, level) => [
    `${level} ${boxes.length} ${time}`,
    step,
    ...boxes.flatMap(({ lo, hi }) =>
      spacing.map((size, axis) =>
        [lo[axis], hi[axis] + 1 - (nodal?.[axis] ?? 0)]
          .map((index) => lowCorner[axis] + (index - domain.lo[axis]) * size)
          .join(' '),
      ),
    ),
    `Level_${level}/Cell`,
  ]);
  return [
    'HyperCLaw-V1.1',
    names.length,
    ...names,
    dimensions,
    time,
    levels.length - 1,
    row(lowCorner),
    row(highCorner),
    row(levels.slice(1).map(({ domain }, coarser) => extent(domain, 0) / extent(levels[coarser].domain, 0))),
    row(levels.map(({ domain }) => boxText(domain, dimensions))),
    row(levels.map(({ step }) => step)),
    ...levels.map(({ spacing }) => row(spacing)),
    coordinates,
    0,
    ...levelLines,
    '',
  ].join('\n');
}

function writeLevel(folder: string, plan: PlotfilePlan, level: number): void {
  const { names, type, dimensions, nodal } = plan;
  const boxes = plan.levels[level].boxes.map((box) => boxText(box, dimensions, nodal));
  const [places, minima, maxima]: string[][] = [[], [], []];
  makeFolder(folder);
  const file = openSync(join(folder, 'Cell_D_00000'), 'w');
  let offset = 0;
  const append = (bytes: Uint8Array): void => {
    appendFileSync(file, bytes);
    offset += bytes.length;
  };
  try {
    for (const [boxIndex, box] of boxes.entries()) {
      places.push(`FabOnDisk: Cell_D_00000 ${offset}`);
      append(Buffer.from(`FAB ${DESCRIPTORS[type]}${box} ${names.length}\n`));
      const ranges = names.map((_, variable) => {
        const values = plan.values(level, boxIndex, variable);
        append(bytesOf(type === 'f32' ? new Float32Array(values) : new Float64Array(values)));
        return finiteRange(values);
      });
      minima.push(ranges.map(({ min }) => `${min.toExponential(17)},`).join(''));
      maxima.push(ranges.map(({ max }) => `${max.toExponential(17)},`).join(''));
    }
  } finally {
    closeSync(file);
  }
  const table = (rows: string[]): string[] => ['', `${boxes.length},${names.length}`, ...rows];
  const lines = [
    1,
    1,
    names.length,
    0,
    `(${boxes.length} 0`,
    ...boxes,
    ')',
    boxes.length,
    ...places,
    ...table(minima),
    ...table(maxima),
  ];
  writeFileSync(join(folder, 'Cell_H'), `${lines.join('\n')}\n\n`);
}

/** AMReX cannot read `nan` or `inf` in an index. */
function finiteRange(values: Float32Array | Float64Array): { min: number; max: number } {
  let [min, max] = [Infinity, -Infinity];
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (value < min && value > -Infinity) min = value;
    if (value > max && value < Infinity) max = value;
  }
  return min <= max ? { min, max } : { min: 0, max: 0 };
}
