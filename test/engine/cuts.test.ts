// Where a long kernel is cut shows neither in its schedules nor in its arithmetic.
import { expect, test } from 'vitest';
import { scheduleFor } from '../../src/engine/schedule.js';
import { FREEDOMS } from '../../src/engine/variation.js';
import { CUT_EVERYWHERE, compile, dispatch, output, range, shader } from './launch.js';

const wholeAndCut = (code, options = {}) => [{}, CUT_EVERYWHERE].map((hooks) => compile(code, { ...options, hooks }));

test.each([
  ['a lost update', 'let x = atomicLoad(&out[0]); atomicStore(&out[0], x * 3 + g); atomicStore(&out[1], l);'],
  ['a wait', 'if (l == 7) { atomicStore(&out[w], 1); } while (atomicLoad(&out[w]) == 0) { _ = l; }'],
])('%s comes out the same under each schedule', (_, body) => {
  const kernels = wholeAndCut(shader(body, { size: 8, type: 'atomic<u32>' }));
  for (const seed of range(8)) {
    const [whole, cut] = kernels.map((kernel) => {
      const out = new Uint32Array(2);
      return [dispatch(kernel, [out], 2, { schedule: scheduleFor(seed) }).waits, out];
    });
    expect(cut).toEqual(whole);
  }
});

test('hooks hear each barrier once', () => {
  const host = { barriers: 0 };
  const hooks = { ...CUT_EVERYWHERE, host, barrier: () => '$host.barriers++;' };
  const code = shader('workgroupBarrier(); atomicStore(&out[0], l);', { size: 8, type: 'atomic<u32>' });
  output(compile(code, { hooks }), 1, 3);
  expect(host.barriers).toBe(3);
});

test('a product stays unrounded for fusion', () => {
  const code = shader('let square = out[g] * out[g]; out[g] = square - 0.3;', { size: 3, type: 'f32' });
  const inputs = Float32Array.from(range(30, (index) => 0.51 + index / 700));
  const variation = { seed: 1, freedoms: FREEDOMS };
  const [whole, cut] = wholeAndCut(code, { variable: true }).map((kernel) => output(kernel, inputs, 10, { variation }));
  expect(cut).toEqual(whole);
});

test('a subgroup stays together in a loop that gives way, when only some of it goes through cuts', () => {
  const body = `var total = 0u; var left = array(40);
    while (left[0] > 0) { left[0]--; total += subgroupAdd(1u); if (l == 1) { total++; total++; total--; total--; } }
    out[l] = total;`;
  for (const kernel of wholeAndCut(shader(body, { size: 4, enable: 'enable subgroups;' }))) {
    expect(output(kernel, 4)).toEqual([160, 160, 160, 160]);
  }
});
