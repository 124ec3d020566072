import { expect, test } from 'vitest';
import { texelFormat } from '../../src/numeric/texel.js';

test.each([
  ['r8unorm', [255], [1, 0, 0, 1]],
  ['rg8snorm', [0x81, 127], [-1, 1, 0, 1]],
  ['bgra8unorm', [255, 0, 0, 0], [0, 0, 1, 0]],
  ['rgba8unorm-srgb', [188, 0, 255, 51], [0.5028865, 0, 1, 0.2]],
  ['rg16sint', [0, 0x80, 0xff, 0x7f], [-32768, 32767, 0, 1]],
  ['r16float', [0, 0xc1], [-2.5, 0, 0, 1]],
  ['r32uint', [255, 255, 255, 255], [2 ** 32 - 1, 0, 0, 1]],
  ['r32sint', [254, 255, 255, 255], [-2, 0, 0, 1]],
  ['rg32float', [0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0], [1, -2, 0, 1]],
  ['rgb10a2uint', [0x01, 0x08, 0xf0, 0xbf], [1, 2, 1023, 2]],
  ['rg11b10ufloat', [0xc0, 0x03, 0x20, 0x70], [1, 2, 0.5, 1]],
])('%s reads and writes its bytes', (name, bytes, values) => {
  const format = texelFormat(name);
  const rgba = [];
  format.decode(Uint8Array.of(9, ...bytes), 1, rgba);
  expect(rgba).toEqual(values.map((value) => expect.closeTo(value, 6)));
  const written = new Uint8Array(format.byteLength + 2).fill(9);
  format.encode(written, 1, values);
  expect([...written]).toEqual([9, ...bytes, 9]);
});

test('values outside a format are clamped to it', () => {
  const encoded = (name, values) => {
    const bytes = new Uint8Array(2);
    texelFormat(name).encode(bytes, 0, values);
    return [...bytes];
  };
  expect(encoded('rg8unorm', [-3, 7])).toEqual([0, 255]);
  expect(encoded('rg8sint', [-300, 300])).toEqual([0x80, 0x7f]);
});
