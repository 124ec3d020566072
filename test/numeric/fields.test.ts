import fc from 'fast-check';
import { expect, test } from 'vitest';
import { elementAt, fieldOf, numbersOf, splitComponents } from '../../src/numeric/elements.js';
import { elementLabel } from '../../src/numeric/field.js';
import { formatValue, ulpDistance } from '../../src/numeric/floats.js';

const seeded = { seed: 6, numRuns: 500 };

test('labels give the first index fastest, and name the component', () => {
  expect(
    elementLabel(fieldOf('density', new Float32Array(32 ** 3), { shape: [32, 32, 32] }), 12 + 32 * (7 + 32 * 30)),
  ).toBe('density[12, 7, 30]');
  const layout = { shape: [3, 2], components: ['rho', 'e'] };
  expect(elementLabel(fieldOf('state', new Float32Array(12), layout), 9)).toBe('state.e[1, 1]');
  expect(elementLabel(fieldOf('state', new Float32Array(12), { ...layout, planar: true }), 9)).toBe('state.e[0, 1]');
  expect(elementLabel(fieldOf('mass', 2), 0)).toBe('mass');
});

test('components are split out of either layout', () => {
  const split = (planar) =>
    splitComponents(fieldOf('s', Int16Array.of(1, 2, 3, 4), { components: ['a', 'b'], planar })).map((part) => [
      ...numbersOf(part),
    ]);
  expect(split(false)).toEqual([
    [1, 3],
    [2, 4],
  ]);
  expect(split(true)).toEqual([
    [1, 2],
    [3, 4],
  ]);
});

test('a layout reads the bytes of a typed array, and stores plain numbers', () => {
  expect(elementAt(fieldOf('x', Uint32Array.of(0x3f800000), { type: 'f32' }), 0)).toBe(1);
  expect([...numbersOf(fieldOf('x', [0.1, 65504], { type: 'f16' }))]).toEqual([0.0999755859375, 65504]);
  expect(fieldOf('x', new Uint16Array(1)).type).toBe('u16');
  expect(elementAt(fieldOf('x', new Uint8Array(9).subarray(1), { type: 'f64' }), 0)).toBe(0);
});

test('values that do not fit their layout are refused', () => {
  expect(() => fieldOf('x', [1, 2, 3], { shape: [2, 2] })).toThrow(
    '"x" holds 3 values, which does not fit the shape 2 × 2.',
  );
  expect(() => fieldOf('x', [[1], [2]])).toThrow('flat array');
  expect(() => fieldOf('x', undefined)).toThrow('must be a number');
});

test.each([
  ['f16', Uint16Array, 0x7bffn],
  ['f32', Uint32Array, 0x7f7fffffn],
  ['f64', BigUint64Array, 0x7fefffffffffffffn],
])('%s: the ULP distance is the difference of ordinals, and printing loses nothing', (type, Bits, largest) => {
  const valueAt = (ordinal) => {
    const magnitude = ordinal < 0n ? -ordinal : ordinal;
    return (
      (ordinal < 0n ? -1 : 1) *
      elementAt(fieldOf('x', Bits.of(type === 'f64' ? magnitude : Number(magnitude)), { type }), 0)
    );
  };
  const property = fc.property(fc.bigInt(-largest, largest), fc.bigInt(1n, largest >> 12n), (from, step) => {
    const to = from + step;
    fc.pre(to <= largest);
    expect(ulpDistance(valueAt(from), valueAt(to), type)).toBe(Number(to - from));
    expect(ulpDistance(Number(formatValue(valueAt(from), type)), valueAt(from), type)).toBe(0);
  });
  fc.assert(property, seeded);
});

test('values print as briefly as their type allows', () => {
  const printed = [Math.fround(0.1), -0, NaN, Math.fround(3e23), 1500].map((value) => formatValue(value, 'f32'));
  expect(printed).toEqual(['0.1', '-0', 'NaN', '3e+23', '1500']);
  expect(formatValue(Math.fround(0.1), 'f64')).toBe('0.10000000149011612');
});
