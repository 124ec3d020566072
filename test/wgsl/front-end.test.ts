import { describe, expect, test } from 'vitest';
import { InputError, UnsupportedError } from '../../src/base/errors.js';
import { bindingNames, computeEntryPoints, overridesOf, parseShader, specialize } from '../../src/wgsl/shader.js';
import { walk } from '../../src/wgsl/tree.js';
import { leafOf, typeName } from '../../src/wgsl/types.js';
import { grammarShaders } from './corpus.js';

const resolve = (code, constants = {}, entryPoint?) => specialize(parseShader(code, 'a.wgsl'), entryPoint, constants);
const inMain = (body, globals = '') => `${globals}\n@compute @workgroup_size(1) fn main() {\n${body}\n}`;

test.each(grammarShaders)('$file resolves, and leaves nothing abstract', ({ code }) => {
  const { functions } = resolve(code);
  expect(functions.length).toBeGreaterThan(0);
  for (const { body } of functions) {
    walk(body, (node) => {
      expect(node.span.end).toBeGreaterThan(node.span.start);
      if ('type' in node) expect(leafOf(node.type)?.abstract).toBeUndefined();
      if (node.kind === 'constant') expect(node.values.every((value) => typeof value === 'number')).toBe(true);
    });
  }
});

test.each([
  ['9007199254740993 - 9007199254740992', 'i32', [1]],
  ['u32((1 << 40) >> 20)', 'u32', [2 ** 20]],
  ['-2147483648', 'i32', [-(2 ** 31)]],
  ['7 / 2 * 2.0', 'f32', [6]],
  ['1e300 / 1e299', 'f32', [10]],
  ['0x1.8p3 + 0x.8 + 0x1.f', 'f32', [14.4375]],
  ['0x1p-2h', 'f16', [0.25]],
  ['0x1f', 'i32', [31]],
  ['1--2', 'i32', [3]],
  ['vec2(1, 2.5).yxy', 'vec3<f32>', [2.5, 1, 2.5]],
  ['array(vec2(1, 2), vec2(3u))[1]', 'vec2<u32>', [3, 3]],
  ['vec3()', 'vec3<i32>', [0, 0, 0]],
  ['mat2x3(1, 2, 3, 4, 5, 6) * vec2(1, 10)', 'vec3<f32>', [41, 52, 63]],
  ['frexp(48.0).exp', 'i32', [6]],
  ['modf(vec2(1.5, -2.25)).fract', 'vec2<f32>', [0.5, -0.25]],
  ['round(vec4(0.5, 1.5, 2.5, -3.5))', 'vec4<f32>', [0, 2, 2, -4]],
  ['i32(3e9f)', 'i32', [2147483520]],
  ['bitcast<f32>(0x3f800000)', 'f32', [1]],
  ['false && 0 < i32(4294967295)', 'bool', [0]],
])('%s folds', (text, type, values) => {
  const [{ declaration }] = resolve(inMain(`let x = ${text};`, 'enable f16;')).entryPoint.body.statements;
  expect([typeName(declaration.type), declaration.initializer.values]).toEqual([type, values]);
});

