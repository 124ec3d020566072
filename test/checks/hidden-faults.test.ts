// Faults that a harmless difference in the same launch could hide, and harmless differences that look like faults.
import { describe, expect, test } from 'vitest';
import { checkLaunch } from '../../src/engine/checks/index.js';
import { kernel, launchOf, waves, words } from './cases.js';

const findingsIn = (code: string, workgroups: number, ...buffers: ArrayBufferView[]) =>
  checkLaunch(launchOf(code, workgroups, ...buffers), { seed: 1, witnesses: true }).findings;

describe('the order of atomics', () => {
  test('an append does not hide an update that two far workgroups lose', () => {
    const body = `list[atomicAdd(&next, 1u)] = g.x;
      if (g.x == 70u || g.x == 4000u) { atomicStore(&hits, atomicLoad(&hits) + 1u); }`;
    const code = kernel(['next: atomic<u32>', 'list: array<u32>', 'hits: atomic<u32>'], body);
    expect(findingsIn(code, 64, words(1), words(4096), words(1))).toMatchObject([
      { variable: 'next', effect: 'permutation' },
      { variable: 'hits', effect: 'lost-update' },
    ]);
  });

  test('an index that is stored after its maximum can be overtaken', () => {
    const body = `let x = select(0u, g.x, g.x == 1000u || g.x == 3000u);
      if (atomicMax(&best, x) < x) { atomicStore(&index, x); }`;
    const code = kernel(['best: atomic<u32>', 'index: atomic<u32>'], body);
    expect(findingsIn(code, 64, words(1), words(1))).toMatchObject([{ variable: 'index', effect: 'lost-update' }]);
  });

  test('the sign of a zero counts when the schedule chooses it', () => {
    const code = kernel(
      ['next: atomic<u32>', 'y: f32', 'x: array<f32>'],
      'if (atomicAdd(&next, 1u) == 0u) { y = x[l]; }',
    );
    const x = Float32Array.from({ length: 64 }, (_, index) => (index < 32 ? 0 : -0));
    expect(findingsIn(code, 1, words(1), words(1), x)).toMatchObject([
      { witness: { difference: { values: ['0', '-0'] } } },
    ]);
  });
});

describe('subgroup sizes', () => {
  const head = 'enable f16; enable subgroups; var<workgroup> sums: array<f32, 64>;';
  const groupSum = (term: string) => `let part = subgroupAdd(${term}); if (subgroupElect()) { sums[l] = f32(part); }
    workgroupBarrier(); var sum = 0.0; for (var i = 0; i < 64; i++) { sum += sums[i]; }`;

  test('an append does not hide a ballot that is cut to 32 lanes', () => {
    const body = `let votes = subgroupBallot(true).x; let lane = subgroupExclusiveAdd(1u); var start = 0u;
      if (lane == 0u) { start = atomicAdd(&next, countOneBits(votes)); }
      start = subgroupBroadcastFirst(start);
      if (lane < 32u) { list[start + lane] = g.x; }`;
    const findings = findingsIn(kernel(['next: atomic<u32>', 'list: array<u32>'], body, head), 4, words(1), words(256));
    expect(findings.map(({ kind }) => kind)).toEqual(['order-dependent', 'subgroup-size']);
  });

  test('the round-off of large values does not hide small ones that are wrong', () => {
    const body = `${groupSum('1e8 * abs(x[l])')} let small = subgroupAdd(x[l]); if (l == 0u) { y = vec2(sum, small); }`;
    const code = kernel(['x: array<f32>', 'y: vec2f'], body, head);
    expect(findingsIn(code, 1, waves(64), words(2))).toMatchObject([{ kind: 'subgroup-size' }]);
  });

  test.each([
    ['is added in f16 and stored in f32', 'f32', `${groupSum('f16(abs(x[g.x]))')} y[g.x] = sum;`],
    ['is rounded to an integer', 'u32', `${groupSum('abs(x[g.x])')} y[g.x] = u32(abs(x[g.x]) / sum * 1e7);`],
  ])('a sum that %s has only round-off', (_, type, body) => {
    const code = kernel(['x: array<f32>', `y: array<${type}>`], body, head);
    expect(findingsIn(code, 16, waves(1024), words(1024))).toEqual([]);
  });
});

test('a load out of bounds matters if any of its low bits does', () => {
  const code = kernel(['x: array<u32>', 'y: array<u32>'], 'y[l] = (x[l + 1u] >> 2u) & 3u;');
  expect(findingsIn(code, 1, words(64), words(64))).toMatchObject([{ kind: 'out-of-bounds', severity: 'error' }]);
});

test('the witness of a race shows a float that atomicMax keeps as a float', () => {
  const body = 'last = f32(l);\natomicMax(&peak, bitcast<u32>(last - 2.0 * f32(l) + 128.0));';
  const [race] = findingsIn(kernel(['peak: atomic<u32>'], body, 'var<workgroup> last: f32;'), 1, words(1));
  expect(race).toMatchObject({ witness: { difference: { values: ['128', '191'] } } });
});

test('a shared update needs atomics even when the data hides its effect', () => {
  const code = kernel(['y: array<u32>'], 'y[l / 2u] *= 3u;');
  expect(findingsIn(code, 1, words(32))).toMatchObject([{ kind: 'race', fix: { action: 'use-atomics' } }]);
});
