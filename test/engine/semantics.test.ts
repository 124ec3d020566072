import { f16round } from '@petamoriken/float16';
import { describe, expect, test } from 'vitest';
import { InputError, UnsupportedError } from '../../src/base/errors.js';
import { halfBits, halfFromBits, roundToHalf } from '../../src/engine/lower/halves.js';
import { scheduleFor } from '../../src/engine/schedule.js';
import { f16FromBits } from '../../src/wgsl/operations/primitives.js';
import { compile, dispatch, output, range, shader, sum, textAt } from './launch.js';

const run = (body, initial, options = {}, count = 1) => output(compile(shader(body, options), options), initial, count);

describe('values', () => {
  test('integers wrap, divide by zero and compare as WGSL says', () => {
    const body = `let big = out[0]; let zero = out[1]; let least = i32(big);
      out[0] = big + big; out[1] = big / zero; out[2] = big % zero; out[3] = u32(least / (i32(zero) - 1));
      out[4] = u32(big > 1u); out[5] = u32(least > 1); out[6] = big >> 31u; out[7] = u32(least >> 31u);
      out[8] = max(big, 5u); out[9] = (big + 7u) % 5u; out[10] = u32(f32(big) * 4.0); out[11] = u32(abs(least));`;
    const big = 2 ** 31;
    expect(run(body, Uint32Array.of(big, ...range(11, () => 0)))).toEqual([
      ...[0, big, 0, big, 1, 0, 1, 2 ** 32 - 1],
      ...[big, (big + 7) % 5, 4294967040, big],
    ]);
  });

  test('f32 and f16 are rounded after each operation', () => {
    const body = 'out[2] = (out[0] + out[1]) - out[0]; out[3] = f32((f16(out[0]) + f16(out[3])) - f16(out[0]));';
    const initial = Float32Array.of(1, 2 ** -25, 9, 2 ** -12);
    expect(run(body, initial, { type: 'f32', enable: 'enable f16;' }).slice(2)).toEqual([0, 0]);
  });

  test('f16 rounds and encodes rightly at every value, and on both sides of every tie', () => {
    const values = range(2 ** 16, f16FromBits);
    expect(values.filter((value, bits) => !Object.is(halfFromBits(bits), value))).toEqual([]);
    const near = values.flatMap((value, bits) => {
      const tie = (value + ((bits & 0x7fff) === 0x7bff ? Math.sign(value) * 65536 : values[bits + 1])) / 2;
      return [value, tie, tie * (1 + 2 ** -50), tie * (1 - 2 ** -50)];
    });
    expect(near.filter((value) => !Object.is(roundToHalf(value), f16round(value)))).toEqual([]);
    expect(values.filter((value, bits) => !Number.isNaN(value) && halfBits(value) !== bits)).toEqual([]);
  });

  test.each([
    ['directly', 'out[l + 4] = out[l];'],
    ['through a variable and a barrier', 'var v = 1.0; if (l < 9) { v = out[l]; } workgroupBarrier(); out[l + 4] = v;'],
    ['through select, a vector and a call', 'out[l + 4] = pick(vec2f(0.5, select(2.0, out[l], l < 9)), 1);'],
    ['through arrays', 'var a: array<f32, 4>; a[l] = out[l]; let b = a; tile[l] = b[l]; out[l + 4] = tile[l];'],
    ['through bitcasts', 'var v = bitcast<f32>(bitcast<u32>(out[l]) ^ 0u); out[l + 4] = v;'],
    ['through a shuffle', 'out[l + 4] = subgroupShuffle(out[l], l);'],
  ])('NaN payloads, subnormals and -0 survive a copy %s', (_, body) => {
    const header = `var<workgroup> tile: array<f32, 4>;
      fn pick(v: vec2f, i: u32) -> f32 { if (i > 1) { return 0; } return v[i]; }`;
    const patterns = [0x7f800001, 0xffc12345, 1, 0x80000000];
    const options = { size: 4, type: 'f32', header, enable: 'enable subgroups;' };
    expect(run(body, Uint32Array.of(...patterns, 0, 0, 0, 0), options).slice(4)).toEqual(patterns);
  });

  test('arithmetic gives one NaN, whatever the processor makes', () => {
    const initial = Uint32Array.of(0, 0xffc12345);
    expect(run('out[0] /= out[0]; out[1] += 1;', initial, { type: 'f32' })).toEqual([0x7fc00000, 0x7fc00000]);
  });

  test('a value keeps what it was when its variable changes', () => {
    const body = `var v = vec2u(1, 2); var a = array(3u, 4u); let oldV = v; let oldA = a; v = v.yx; a = array(a[1], a[0]);
      out[0] = oldV.x; out[1] = v.x; out[2] = v.y; out[3] = oldA[l]; out[4] = a[l]; out[5] = a[1];`;
    expect(run(body, 6)).toEqual([1, 2, 1, 3, 4, 3]);
  });

  test('pointers reach registers, arrays and buffers, with indices fixed when they are taken', () => {
    const header = `struct S { m: mat2x2f, n: array<u32, 12> } var<private> s: S;
      fn bump(p: ptr<private, u32>) { *p += 5; }
      fn twice(p: ptr<function, vec3u>, i: u32) { p[i] *= 2; }
      fn made(n: u32) -> array<u32, 12> { var a: array<u32, 12>; a[n] = 7; if (n == 3) { return a; } return s.n; }`;
    const body = `var i = l + 1; let p = &out[i]; i = 0; *p = 9; bump(&s.n[l + 11]); var v = vec3u(1, 2, 3); twice(&v, l + 2);
      var m = mat2x2f(1, 2, 3, 4); m[l + 1][l] = 8; s.m = m;
      out[0] = v.z; out[2] = made(l + 3)[3] + made(l)[11]; out[3] = u32(s.m[1].x + s.m[l].y);`;
    expect(run(body, 4, { header })).toEqual([6, 9, 12, 10]);
  });

  test('variables start at zero in each round, invocation and workgroup', () => {
    const header = 'var<workgroup> tile: array<u32, 2>; var<private> own: array<u32, 40>;';
    const body = `for (var i = 0; i < 3; i++) { var x: u32; var a: array<u32, 2>; x++; a[l]++; out[g] += x + a[l]; }
      tile[l] += 10; own[39] += 100; out[g] += tile[l] + own[39];`;
    expect(run(body, 6, { size: 2, header }, 3)).toEqual(range(6, () => 116));
  });

  test('a store leaves padding alone', () => {
    const header = 'struct P { a: vec3u, @align(32) b: array<vec3u, 1> }';
    const initial = new Uint32Array(16).fill(9);
    const expected = [0, 0, 0, 9, 9, 9, 9, 9, 0, 0, 0, 9, 9, 9, 9, 9];
    expect(run('out[0] = P();', initial, { type: 'P', header })).toEqual(expected);
  });

  test('switch, continue, continuing and short circuits', () => {
    const header = 'fn note() -> bool { out[1]++; return true; }';
    const body = `var i = 0u; loop { switch (i) { case 1, 2: { continue; } default: { out[0] += 1; } case 4: { break; } }
      out[0] += 10; continuing { i++; break if i > 4 && note(); } } _ = i == 5 || note();`;
    expect(run(body, 2, { header })).toEqual([32, 1]);
  });

  test('the ids of a three-dimensional dispatch', () => {
    const body = 'out[id.x + 4 * (id.y + 9 * id.z)] = l + 100 * (group.x + 2 * group.y + 6 * group.z);';
    const out = new Uint32Array(4 * 9 * 4);
    dispatch(compile(shader(body, { size: '2, 3, 2' })), [out], 1, { workgroups: [2, 3, 2] });
    const expected = range(out.length, (index) => {
      const [x, y, z] = [index % 4, Math.floor(index / 4) % 9, Math.floor(index / 36)];
      return (x % 2) + 2 * (y % 3) + 6 * (z % 2) + 100 * ((x >> 1) + 2 * Math.floor(y / 3) + 6 * (z >> 1));
    });
    expect([...out]).toEqual(expected);
  });

  test('names from the shader are not names in the generated code', () => {
    const body =
      'let lane = 3u; var fuel = 4u; let _i1 = 5u; let control = lane + fuel + _i1; out[l] = control; // */ `';
    expect(run(`${body}\n`, 1)).toEqual([12]);
  });
});

