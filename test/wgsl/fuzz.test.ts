// Damaged shaders must resolve or be refused, and never crash. FUZZ_RUNS lengthens the run.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DetcheckError } from '../../src/base/errors.js';
import { OPERATIONS } from '../../src/wgsl/operations/expand.js';
import { bindingUses } from '../../src/wgsl/reflect.js';
import { parseShader, specialize } from '../../src/wgsl/shader.js';
import { grammarShaders } from './corpus.js';

const settings = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 4000) };
const shaders = grammarShaders.map(({ code }) => code.match(/\w+|\s+|./gsu));
const vocabulary = [...new Set(shaders.flat()), ...OPERATIONS.keys()];

function expectResolvedOrRefused(code) {
  try {
    bindingUses(specialize(parseShader(code, 'a.wgsl'), undefined, {}));
  } catch (error) {
    if (!(error instanceof DetcheckError)) throw new Error(`${error.stack}\n${code}`);
    expect(error.message).toMatch(/^a\.wgsl:(\d+:\d+: |.*entry point)/);
  }
}

test('shaders with tokens removed, replaced or added', () => {
  const addition = fc.oneof(fc.constantFrom(...vocabulary), fc.string({ unit: 'binary', maxLength: 2 }));
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), addition), { minLength: 1, maxLength: 3 });
  const property = fc.property(fc.constantFrom(...shaders), edits, (shader, changes) => {
    const tokens = [...shader];
    for (const [at, removed, added] of changes) tokens.splice(at % tokens.length, removed, added);
    expectResolvedOrRefused(tokens.join(''));
  });
  fc.assert(property, settings);
});

test('expressions that parse but pay no heed to types', () => {
  const leaves = `1 -1 2u 3i 0.5 1e30 2h true v v.x v.xy m s s.a &s &v &w w &b b t a &a vec2(1,2) vec3(.5) vec4u()
    mat2x2(1,2,3,4) array(1,2) array(s,s) modf(1.5) frexp(2f) none()`.split(/\s+/);
  const callees = `vec2 vec3f vec4 mat2x2 mat2x2f array array<f32,2> S f32 bool bitcast<u32> bitcast<vec2h> atomicAdd
    atomicLoad arrayLength workgroupUniformLoad bufferView<u32> textureLoad textureStore subgroupAdd`.split(/\s+/);
  const builtins = [...OPERATIONS.keys()].filter((name) => /^\w+$/.test(name));
  const operators = fc.constantFrom(...'+ - * / % << >> & | ^ && || == <='.split(' '));
  const callee = fc.oneof(fc.constantFrom(...callees), fc.constantFrom(...builtins));
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 2 },
      { weight: 3, arbitrary: fc.constantFrom(...leaves) },
      fc.tuple(tie('expression'), operators, tie('expression')).map((parts) => `(${parts.join(' ')})`),
      fc.tuple(tie('expression'), tie('expression')).map(([base, index]) => `(${base})[${index}]`),
      fc.tuple(callee, fc.array(tie('expression'), { maxLength: 3 })).map(([name, args]) => `${name}(${args})`),
    ),
  }));
  const forms = fc.constantFrom(
    'let x = #;',
    'const x = #;',
    'var x = #;',
    '# = #;',
    '# *= #;',
    'switch # { case # {} }',
  );
  const globals = `struct S { a: array<f32, 2> } fn none() {} var<workgroup> w: atomic<u32>;
    @group(0) @binding(0) var<storage> a: array<u32>; @group(0) @binding(1) var<storage> b: buffer;
    @group(0) @binding(2) var t: texture_2d<f32>;`;
  const property = fc.property(forms, expression, expression, (form, first, second) => {
    const statement = form.replace('#', first).replace('#', second);
    expectResolvedOrRefused(`${globals}
      @compute @workgroup_size(1) fn main() { var v: vec3f; var m: mat2x2f; var s: S; ${statement} }`);
  });
  fc.assert(property, settings);
});
