// Plotfiles to time `detcheck compare` on.
import { closeSync, fsyncSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { writePlotfile } from 'detcheck';

export interface Grid {
  /** Boxes along each axis. */
  boxes: [number, number, number];
  /** Cells along each edge of a box. */
  edge: number;
  variables: number;
}

/** Smooth fields that cross zero. With `noise`, nearly every value is moved by up to that fraction of itself. */
export function writeSample(folder: string, { boxes: [nx, ny, nz], edge, variables }: Grid, noise: number): void {
  const boxes = Array.from({ length: nx * ny * nz }, (_, index) => {
    const lo = [index % nx, Math.floor(index / nx) % ny, Math.floor(index / (nx * ny))].map((place) => place * edge);
    return { lo, hi: lo.map((low) => low + edge - 1) };
  });
  const wave = Float64Array.from({ length: edge ** 3 }, (_, cell) => Math.sin(cell / 97));
  const buffer = new Float64Array(wave.length);
  let state = 1;
  writePlotfile(folder, {
    names: Array.from({ length: variables }, (_, variable) => `field${variable}`),
    type: 'f64',
    dimensions: 3,
    time: 0,
    coordinates: 0,
    lowCorner: [0, 0, 0],
    highCorner: [nx * edge, ny * edge, nz * edge],
    levels: [{ domain: { lo: [0, 0, 0], hi: boxes[boxes.length - 1].hi }, spacing: [1, 1, 1], step: 0, boxes }],
    values(_level, box, variable) {
      const [amplitude, mean] = [10 ** variable, Math.cos(box)];
      for (let cell = 0; cell < buffer.length; cell++) {
        state = (Math.imul(state, 1664525) + 1013904223) | 0;
        buffer[cell] = amplitude * (wave[cell] + mean) * (1 + (noise * state) / 2 ** 31);
      }
      return buffer;
    },
  });
  // Otherwise the system writes it out while the first program is being timed.
  const file = openSync(dataFileOf(folder), 'r+');
  fsyncSync(file);
  closeSync(file);
}

export function dataFileOf(folder: string): string {
  return join(folder, 'Level_0/Cell_D_00000');
}
