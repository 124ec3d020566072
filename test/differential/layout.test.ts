// Random types are laid out as Dawn lays them out, and are copied without touching their padding.
import { expect, test } from 'vitest';
import { describeOffset } from '../../src/wgsl/reflect.js';
import { parseShader, specialize } from '../../src/wgsl/shader.js';
import { dawnDevice, describeDawn } from '../support/dawn.js';
import { choicesFor, range } from './choices.js';
import { runOnBoth } from './devices.js';

/** A struct's declarations, and the path and scalar type of each scalar in it. */
function randomStruct(seed, floats) {
  const { below, pick } = choicesFor('layout', seed);
  const declarations = [];
  const inside = (name, steps, part) => ({
    name,
    leaves: steps.flatMap((step) => part.leaves.map(([path, scalar]) => [step + path, scalar])),
  });
  const indices = (count) => range(count).map((i) => `[${i}]`);
  const scalarType = (name = pick('i32', 'u32', ...floats)) => ({ name, leaves: [['', name]] });
  const vectorType = (element = scalarType(), count = 2 + below(3)) =>
    inside(`vec${count}<${element.name}>`, ['.x', '.y', '.z', '.w'].slice(0, count), element);
  const matrixType = () => {
    const [columns, column] = [2 + below(3), vectorType(scalarType(pick(...floats)))];
    return inside(column.name.replace('vec', `mat${columns}x`), indices(columns), column);
  };
  const arrayType = (depth) => {
    const [count, element] = [1 + below(2), anyType(depth - 1)];
    return inside(`array<${element.name}, ${count}>`, indices(count), element);
  };
  const structType = (depth) => {
    const members = range(2 + below(3)).map(() => anyType(depth - 1));
    const fields = members.map(({ name }, i) => {
      const attribute = /^(vec|...$)/.test(name) ? pick('', '', '', '@align(32)', '@size(20)') : '';
      return `${attribute} m${i}: ${name}`;
    });
    const name = `S${declarations.length}`;
    declarations.push(`struct ${name} { ${fields.join(', ')} }`);
    return { name, leaves: members.flatMap((member, i) => inside('', [`.m${i}`], member).leaves) };
  };
  const anyType = (depth) =>
    pick(
      () => scalarType(),
      () => vectorType(),
      matrixType,
      ...(depth > 0 ? [arrayType, structType] : []),
    )(depth);
  return { ...structType(2), declarations };
}

describeDawn('layout', () => {
  test.each(range(12))('of random struct %i', async (seed) => {
    const hasHalves = (await dawnDevice()).features.has('shader-f16');
    const { name, leaves, declarations } = randomStruct(seed, hasHalves ? ['f32', 'f16'] : ['f32']);
    const code = `${hasHalves ? 'enable f16;' : ''} ${declarations.join('\n')}
      @group(0) @binding(0) var<storage, read_write> data: array<${name}>;
      var<workgroup> staged: ${name};
      @compute @workgroup_size(1) fn main() {
        ${leaves.map(([path], i) => `data[0]${path} = ${i + 1};`).join('\n')}
        staged = data[0];
        var local = staged;
        data[arrayLength(&data) - 1] = local;
      }`;
    const [{ type }] = specialize(parseShader(code, 'layout'), 'main', {}).bindings;
    const { dawn, cpu } = await runOnBoth(code, [new Uint16Array(2 * type.stride).fill(0xabcd)]);
    expect(cpu).toEqual(dawn);

    const written = range(type.stride / 2).filter((i) => dawn[i] !== 0xabcd);
    const named = new Map(written.map((i) => Object.values(describeOffset('', type.element, 2 * i))));
    expect([...named]).toEqual(leaves);
  });
});
