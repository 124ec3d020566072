import { expect, test } from 'vitest';
import { bindingUses, describeOffset, integerOffsets, shaderIdentity, soleScalar } from '../../src/wgsl/reflect.js';
import { parseShader, specialize } from '../../src/wgsl/shader.js';

const code = `
  struct Cell { id: u32, velocity: vec3f }
  alias Words = array<u32>;
  @group(0) @binding(0) var<storage, read_write> cells: array<Cell>;
  @group(0) @binding(1) var<storage, read_write> first: Words;
  @group(0) @binding(2) var<storage, read_write> second: Words;
  @group(0) @binding(3) var<storage, read_write> measured: Words;
  @group(0) @binding(4) var<storage, read_write> flag: atomic<u32>;
  @group(0) @binding(5) var image: texture_storage_2d<r32uint, read_write>;
  fn put(words: ptr<storage, Words, read_write>) { let word = &words[0]; *word = 1; }
  @compute @workgroup_size(1) fn main() {
    put(&first);
    put(&second);
    second[cells[0].id] += arrayLength(&measured);
    atomicStore(&flag, 1);
    textureStore(image, textureDimensions(image) - 1, vec4(1));
  }`;
const program = specialize(parseShader(code, 'a.wgsl'), 'main', {});
const [cells, words] = program.bindings.map(({ type }) => type);

test('reads and writes are followed through pointers', () => {
  const uses = [...bindingUses(program)].map(([{ name }, use]) => `${name} ${+use.reads}${+use.writes}`);
  expect(uses).toEqual(['cells 10', 'first 01', 'second 11', 'measured 00', 'flag 01', 'image 01']);
});

test('an offset is named, and padding has no scalar', () => {
  expect(describeOffset('cells', cells, 12 * 32 + 20)).toEqual({ path: 'cells[12].velocity.y', scalar: 'f32' });
  expect(describeOffset('cells', cells, 8).scalar).toBeUndefined();
  expect(describeOffset('cells', cells, 28).scalar).toBeUndefined();
});

test('scalars are listed by type', () => {
  expect([soleScalar(cells), soleScalar(words)]).toEqual([undefined, 'u32']);
  expect(integerOffsets(cells, 96)).toEqual([0, 32, 64]);
});

test('identity ignores comments, spacing and the numbers in declared names, and nothing else', () => {
  const original = 'var<private> node12: f32; fn f() { let node13 = exp2(node12); node12 = node13 + 1; }';
  const identity = shaderIdentity(original);
  expect(shaderIdentity(`// new\n${original.replaceAll('node1', 'node7').replaceAll(' = ', '=')}`)).toBe(identity);
  for (const [from, to] of [
    ['f32', 'f16'],
    ['exp2', 'exp'],
    ['+ 1', '+ 2'],
    ['node13 +', 'node12 +'],
  ]) {
    expect(shaderIdentity(original.replace(from, to))).not.toBe(identity);
  }
});