describe('an entry point', () => {
  const code = `
    @id(7) override width: u32;
    override height = width / 2;
    @group(1) @binding(0) var<storage, read_write> late: array<u32>;
    @group(0) @binding(3) var<uniform> early: vec4f;
    @group(0) @binding(4) var image: texture_2d<f32>;
    var<workgroup> tile: array<f32, width * height>;
    struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32 }
    fn leaf() { _ = &late; }
    @compute @workgroup_size(width, height) fn main(ids: Ids) { leaf(); tile[ids.lane] = early.x; }
    @compute @workgroup_size(1) fn other() {}
    @fragment fn paint() -> @location(0) vec4f { discard; return dpdx(textureLoad(image, vec2(0), 0)); }`;

  test('holds only what it reaches, with overrides substituted', () => {
    const program = resolve(code, { 7: 8 }, 'main');
    expect(program.workgroupSize).toEqual([8, 4, 1]);
    expect(program.functions.map(({ name }) => name)).toEqual(['leaf', 'main']);
    expect(program.bindings.map(({ name }) => name)).toEqual(['early', 'late']);
    expect(program.variables.find(({ name }) => name === 'tile').type.size).toBe(128);
    expect(program.inputs.map(({ builtin, member }) => [builtin, member.name])).toEqual([
      ['workgroup_id', 'group'],
      ['local_invocation_index', 'lane'],
    ]);
  });

  test('is listed with its overrides and bindings', () => {
    const shader = parseShader(code, 'a.wgsl');
    expect(computeEntryPoints(shader)).toEqual(['main', 'other']);
    expect(bindingNames(shader)).toEqual(['late', 'early', 'image']);
    expect(overridesOf(shader)).toEqual([
      { name: 'width', id: 7, required: true },
      { name: 'height', id: undefined, required: false },
    ]);
  });

  test('needs only the overrides that it uses', () => {
    expect(resolve(code, {}, 'other').variables).toEqual([]);
    expect(() => resolve(code, {}, 'main')).toThrow('Give "7" a value');
  });

  test('names what was misspelt or left out', () => {
    expect(() => resolve(code, { hieght: 1 }, 'main')).toThrow('Did you mean "height"?');
    expect(() => resolve(code, {}, 'mian')).toThrow('Did you mean "main"?');
    expect(() => resolve(code)).toThrow('main, other');
  });
});

test('a byte-order mark and CRLF change no line or column', () => {
  expect(() => resolve(`\ufeff${inMain('  let x = y;').replaceAll('\n', '\r\n')}`)).toThrow('a.wgsl:3:11:');
});

test.each([
  [inMain('let x = 1 +;'), 'a.wgsl:3:12: Expected an expression, but found ";".'],
  [inMain('let x = 1u + 1i;'), 'a.wgsl:3:9: "+" cannot be applied to (u32, i32).'],
  [inMain('let x: u32 = -1;'), 'a.wgsl:3:14: -1 is out of range for u32.'],
  [inMain('let x = constructor(1);'), 'a.wgsl:3:9: Unknown function "constructor".'],
  [inMain('main();'), 'a.wgsl:3:1: "main" depends on itself.'],
  [inMain('let x = $;'), 'a.wgsl:3:9: Unexpected character "$".'],
  [inMain('/* /* */'), 'a.wgsl:3:1: This comment is never closed.'],
])('bad text is an error with its place: %#', (code, message) => {
  expect(() => resolve(code)).toThrow(new InputError(message));
});

const chain = (count, link) => Array.from({ length: count }, (_, i) => link(i)).join('\n');

test.each([
  ['the extension "chromium_experimental_print"', inMain('', 'enable chromium_experimental_print;')],
  ['more than 8388608 characters', ' '.repeat(2 ** 23 + 1)],
  ['nesting deeper', inMain(`let x = ${'('.repeat(1e5)}1;`)],
  ['nesting deeper', inMain('{'.repeat(1e5))],
  ['nesting deeper', inMain(`let x = ${'!'.repeat(1e5)}true;`)],
  ['nesting deeper', inMain(`if true {} ${'else if true {} '.repeat(1e3)}`)],
  ['a chain of more', inMain(`let x = 1${'+1'.repeat(1e4)};`)],
  [
    'a chain of more',
    inMain(
      'f0();',
      chain(1000, (i) => `fn f${i}() { f${i + 1}(); }`),
    ),
  ],
  [
    'a chain of more',
    inMain(
      'var x: T0;',
      chain(1000, (i) => `struct T${i} { a: T${i + 1} }`),
    ),
  ],
  ['bytes of constant arrays', inMain('let x = array<f32, 1000000000>();')],
  ['a type of more', inMain('var x: array<array<f32, 100000>, 100000>;')],
])('refuses by name: %s', (what, code) => {
  expect(() => resolve(code)).toThrow(UnsupportedError);
  expect(() => resolve(code)).toThrow(what);
});

test('structs that double at each level are resolved without visiting every scalar', () => {
  const pair = (i) => `struct A${i} { a: A${i + 1}, b: B${i + 1} } struct B${i} { a: A${i + 1}, b: B${i + 1} }`;
  const code = inMain('_ = big;', `${chain(29, pair)} alias A29 = u32; alias B29 = i32; var<private> big: A0;`);
  expect(resolve(code).variables[0].type.size).toBe(2 ** 31);
});