describe('barriers', () => {
  const header = `var<workgroup> tile: array<u32, 8>; var<workgroup> pivot: u32;
    fn total(l: u32, value: u32, rounds: u32) -> u32 {
      if (rounds == 0) { return 0; }
      tile[l] = value;
      for (var stride = 4u; stride > 0; stride >>= 1) { workgroupBarrier(); if (l < stride) { tile[l] += tile[l + stride]; } }
      return workgroupUniformLoad(&tile[0]);
    }`;

  test.each(range(8))('work in loops, branches and called functions under schedule %i', (seed) => {
    const body = `var kept = array(g, 1u); var flag = l > 3;
      for (var round = 0u; round < 4; round++) {
        if (round == 2) { continue; }
        kept[1] += total(l, kept[0], round);
        if (w == 1 && round == 1) { break; }
      }
      out[g] = kept[1] + u32(flag);`;
    const got = output(compile(shader(body, { size: 8, header })), 16, 2, { schedule: scheduleFor(seed) });
    expect(got).toEqual(range(16, (g) => 1 + (g < 8 ? 2 * 28 : 92) + (g % 8 > 3 ? 1 : 0)));
  });

  test('one that only some invocations reach is an error', () => {
    expect(() => run('if (l == 0) { workgroupBarrier(); }', 1, { size: 2 })).toThrow(/Only some invocations/);
  });
});

