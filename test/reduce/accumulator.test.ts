import fc from 'fast-check';
import { expect, test } from 'vitest';
import { randomStream } from '../../src/base/random.js';
import { createAccumulator } from '../../src/reduce/index.js';
import { createKit } from '../../src/scenario/kit.js';
import { validated } from '../support/dawn.js';
import { DATA_KINDS, expected, F32_MAX, hardData, shuffled } from './reference.js';
import { describeEngines } from './support.js';

const CELLS = 3;

/** Adds value `i` to cell `cells[i]`, and reads the totals on the device and on the host. */
function createScatter(device, options) {
  const kit = createKit(device);
  const accumulator = createAccumulator({ binding: 0, name: 'mass', ...options });
  const shader = kit.shader(
    'scatter',
    `${accumulator.wgsl}
    @group(0) @binding(1) var<storage> terms: array<vec2u>;
    @group(0) @binding(2) var<storage, read_write> totals: array<u32>;
    @compute @workgroup_size(64) fn add(@builtin(global_invocation_id) id: vec3u) {
      if id.x < arrayLength(&terms) { mass_add_bits(terms[id.x].x, terms[id.x].y); }
    }
    @compute @workgroup_size(${CELLS}) fn finish(@builtin(global_invocation_id) id: vec3u) {
      totals[id.x] = mass_bits(id.x);
      totals[${CELLS} + id.x] = u32(mass_overflowed(id.x));
    }`,
  );
  return (pairs, initial = (CELLS * accumulator.bytesPerCell) / 4) =>
    validated(device, async () => {
      const words = new Uint32Array(2 * pairs.length);
      pairs.forEach(([cell, value], index) => {
        words[2 * index] = cell;
        new Float32Array(words.buffer)[2 * index + 1] = value;
      });
      const [terms, mass_cells, totals] = [words, initial, 2 * CELLS].map((contents) => kit.buffer('', contents));
      kit.submit(
        shader('add', Math.ceil(pairs.length / 64), { terms, mass_cells }),
        shader('finish', 1, { mass_cells, totals }),
      );
      const [state, stored] = [await kit.read(mass_cells), await kit.read(totals)];
      const { values, overflowed } = accumulator.decode(state);
      return {
        f32: [...new Float32Array(stored, 0, CELLS)],
        f64: [...values],
        flagged: [...new Uint32Array(stored, 4 * CELLS)],
        overflowed,
        state: [...new Int32Array(state)],
      };
    });
}

const toEven = (value) => (Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value));

describeEngines('the accumulate', (open) => {
  test('is correctly rounded, and leaves the same bytes in any order', async () => {
    const scatter = createScatter(await open(), {});
    const property = fc.asyncProperty(
      fc.constantFrom(...DATA_KINDS),
      fc.integer({ min: 1, max: 600 }),
      fc.nat(),
      async (kind, count, seed) => {
        const byCell = Array.from({ length: CELLS }, (_, cell) => hardData(kind, count, seed + cell));
        const pairs = byCell.flatMap((values, cell) => Array.from(values, (value) => [cell, value]));
        const [f32, f64] = ['f32', 'f64'].map((format) =>
          byCell.map((values) => expected('sum', values, [], format)[0]),
        );
        const result = await scatter(pairs);
        expect(result).toMatchObject({ f32, f64, flagged: f32.map((value) => Number(!Number.isFinite(value))) });
        expect(await scatter(shuffled(pairs, randomStream(seed)))).toEqual(result);
      },
    );
    await fc.assert(property, { seed: 2, numRuns: 60 });
  });

  test('in narrow cells rounds each term, carries past the limit, and reports what does not fit', async () => {
    const scatter = createScatter(await open(), { resolution: 2 ** -20, limit: 2 ** 11 });
    const values = [
      ...hardData('uniform', 900, 1).map((value, index) => value * 2 ** ((index % 50) - 38)),
      2.5 * 2 ** -20,
      -3.5 * 2 ** -20,
    ];
    const sum = values.reduce((total, value) => total + toEven(value * 2 ** 20), 0) * 2 ** -20;
    const large = Array(500).fill([1, -2047.5]);
    const result = await scatter([...values.map((value) => [0, value]), ...large, [2, 1], [2, -2048]]);
    expect(result).toMatchObject({ f64: [sum, -1023750, -Infinity], f32: [Math.fround(sum), -1023750, -Infinity] });
    expect(result).toMatchObject({ flagged: [0, 0, 1], overflowed: [2] });
    expect(result.state).toHaveLength(2 * CELLS);

    const full = Int32Array.of(2 ** 31 - 1, 2 ** 31 - 4, -(2 ** 31), -(2 ** 31), 0, 0);
    expect(
      await scatter(
        [
          [0, 1],
          [1, -1],
          [2, NaN],
        ],
        full,
      ),
    ).toMatchObject({ f32: [Infinity, -Infinity, NaN], overflowed: [0, 1, 2] });
  });

  test('does not overflow on the way to a total that fits', async () => {
    const scatter = createScatter(await open(), {});
    const pairs = [...Array(5000).fill([0, F32_MAX]), ...Array(5000).fill([0, -F32_MAX]), [0, 1], [1, Infinity]];
    expect(await scatter(pairs)).toMatchObject({ f32: [1, Infinity, 0], overflowed: [1] });
  });
});

test.each([
  [{ name: 'a b' }, 'identifier'],
  [{ resolution: 2, limit: 1 }, '0 < resolution < limit'],
  [{ resolution: NaN }, '0 < resolution < limit'],
  [{ binding: undefined }, '`binding`'],
])('the accumulate refuses %j', (options, message) => {
  expect(() => createAccumulator({ binding: 0, ...options })).toThrow(message);
});
