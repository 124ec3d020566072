// Every operation with an exact result gives Dawn's bits, at run time and folded, as a scalar and as a vector.
import { expect, test } from 'vitest';
import { describeDawn } from '../support/dawn.js';
import { choicesFor, range } from './choices.js';
import { runOnBoth } from './devices.js';

// `T` is the type under test, and `U`, `I` and `F` have its shape. `a`, `b` and `c` are of type T; `m` and `n` are u32.
// A second form stands in where constant operands would make the first an error.
const COMPONENTWISE = [
  ...['+', '-', '*', '&', '|', '^'].map((operator) => [`a ${operator} b`]),
  ...['/', '%'].map((operator) => [`a ${operator} b`, `a ${operator} ((b | T(1)) & ~T(2))`]),
  ['a << U(b)', '(a & T(255)) << (U(b) % 23)'],
  ['a >> U(b)', 'a >> (U(b) % 32)'],
  ...['==', '!=', '<', '<=', '>', '>='].map((operator) => [`select(c, ~c, a ${operator} b)`]),
  ['T(((a < b) & (b < c)) | !(a != c))'],
  ['select(a, b, all(a < b))'],
  ['select(a, b, any(a < c))'],
  ['T(-I(a))'],
  ['T(sign(I(a)))'],
  ...['abs', 'countOneBits', 'countLeadingZeros', 'countTrailingZeros'].map((name) => [`${name}(a)`]),
  ...['firstLeadingBit', 'firstTrailingBit', 'reverseBits'].map((name) => [`${name}(a)`]),
  ['min(a, b)'],
  ['max(a, b)'],
  ['clamp(a, min(b, c), max(b, c))'],
  ['extractBits(a, m, n)', 'extractBits(a, m % 17, n % 17)'],
  ['insertBits(a, b, m, n)', 'insertBits(a, b, m % 17, n % 17)'],
  ['bitcast<T>(F(a >> U(8)))'],
  ['T(F(I(a) >> U(8)) * 1024)'],
  ['T(F(I(a) >> U(8)) / 4)'],
];

const PACKED = [
  ...['dot4I8Packed', 'dot4U8Packed'].map((name) => [`T(${name}(m, n))`]),
  ['T(dot(vec2(a, b), vec2(b, c)))'],
  ...['pack4xI8', 'pack4xI8Clamp'].map((name) => [`${name}(vec4i(vec4(a, b, c, m)))`]),
  ...['pack4xU8', 'pack4xU8Clamp'].map((name) => [`${name}(vec4(a, b, c, m))`]),
  ['T(unpack4xI8(a)[b % 4])'],
  ['unpack4xU8(a)[b % 4]'],
  ...['4x8snorm', '4x8unorm', '2x16snorm', '2x16unorm'].map((format) => [`pack${format}(unpack${format}(a))`]),
  ...['4x8snorm', '4x8unorm'].map((format) => [`pack${format}(vec4f(vec4(a, b, c, m) % 13) / 3 - 2.001)`]),
  ['pack2x16float(unpack2x16float((a & 0xbfffbfff) | 0x04000400).yx)'],
];

const ROWS = 256;
const FOLDED_ROWS = 6;
const INPUTS = 11;

function shaderFor(forms, scalar, width, words) {
  const shaped = (type) => (width === 1 ? type : `vec${width}<${type}>`);
  const operands = (keyword, word) => {
    const vectors = ['a', 'b', 'c'].map((name, i) => {
      return `${keyword} ${name} = T(U(${range(width).map((lane) => word(3 * i + lane))}));`;
    });
    return `${vectors.join(' ')} ${keyword} m = ${word(9)}; ${keyword} n = ${word(10)};`;
  };
  const folded = range(FOLDED_ROWS).map((row) => {
    const stores = forms.map((form, i) => `results[${ROWS + row}][${i}] = U(${form.at(-1)});`);
    return `{ ${operands('const', (i) => `${words[row * INPUTS + i]}u`)}\n${stores.join('\n')} }`;
  });
  return `
    alias T = ${shaped(scalar)}; alias U = ${shaped('u32')}; alias I = ${shaped('i32')}; alias F = ${shaped('f32')};
    @group(0) @binding(0) var<storage> words: array<array<u32, ${INPUTS}>>;
    @group(0) @binding(1) var<storage, read_write> results: array<array<U, ${forms.length}>>;
    @compute @workgroup_size(${ROWS}) fn main(@builtin(local_invocation_index) row: u32) {
      ${operands('let', (i) => `words[row][${i}]`)}
      ${forms.map(([form], i) => `results[row][${i}] = U(${form});`).join('\n')}
      if (row == 0) { ${folded.join('\n')} }
    }`;
}

describeDawn('exact operations', () => {
  test.each([
    ['i32', 1, COMPONENTWISE],
    ['u32', 1, [...COMPONENTWISE, ...PACKED]],
    ['i32', 2, COMPONENTWISE],
    ['u32', 2, COMPONENTWISE],
  ])('on %s, %i wide', async (scalar, width, forms) => {
    const words = Uint32Array.from({ length: ROWS * INPUTS }, choicesFor(scalar, width).word);
    const results = new Uint32Array((ROWS + FOLDED_ROWS) * forms.length * width);
    const { dawn, cpu } = await runOnBoth(shaderFor(forms, scalar, width, words), [words, results]);
    const mismatches = new Map();
    for (const [i, expected] of dawn.entries()) {
      if (cpu[i] === expected) continue;
      const row = Math.floor(i / width / forms.length);
      const form = forms[Math.floor(i / width) % forms.length];
      const operands = words.subarray((row % ROWS) * INPUTS).slice(0, INPUTS);
      mismatches.set(`${row < ROWS ? '' : 'folded '}${form[0]}`, `${cpu[i]}, not ${expected}, from ${operands}`);
    }
    expect(dawn.some((word) => word !== 0)).toBe(true);
    expect(mismatches).toEqual(new Map());
  });
});