describe.each([4, 8, 32, 128])('subgroups of %i', (subgroupSize) => {
  const size = 44;
  const peers = (l, keep = () => true) => range(size).filter((o) => (o ^ l) < subgroupSize && keep(o));
  const check = (body, expected) => {
    const kernel = compile(shader(body, { size, enable: 'enable subgroups;' }), { subgroupSize });
    for (const seed of [0, 2])
      expect(output(kernel, size, 1, { schedule: scheduleFor(seed) })).toEqual(range(size, expected));
  };

  test('reduce and scan, the last one partly filled', () => {
    check('out[l] = subgroupAdd(l) + 10000 * u32(subgroupExclusiveAdd(vec2f(0, 1)).y);', (l) => {
      return sum(peers(l)) + 10000 * (l % subgroupSize);
    });
  });

  test('diverge and come together again', () => {
    const body = `var x = 0u; if (l % 3 == 0) { x = subgroupAdd(l); } else if (subgroupElect()) { x = 7; }
      out[l] = x + 10000 * subgroupAdd(1u);`;
    check(body, (l) => {
      const elected = peers(l, (o) => o % 3 !== 0)[0] === l ? 7 : 0;
      return (l % 3 === 0 ? sum(peers(l, (o) => o % 3 === 0)) : elected) + 10000 * peers(l).length;
    });
  });

  test('keep to one round of a loop', () => {
    const body = 'for (var i = 0u; i < l % 5; i++) { if ((i + l) % 2 == 0) { continue; } out[l] += subgroupAdd(1u); }';
    const takesPart = (o, i) => i < o % 5 && (i + o) % 2 === 1;
    check(body, (l) => sum(range(5, (i) => (takesPart(l, i) ? peers(l, (o) => takesPart(o, i)).length : 0))));
  });

  test('leave out those that have returned', () => {
    const body =
      'if (l % 4 == 1) { return; } let b = countOneBits(subgroupBallot(l > 2)); out[l] = b.x + b.y + b.z + b.w;';
    check(body, (l) => (l % 4 === 1 ? 0 : peers(l, (o) => o % 4 !== 1 && o > 2).length));
  });

  test('wait for one that is held up in a long inner loop', () => {
    const body = `for (var i = 0; i < 3; i++) {
      out[l] += subgroupAdd(1u);
      var left = array(40 * (l % 2));
      while (left[0] > 0) { left[0]--; } }`;
    check(body, (l) => 3 * peers(l).length);
  });

  test('shuffle within subgroups and quads', () => {
    const body = 'out[l] = quadSwapY(l) + 100 * subgroupBroadcastFirst(l) + 10000 * subgroupShuffleXor(l, 1u);';
    check(body, (l) => (l ^ 2) + 100 * peers(l)[0] + 10000 * (l ^ 1));
  });
});

describe('out of bounds', () => {
  const body = 'var v = vec2u(5, 6); out[0] = out[i32(l) - 1]; out[1] = v[l + 2]; out[l + 9] = 1;';
  test.each([
    ['clamp', [30, 6, 1]],
    ['zero', [0, 0, 30]],
    [{ poison: 77 }, [77, 77, 30]],
    [({ kind }) => (kind === 'load' ? 'clamp' : 'zero'), [30, 6, 30]],
  ])('under the policy %s', (outOfBounds, expected) => {
    expect(run(body, Uint32Array.of(10, 20, 30), { outOfBounds })).toEqual(expected);
  });

  test('hooks hear the true index and the length', () => {
    const heard = [];
    const code = shader(body);
    const outOfBounds = ({ span, kind, index, length }) =>
      `$host.push([${JSON.stringify(textAt(code, span))},'${kind}',${index},${length}]);`;
    output(compile(code, { hooks: { host: heard, outOfBounds } }), 3);
    expect(heard).toEqual([
      ['out[i32(l) - 1]', 'load', -1, 3],
      ['v[l + 2]', 'load', 2, 2],
      ['out[l + 9]', 'store', 9, 3],
    ]);
  });
});

