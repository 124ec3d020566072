// Every float operation stays within WGSL's bounds. So must Dawn's results, which shows that the bounds are right.
import { f16round } from '@petamoriken/float16';
import { expect, test } from 'vitest';
import { dawnDevice, describeDawn } from '../support/dawn.js';
import { choicesFor, range } from './choices.js';
import { cpuDevice, runOn } from './devices.js';
import { floatBounds, point } from './float-bounds.js';

const ROWS = 64;
const FOLDED_ROWS = 4;

/** `operands[row][form]` holds three vec4s. Results are stored as vec4f: run-time rows first, then folded ones. */
function shaderFor(forms, scalar, width, operands) {
  const shaped = (type) => (width === 1 ? type : `vec${width}<${type}>`);
  const store = (row, i, declare) =>
    `{ ${['a', 'b', 'c'].map(declare).join(' ')} results[${row}][${i}] = vec3f(${shaped('f32')}(${forms[i]})); }`;
  const lanes = 'xyz'.slice(0, width);
  const computed = forms.map((_, i) =>
    store('row', i, (name, k) => `let ${name} = T(operands[row][${i}][${k}].${lanes});`),
  );
  const folded = range(FOLDED_ROWS).flatMap((row) =>
    forms.map((_, i) =>
      store(ROWS + row, i, (name, k) => `const ${name} = T(${operands[row][i][k].slice(0, width)});`),
    ),
  );
  return `${scalar === 'f16' ? 'enable f16;' : ''}
    alias T = ${shaped(scalar)}; alias I = ${shaped('i32')};
    @group(0) @binding(0) var<storage> operands: array<array<array<vec4f, 3>, ${forms.length}>>;
    @group(0) @binding(1) var<storage, read_write> results: array<array<vec3f, ${forms.length}>>;
    @compute @workgroup_size(${ROWS}) fn main(@builtin(local_invocation_index) row: u32) {
      ${computed.join('\n')}
      if (row == 0) { ${folded.join('\n')} }
    }`;
}

/** Each form that leaves its interval on the device, with an example. */
async function strays(device, scalar, width) {
  const { componentwise, geometric } = floatBounds(scalar);
  const rules = width === 1 ? componentwise : { ...componentwise, ...geometric };
  const forms = Object.keys(rules);
  const { random } = choicesFor(scalar, width);
  const draw = ([low, high]) =>
    range(4).map(() => (scalar === 'f16' ? f16round : Math.fround)(low + random() * (high - low)));
  const operands = range(ROWS).map(() =>
    forms.map((form) => range(3).map((k) => draw(rules[form].slice(0, -1)[k] ?? [0, 0]))),
  );
  const buffers = [Float32Array.from(operands.flat(3)), new Float32Array((ROWS + FOLDED_ROWS) * forms.length * 4)];
  const results = new Float32Array(await runOn(device, shaderFor(forms, scalar, width, operands), buffers));

  const found = {};
  for (const row of range(ROWS + FOLDED_ROWS)) {
    for (const [i, form] of forms.entries()) {
      const args = operands[row % ROWS][i].slice(0, rules[form].length - 1).map((v) => v.slice(0, width).map(point));
      const bound = rules[form].at(-1);
      const intervals =
        form in geometric ? bound(...args) : range(width).map((lane) => bound(...args.map((v) => v[lane])));
      for (const [lane, [low, high]] of intervals.entries()) {
        const value = results[(row * forms.length + i) * 4 + lane];
        if (!(value >= low && value <= high)) found[form] = `row ${row}: ${value} is not in [${low}, ${high}]`;
      }
    }
  }
  return found;
}

const CASES = [
  ['f32', 1],
  ['f32', 3],
  ['f16', 1],
  ['f16', 3],
];

test.each(CASES)('the CPU engine on %s, %i wide', async (scalar, width) => {
  expect(await strays(cpuDevice, scalar, width)).toEqual({});
});

describeDawn('Dawn', () => {
  // Vectors of f16 take lavapipe ten seconds to compile, and have no bounds of their own.
  test.for(CASES.slice(0, 3))('on %s, %i wide', async ([scalar, width], { skip }) => {
    const device = await dawnDevice();
    skip(scalar === 'f16' && !device.features.has('shader-f16'), 'the adapter has no f16');
    expect(await strays(device, scalar, width)).toEqual({});
  });
});
