// The operator in f64: serial, and with whole gamma matrices in place of the shader's spin projection.
import { type Fields, volumeOf } from './fields.ts';

/** The one entry in each row of each gamma matrix: its column, real part and imaginary part. */
// biome-ignore format: one matrix a line
const GAMMA = [
  [[2, -1, 0], [3, -1, 0], [0, -1, 0], [1, -1, 0]],
  [[3, 0, -1], [2, 0, -1], [1, 0, 1], [0, 0, 1]],
  [[3, -1, 0], [2, 1, 0], [1, 1, 0], [0, -1, 0]],
  [[2, 0, -1], [3, 0, 1], [0, 0, 1], [1, 0, -1]],
];

export function applyOnHost(fields: Fields): Float64Array {
  const { spinors, links, clover, piup, pidn, twistedMass } = fields;
  const volume = volumeOf(fields);
  const result = new Float64Array(spinors.length);

  /** Adds (re + i im) times the spinor component at `from` to the result at `to`. */
  function accumulate(to: number, re: number, im: number, from: number): void {
    result[to] += re * spinors[from] - im * spinors[from + 1];
    result[to + 1] += re * spinors[from + 1] + im * spinors[from];
  }

  /** Adds -1/2 (1 - gamma_mu) U s, or with `sign` -1, -1/2 (1 + gamma_mu) U^H s. */
  function hop(to: number, from: number, link: number, mu: number, sign: number): void {
    for (let row = 0; row < 3; row++) {
      for (let column = 0; column < 3; column++) {
        const entry = 18 * link + (sign > 0 ? 6 * row + 2 * column : 6 * column + 2 * row);
        const re = -0.5 * links[entry];
        const im = -0.5 * sign * links[entry + 1];
        for (let spin = 0; spin < 4; spin++) {
          const gamma = GAMMA[mu][spin];
          const target = 24 * to + 6 * spin + 2 * row;
          const source = 24 * from + 2 * column;
          accumulate(target, re, im, source + 6 * spin);
          const mixedRe = -sign * (re * gamma[1] - im * gamma[2]);
          const mixedIm = -sign * (re * gamma[2] + im * gamma[1]);
          accumulate(target, mixedRe, mixedIm, source + 6 * gamma[0]);
        }
      }
    }
  }

  for (let block = 0; block < 2 * volume; block++) {
    let entry = 36 * block + 6;
    for (let row = 0; row < 6; row++) {
      const own = 12 * block + 2 * row;
      accumulate(own, clover[36 * block + row], block % 2 ? -twistedMass : twistedMass, own);
      for (let other = own + 2; other < 12 * block + 12; other += 2, entry += 2) {
        accumulate(own, clover[entry], clover[entry + 1], other);
        accumulate(other, clover[entry], -clover[entry + 1], own);
      }
    }
  }

  for (let entry = 0; entry < piup.length; entry++) {
    const site = volume / 2 + (entry >> 2);
    const mu = entry & 3;
    hop(site, piup[entry], 2 * entry, mu, 1);
    hop(site, pidn[entry], 2 * entry + 1, mu, -1);
    hop(piup[entry], site, 2 * entry, mu, -1);
    hop(pidn[entry], site, 2 * entry + 1, mu, 1);
  }
  return result;
}
