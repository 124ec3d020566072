// The operator's inputs, in openQCD's layouts, and two ways to make them. A complex number is two floats.
import type { Random } from 'detcheck';

export interface Fields {
  /** 24 floats a site: 4 spins of 3 colours. */
  spinors: Float32Array;
  /** 8 matrices of 18 floats for each odd site. */
  links: Float32Array;
  /** 2 Hermitian blocks of 36 floats a site. */
  clover: Float32Array;
  /** For each odd site, its 4 forward (backward) neighbours. */
  piup: Int32Array;
  pidn: Int32Array;
  twistedMass: number;
}

const MASS = 0.1;
const CLOVER_STRENGTH = 0.1;
const TWISTED_MASS = 0.05;
const WAVE_NUMBERS = [1, 2, 0, 3];

export const volumeOf = (fields: Fields): number => fields.spinors.length / 24;

/** Calls `visit` with each site of a lattice of even size. Even sites are numbered first. */
function forEachSite(
  size: number,
  visit: (site: number, step: (mu: number, by: number) => number, x: number[]) => void,
): void {
  const volume = size ** 4;
  const strides = [size ** 3, size ** 2, size, 1];
  for (let flat = 0; flat < volume; flat++) {
    const x = strides.map((stride) => Math.floor(flat / stride) % size);
    const parity = (x[0] + x[1] + x[2] + x[3]) % 2;
    const step = (mu: number, by: number): number => (flat + (((x[mu] + by + size) % size) - x[mu]) * strides[mu]) >> 1;
    visit((flat >> 1) + (parity * volume) / 2, step, x);
  }
}

function oddNeighbours(size: number): Pick<Fields, 'piup' | 'pidn'> {
  const half = size ** 4 / 2;
  const [piup, pidn] = [new Int32Array(4 * half), new Int32Array(4 * half)];
  forEachSite(size, (site, step) => {
    for (let mu = 0; site >= half && mu < 4; mu++) {
      piup[4 * (site - half) + mu] = step(mu, 1);
      pidn[4 * (site - half) + mu] = step(mu, -1);
    }
  });
  return { piup, pidn };
}

/** The shader's table: 4 forward and 4 backward neighbours for every site. The even half inverts the odd one. */
export function neighbourTable({ piup, pidn }: Fields): Uint32Array {
  const half = piup.length / 4;
  const table = new Uint32Array(16 * half);
  for (let entry = 0; entry < piup.length; entry++) {
    const [odd, mu] = [entry >> 2, entry & 3];
    table[8 * (half + odd) + mu] = piup[entry];
    table[8 * (half + odd) + 4 + mu] = pidn[entry];
    table[8 * pidn[entry] + mu] = odd;
    table[8 * piup[entry] + 4 + mu] = odd;
  }
  return table;
}

function noise(length: number, random: Random, scale = 1): Float32Array {
  const values = new Float32Array(length);
  for (let index = 0; index < length; index++) values[index] = scale * (2 * random() - 1);
  return values;
}

/** Adds `diagonal` times the identity to each block. */
export function addToDiagonal(clover: Float32Array, diagonal: number): Float32Array {
  for (let block = 0; block < clover.length; block += 36) {
    for (let row = 0; row < 6; row++) clover[block + row] += diagonal;
  }
  return clover;
}

/** Turns the 18 floats at `at` into an SU(3) matrix: two orthonormal rows, then their conjugated cross product. */
function projectToSu3(u: Float32Array, at: number): void {
  const [first, second, third] = [at, at + 6, at + 12];
  const normalise = (row: number): void => {
    let square = 0;
    for (let index = row; index < row + 6; index++) square += u[index] * u[index];
    for (let index = row; index < row + 6; index++) u[index] /= Math.sqrt(square);
  };
  normalise(first);
  let [re, im] = [0, 0];
  for (let c = 0; c < 6; c += 2) {
    re += u[first + c] * u[second + c] + u[first + c + 1] * u[second + c + 1];
    im += u[first + c] * u[second + c + 1] - u[first + c + 1] * u[second + c];
  }
  for (let c = 0; c < 6; c += 2) {
    u[second + c] -= re * u[first + c] - im * u[first + c + 1];
    u[second + c + 1] -= re * u[first + c + 1] + im * u[first + c];
  }
  normalise(second);
  for (let c = 0; c < 6; c += 2) {
    const [j, k] = [(c + 2) % 6, (c + 4) % 6];
    const [a, b, p, q] = [first + j, second + k, first + k, second + j];
    u[third + c] = u[a] * u[b] - u[a + 1] * u[b + 1] - (u[p] * u[q] - u[p + 1] * u[q + 1]);
    u[third + c + 1] = u[p] * u[q + 1] + u[p + 1] * u[q] - (u[a] * u[b + 1] + u[a + 1] * u[b]);
  }
}

/** Random links and spinors. The clover blocks are random too, not built from the links' plaquettes. */
export function randomFields(size: number, random: Random): Fields {
  const volume = size ** 4;
  const links = noise(72 * volume, random);
  for (let at = 0; at < links.length; at += 18) projectToSu3(links, at);
  const clover = addToDiagonal(noise(72 * volume, random, CLOVER_STRENGTH), 4 + MASS);
  return { spinors: noise(24 * volume, random), links, clover, ...oddNeighbours(size), twistedMass: TWISTED_MASS };
}

const momentum = (size: number): number[] => WAVE_NUMBERS.map((n) => (2 * Math.PI * n) / size);

/** A plane wave among unit links. */
export function freeFields(size: number): Fields {
  const volume = size ** 4;
  const p = momentum(size);
  const links = new Float32Array(72 * volume);
  for (let at = 0; at < links.length; at += 18) links[at] = links[at + 8] = links[at + 16] = 1;
  const spinors = new Float32Array(24 * volume);
  forEachSite(size, (site, _, x) => {
    const phase = x.reduce((sum, coordinate, mu) => sum + p[mu] * coordinate, 0);
    for (let component = 0; component < 12; component++) {
      spinors[24 * site + 2 * component] = Math.cos(phase + component * component);
      spinors[24 * site + 2 * component + 1] = Math.sin(phase + component * component);
    }
  });
  const clover = addToDiagonal(new Float32Array(72 * volume), 4 + MASS);
  return { spinors, links, clover, ...oddNeighbours(size), twistedMass: 0 };
}

/** |D s|^2 / |s|^2 for that wave. */
export function freeFieldValue(size: number): number {
  const p = momentum(size);
  const wilsonMass = p.reduce((sum, component) => sum + 1 - Math.cos(component), MASS);
  return p.reduce((sum, component) => sum + Math.sin(component) ** 2, wilsonMass ** 2);
}
