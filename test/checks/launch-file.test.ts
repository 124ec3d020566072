import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkLaunch } from '../../src/engine/checks/index.js';
import { bytesOfBinding } from '../../src/engine/checks/trials.js';
import { readLaunchFile, saveLaunch } from '../../src/formats/launch-file.js';
import { writeStarters } from '../../src/formats/launch-starter.js';
import { numbersOf } from '../../src/numeric/elements.js';
import { scratch } from '../support/cli.js';

const SHADER = `enable f16;
struct Params { count: u32, shift: vec3f, turn: mat2x2f, gain: f16 }
struct List { used: atomic<i32>, items: array<vec3f> }
override SCALE: f32;
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> list: List;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var<storage> unused: array<u32>;
var<immediate> offset: u32;
@compute @workgroup_size(2)
fn main(@builtin(global_invocation_id) g: vec3u) {
  if (g.x < params.count) { list.items[g.x] = SCALE * textureLoad(image, vec2u(g.x, 0u), 0).xyz + f32(offset); }
}`;

const BINDINGS = {
  params: {
    values: {
      count: 2,
      shift: [1, 2, 3],
      turn: [
        [4, 5],
        [6, 7],
      ],
      gain: 0.5,
    },
  },
  list: { length: 2, fill: 'index', values: { used: -1 } },
  image: { size: [2, 2], format: 'r8unorm', fill: 1 },
  offset: { values: 9 },
};

function read(changes = {}, bindings = {}, files = {}, wrap = (text: string) => text) {
  const launch = {
    shader: 'é k.wgsl',
    overrides: { SCALE: 2 },
    workgroups: 1,
    bindings: { ...BINDINGS, ...bindings },
    ...changes,
  };
  const folder = scratch({ 'é k.wgsl': wrap(SHADER), 'launch.json': wrap(JSON.stringify(launch, null, 2)), ...files });
  return { ...readLaunchFile(join(folder, 'launch.json')).launch, file: '' };
}
const floats = (bytes: Uint8Array) => [...numbersOf({ type: 'f32', bytes })];

test('values and fills are laid out as WGSL lays them out', () => {
  const launch = read();
  const [params, list, image] = launch.bindings.map(bytesOfBinding);
  expect([params.length, params[0], params[49]]).toEqual([64, 2, 0x38]);
  expect(floats(params).slice(4, 12)).toEqual([1, 2, 3, 0, 4, 5, 6, 7]);
  expect([list[3], ...floats(list).slice(4)]).toEqual([255, 0, 0, 0, 0, 1, 1, 1, 0]);
  expect([...image]).toEqual([255, 255, 255, 255]);
  expect(launch).toMatchObject({ entryPoint: 'main', workgroups: [1, 1, 1], immediates: Uint8Array.of(9, 0, 0, 0) });
});

test('a random fill keeps to its range, and is the same each time', () => {
  const bindings = { list: { length: 100, fill: { min: 2, max: 3 } } };
  const items = floats(bytesOfBinding(read({}, bindings).bindings[1])).filter((_, at) => at >= 4 && at % 4 < 3);
  expect([Math.floor(Math.min(...items)), Math.ceil(Math.max(...items)), new Set(items).size]).toEqual([2, 3, 300]);
  expect(read({}, bindings)).toEqual(read({}, bindings));
});

test('CRLF, a byte-order mark and a binding that the entry point does not use change nothing', () => {
  expect(read({}, { unused: { length: 1 } }, {}, (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(read());
});

test('a saved launch reads back the same', () => {
  const mips = { 'a.bin': Uint8Array.of(1, 2, 3, 4), 'b.bin': Uint8Array.of(5) };
  const launch = read({}, { image: { size: [2, 2], format: 'r8unorm', file: ['a.bin', 'b.bin'] } }, mips);
  expect({ ...readLaunchFile(saveLaunch(join(scratch(), 'new', 'folder'), launch)).launch, file: '' }).toEqual(launch);
});

test.each([
  [{ version: 2 }, {}, 'reads version 1'],
  [{ workgroup: 1 }, {}, 'Did you mean "workgroups"?'],
  [{ workgroups: 0 }, {}, 'at workgroups'],
  [{ shader: 'absent.wgsl' }, {}, 'Cannot read'],
  [{}, { lsit: {} }, 'Unknown binding "lsit". Did you mean "list"?'],
  [{}, { list: undefined }, 'main uses "list"'],
  [{}, { list: {} }, `give the array's "length"`],
  [{}, { list: { length: 2 ** 40 } }, 'more than the 1 GiB'],
  [{}, { list: { length: 1, fill: 'randm' } }, 'A fill is a number'],
  [
    {},
    {
      list: {
        length: 1,
        values: {
          items: [
            [1, 2, 3],
            [4, 5, 6],
          ],
        },
      },
    },
    'a list of at most 1',
  ],
  [{}, { list: { file: 'short.bin' } }, 'holds 4 bytes, but List needs at least 32'],
  [{}, { list: { file: 'short.bin', fill: 1 } }, '"fill" cannot go with "file"'],
  [{}, { list: { file: 'x.npy' } }, 'NumPy header'],
  [{}, { params: { length: 3 } }, 'has a fixed size'],
  [{}, { params: { values: { cuont: 1 } } }, 'Did you mean "count"?'],
  [{}, { params: { values: { count: -1 } } }, 'bindings.params.values.count: u32 cannot hold -1'],
  [{}, { params: { values: { gain: 1e6 } } }, 'f16 cannot hold'],
  [{}, { params: { values: { shift: [1, 2] } } }, 'vec3<f32> takes a list of 3'],
  [{}, { image: {} }, `give the texture's "size"`],
  [{}, { image: { size: 2, file: 'short.bin' } }, 'texels of rgba32float take 32'],
])('%j %j is refused', (changes, bindings, message) => {
  expect(() => read(changes, bindings, { 'short.bin': 'abcd' })).toThrow(message);
});

test('a starting file can be checked as it is, and is never replaced', () => {
  const shader = join(scratch({ 'k.wgsl': SHADER }), 'k.wgsl');
  const [path] = writeStarters(shader);
  const check = checkLaunch(readLaunchFile(path).launch, { seed: 1 });
  expect(check).toMatchObject({ findings: [], coverage: { unexecutedLines: [] } });
  const text = readFileSync(path, 'utf8');
  expect(text).toContain('"list": { "length": 8, "fill": 0 }');
  expect(() => writeStarters(shader)).toThrow('already there');
  expect(readFileSync(path, 'utf8')).toBe(text);
});