test('hooks hear accesses and barriers in order', () => {
  const heard = [];
  const hooks = {
    host: heard,
    workgroupStart: () => "$host.push('start '+workgroup);",
    barrier: ({ name }) => `$host.push('${name}');`,
    access: ({ kind, offset, byteLength, vector, oldBits, bits }) =>
      `$host.push([lane,'${kind}',${offset(1)},${byteLength},${vector?.byteLength},${oldBits[0]},${bits[0]}].join(' '));`,
  };
  const code = shader('out[l].y = 5 + l; storageBarrier(); if (l == 1) { _ = out[1]; }', { size: 2, type: 'vec3u' });
  output(compile(code, { hooks }), 8);
  expect(heard).toEqual([
    'start 0',
    '0 store 4 4 12 0 5',
    '1 store 20 4 12 0 6',
    'storageBarrier',
    '1 load 16 12  0 0',
  ]);
});

describe('textures', () => {
  const texture = (format, ...levels) => ({
    kind: 'texture',
    format,
    levels: levels.map(([size, data]) => ({ size, bytes: new Uint8Array(data.buffer) })),
  });

  test('loads clamp, stores outside do nothing, and float bits survive', () => {
    const header = `@group(0) @binding(1) var source: texture_2d<f32>;
      @group(0) @binding(2) var copy: texture_storage_2d_array<r32float, write>;`;
    const body = `textureStore(copy, vec2u(l, 0), 1, textureLoad(source, vec2u(l, 7), 0));
      out[0] = textureDimensions(source, 1).x; out[1] = textureNumLevels(source); out[2] = textureNumLayers(copy);
      out[3] = u32(textureLoad(source, vec2i(), 1).a);`;
    const [out, copy] = [new Uint32Array(4), new Uint32Array(4)];
    const source = texture(
      'r32float',
      [[2, 2, 1], Uint32Array.of(1, 2, 0x7f800001, 4)],
      [[1, 1, 1], Uint32Array.of(0)],
    );
    dispatch(compile(shader(body, { size: 3, header })), [out, source, texture('r32float', [[2, 1, 2], copy])]);
    expect([...out, ...copy]).toEqual([1, 2, 2, 1, 0, 0, 0x7f800001, 4]);
  });

  test('sampling is refused by name', () => {
    const header = '@group(0) @binding(1) var t: texture_2d<f32>; @group(0) @binding(2) var s: sampler;';
    const code = shader('out[0] = u32(textureSampleLevel(t, s, vec2f(), 0).x);', { header });
    expect(() => compile(code)).toThrow(/test.wgsl:4: .* textureSampleLevel/);
  });
});

describe('size', () => {
  test('a kernel too long for one function is cut, also inside loops and branches', () => {
    const steps = range(900, (i) => `x = x * 3 + ${i}; if (x % 7 == 0) { y++; }`).join('\n');
    const body = `var x = l; var y = 0u; for (var i = 0u; i < l; i++) { if (i != 1) { ${steps} } } out[l] = x + y;`;
    const expected = range(4, (l) => {
      let [x, y] = [l, 0];
      for (const i of range(l).flatMap((round) => (round === 1 ? [] : range(900)))) {
        x = (x * 3 + i) >>> 0;
        if (x % 7 === 0) y++;
      }
      return (x + y) >>> 0;
    });
    expect(run(body, 4, { size: 4 })).toEqual(expected);
  });

  test('a cut never parts an atomic or a texture load from its result', () => {
    const header = '@group(0) @binding(1) var t: texture_1d<u32>;';
    const body = range(400, () => 'atomicAdd(&out[l % 2], textureLoad(t, l, 0).x);').join('');
    const levels = [{ size: [4, 1, 1], bytes: Uint8Array.of(1, 2, 10, 20) }];
    const out = new Uint32Array(2);
    dispatch(compile(shader(body, { size: 4, type: 'atomic<u32>', header })), [
      out,
      { kind: 'texture', format: 'r8uint', levels },
    ]);
    expect([...out]).toEqual([4400, 8800]);
  });

  test('inlining that would not end is refused', () => {
    const calls = range(40, (i) => `fn f${i + 1}(x: u32) -> u32 { return f${i}(f${i}(x)); }`).join('\n');
    for (const leaf of ['x * x + 1', 'x']) {
      const header = `fn f0(x: u32) -> u32 { return ${leaf}; } ${calls}`;
      expect(() => compile(shader('out[0] = f40(l);', { header }))).toThrow(UnsupportedError);
    }
  }, 30_000);

  test('a missing or short binding is named', () => {
    const kernel = compile(shader('out[0] = vec4u();', { type: 'vec4u' }));
    expect(() => dispatch(kernel, [])).toThrow(InputError);
    expect(() => output(kernel, 3)).toThrow('"out" needs at least 16 bytes, but is given 12.');
  });
});
