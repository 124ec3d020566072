import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Choices, Sequence } from '../../src/engine/run/choices.js';
import { FORWARD, scheduleFor } from '../../src/engine/schedule.js';
import { DeadlineError, HangError } from '../../src/engine/types.js';
import { compile, dispatch, output, range, shader, textAt } from './launch.js';

const SEEDS = range(12);
const atomics = (body, options = {}) => shader(body, { type: 'atomic<u32>', ...options });
const under = (seed) => ({ schedule: scheduleFor(seed) });
const thrownBy = (work) => {
  try {
    work();
  } catch (error) {
    return error;
  }
};

describe('orders', () => {
  const arrivals = compile(atomics('atomicStore(&out[1 + atomicAdd(&out[0], 1)], g);', { size: 4 }));
  const orderUnder = (seed) => output(arrivals, 33, 8, under(seed)).slice(1);

  test('seed 0 is forward and seed 1 reversed', () => {
    expect(orderUnder(0)).toEqual(range(32));
    expect(orderUnder(1)).toEqual(range(32).reverse());
  });

  test('each seed runs everything once, in an order of its own that it replays', () => {
    const seeds = SEEDS.filter((seed) => seed !== 5);
    const orders = seeds.map(orderUnder);
    for (const order of orders) expect(order.toSorted((a, b) => a - b)).toEqual(range(32));
    expect(new Set(orders.map(String)).size).toBe(seeds.length);
    expect(seeds.toReversed().map(orderUnder).reverse()).toEqual(orders);
  });

  test('every order is a permutation', () => {
    const orders = fc.constantFrom('forward', 'reverse', 'shuffle', 'starve');
    const isPermutation = (order, count, seed) => {
      const [choices, sequence] = [new Choices(), new Sequence()];
      choices.reset(seed, 0);
      sequence.reset(order, count, choices);
      expect(range(count, (turn) => sequence.at(turn)).sort((a, b) => a - b)).toEqual(range(count));
    };
    fc.assert(fc.property(orders, fc.integer({ min: 1, max: 300 }), fc.nat(), isPermutation), { seed: 1 });
  });

  test('only the chosen workgroups run', () => {
    expect(output(compile(shader('out[w] = 1;')), 5, 5, { only: [1, 4], ...under(3) })).toEqual([0, 1, 0, 0, 1]);
  });
});

describe('switching', () => {
  test.each([
    ['within a workgroup', 16, 1],
    ['between workgroups', 1, 16],
  ])('loses updates %s', (_, size, count) => {
    const kernel = compile(atomics('atomicStore(&out[0], atomicLoad(&out[0]) + 1);', { size }));
    expect(output(kernel, 1, count)).toEqual([16]);
    expect(output(kernel, 1, count, under(2))[0]).toBeLessThan(16);
  });

  test('interleaved workgroups keep their own memory', () => {
    const body = `var own = array(g, 0u); tile[l] = g; own[1] = atomicExchange(&out[0], 0); workgroupBarrier();
      atomicStore(&out[1 + g], tile[l ^ 1] + own[0] + own[1]);`;
    const kernel = compile(atomics(body, { size: 4, header: 'var<workgroup> tile: array<u32, 4>;' }));
    for (const seed of SEEDS)
      expect(output(kernel, 41, 10, under(seed)).slice(1)).toEqual(range(40, (g) => g + (g ^ 1)));
  });

  test.each([
    'var seen = atomicLoad(&out[0]); loop { let r = atomicCompareExchangeWeak(&out[0], seen, seen + 1); if (r.exchanged) { break; } seen = r.old_value; atomicAdd(&out[1], 1); }',
    'loop { let seen = atomicLoad(&out[0]); if (atomicCompareExchangeWeak(&out[0], seen, seen + 1).exchanged) { break; } atomicOr(&out[1], 1); }',
  ])('makes exchanges retry, and that is no wait: %#', (body) => {
    const kernel = compile(atomics(body, { size: 64 }));
    for (const seed of SEEDS) {
      const out = new Uint32Array(2);
      expect(dispatch(kernel, [out], 8, under(seed)).waits).toEqual([]);
      expect([out[0], out[1] > 0]).toEqual([512, scheduleFor(seed).switching]);
    }
  });

  test('weak exchanges fail spuriously only when the schedule says so', () => {
    const kernel = compile(atomics('_ = atomicCompareExchangeWeak(&out[g], 0, 1);', { size: 64 }));
    expect(output(kernel, 64, 1, under(5))).not.toContain(0);
    expect(output(kernel, 64, 1, under(2))).toContain(0);
  });

  test.each([
    ['atomicAdd(&out[0], 1); atomicSub(&out[1], 1);', false],
    ['atomicAdd(&n, 1); workgroupBarrier(); atomicMax(&out[0], atomicLoad(&n));', false],
    ['for (var i = 0; i < 2; i++) { atomicAdd(&n, 1); workgroupBarrier(); atomicMax(&out[0], atomicLoad(&n)); }', true],
    ['atomicAdd(&n, 1); storageBarrier(); atomicMax(&out[0], atomicLoad(&n));', true],
    ['atomicAdd(&out[0], 1); atomicOr(&out[0], 1);', true],
    ['atomicMax(&out[0], atomicAdd(&n, 1));', true],
  ])('there are switches in %s: %s', (body, expected) => {
    const sweeps = [];
    const hooks = { host: sweeps, sweepStart: () => '$host.push(1);' };
    const kernel = compile(atomics(body, { header: 'var<workgroup> n: atomic<u32>;' }), { hooks });
    const [straight, switching] = [0, 5].map((seed) => output(kernel, 2, 1, under(seed)) && sweeps.splice(0).length);
    expect(switching > straight).toBe(expected);
  });

  test('happens at the plain accesses that are named', () => {
    const code = shader('out[0] += 1;', { size: 8 });
    const start = code.indexOf('out[0]');
    expect(output(compile(code), 1, 2, under(2))).toEqual([16]);
    expect(output(compile(code, { switchAt: [{ start, end: start + 6 }] }), 1, 2, under(2))[0]).toBeLessThan(16);
  });
});

describe('waits', () => {
  const chain = (wait, size = 1, header = '') =>
    atomics(`if (w > 0) { ${wait} } if (l == 0) { atomicStore(&out[w], w + 1); }`, { size, header });
  const CHAINS = [
    chain('while (atomicLoad(&out[w - 1]) == 0) {}'),
    chain('var spins = 0; var seen = 0u; while (seen == 0) { seen = atomicAdd(&out[w - 1], 0); spins++; }', 3),
    chain('var i = w - 1; while (i < w) { if (atomicLoad(&out[i]) != 0) { i++; } }'),
    chain(
      'loop { if (l == 0) { flag = atomicLoad(&out[w - 1]); } if (workgroupUniformLoad(&flag) != 0) { break; } }',
      4,
      'var<workgroup> flag: u32;',
    ),
    `enable subgroups; ${chain('while (!subgroupAny(l == 0 && atomicLoad(&out[w - 1]) != 0)) {}', 4)}`,
  ];

  test.each(CHAINS)('for another workgroup end, and are reported: %#', (code) => {
    const kernel = compile(code);
    for (const seed of SEEDS) {
      const out = new Uint32Array(100);
      const { waits } = dispatch(kernel, [out], 100, under(seed));
      expect([...out]).toEqual(range(100, (w) => w + 1));
      if (seed === 0) expect(waits).toEqual([]);
      if (seed !== 1) continue;
      expect(waits).toMatchObject([{ workgroup: 99, endedBy: 'workgroup' }]);
      expect(waits[0].polls.map((span) => textAt(code, span))).toEqual([expect.stringMatching(/^atomic/)]);
    }
  });

  test.each([0, 1])('are not seen in a loop with a barrier while subgroup %i still makes progress', (worker) => {
    const body = `var rounds = 0u;
      while (workgroupUniformLoad(&done) == 0) {
        if (l < 4) { _ = subgroupAdd(l); }
        if (l == ${4 * worker}) { rounds++; if (rounds == 100) { atomicStore(&done, 1 + atomicLoad(&done)); } } }
      out[l] = rounds;`;
    const options = { size: 8, header: 'var<workgroup> done: atomic<u32>;', enable: 'enable subgroups;' };
    const code = shader(body, options);
    const out = new Uint32Array(8);
    expect(dispatch(compile(code, { subgroupSize: 4 }), [out]).waits).toEqual([]);
    expect(out[4 * worker]).toBe(100);
  });

  test('start workgroups that were not chosen, and stay cheap in a long chain', () => {
    expect(output(compile(CHAINS[0]), 4, 4, { only: [2] }).slice(0, 3)).toEqual([1, 2, 3]);
    for (const seed of [1, 3]) {
      const out = new Uint32Array(50_000);
      expect(dispatch(compile(CHAINS[0]), [out], out.length, under(seed)).work).toBeLessThan(100 * out.length);
      expect(out.at(-1)).toBe(out.length);
    }
  });

  test('for a later workgroup, and for all of them, end', () => {
    const kernel = compile(
      atomics('atomicAdd(&out[0], 1); while (atomicLoad(&out[0]) < 300) {} atomicAdd(&out[1], 1);'),
    );
    expect(output(kernel, 2, 300)).toEqual([300, 300]);
  });

  test('for a lock show once its holder is switched out', () => {
    const body = `while (atomicExchange(&out[0], 1) == 1) {}
      atomicStore(&out[1], atomicLoad(&out[1]) + 1); atomicStore(&out[0], 0);`;
    const kernel = compile(atomics(body, { size: 32 }));
    for (const seed of SEEDS) {
      const out = new Uint32Array(2);
      const { waits } = dispatch(kernel, [out], 3, under(seed));
      expect([out[1], waits.length]).toEqual([96, scheduleFor(seed).switching ? 1 : 0]);
    }
  });

  test('on plain memory give way too', () => {
    const kernel = compile(shader('if (l == 1) { out[0] = 1; } while (out[0] == 0) {}', { size: 2 }));
    expect(dispatch(kernel, [new Uint32Array(1)]).waits).toMatchObject([{ lane: 0, endedBy: 'invocation' }]);
  });

  test.each([
    'for (var i = 0; i < 100; i++) { if (atomicLoad(&out[w - 1]) != 0) { break; } }',
    'var i = 0u; while (atomicLoad(&out[w - 1]) == 0 && i < 4000000000) { i++; }',
    'loop { if (l == 0) { tries++; flag = atomicLoad(&out[w - 1]) + u32(tries > 99); } if (workgroupUniformLoad(&flag) != 0) { break; } }',
  ])('that are bounded give way and are not reported: %#', (wait) => {
    const out = new Uint32Array(40);
    const kernel = compile(chain(wait, 2, 'var<workgroup> flag: u32; var<private> tries: u32;'));
    expect(dispatch(kernel, [out], 40, under(1)).waits).toEqual([]);
    expect([...out]).toEqual(range(40, (w) => w + 1));
  });

  test.each([
    'while (atomicLoad(&out[0]) == 0) {}',
    'loop { if (g > 1000) { break; } }',
    'if (l == 0) { while (atomicLoad(&out[0]) == 0) {} } workgroupBarrier(); atomicStore(&out[0], 1);',
  ])('that never end are an error with the loop: %s', (body) => {
    const code = atomics(`_ = &out; ${body}`, { size: 2 });
    const kernel = compile(code);
    const error = thrownBy(() => output(kernel, 1, 5));
    expect(error).toBeInstanceOf(HangError);
    expect(error.message).toContain('test.wgsl:4');
    expect(textAt(code, error.wait.loop)).toMatch(/^(while|loop)/);
    expect(output(kernel, 1, 0, { schedule: FORWARD })).toEqual([0]);
  });
});

test.each(['out[0]++;', 'workgroupBarrier();'])(
  'work is invocations plus rounds of %s, however old the kernel is',
  (body) => {
    const kernel = compile(shader(`_ = &out; for (var i = 0; i < 1000; i++) { ${body} }`, { size: 8 }));
    expect(range(6, () => dispatch(kernel, [new Uint32Array(1)], 2).work)).toEqual(range(6, () => 16 * 1001));
  },
);

describe('a deadline', () => {
  test.each([
    ['for (var i = 0u; i != 1; i += 2) {\n for (var j = 0; j < 500; j++) { out[0]++; } }', 4],
    ['for (var j = 0; j < 500; j++) {\n for (var i = 0u; i != 1; i += 2) { out[0]++; } }', 5],
    ['\n\n for (var i = 0u; i != 1; i += 2) { workgroupBarrier(); }', 6],
  ])('names the loop that does not end: %#', (body, line) => {
    const error = thrownBy(() => output(compile(shader(body)), 1, 1, { deadline: 0 }));
    expect(error).toBeInstanceOf(DeadlineError);
    expect(error.message).toContain(`the loop at test.wgsl:${line}.`);
  });

  test('ends a long series of small dispatches', () => {
    const kernel = compile(shader('out[0] = 1;', { size: 64 }));
    expect(() => range(1000, () => output(kernel, 1, 100, { deadline: 0 }))).toThrow(DeadlineError);
  });

  test('ends a dispatch with no loop', () => {
    const settings = { deadline: 0, workgroups: [60000, 30000, 1] };
    expect(() => output(compile(shader('out[0] = 1;')), 1, 1, settings)).toThrow(DeadlineError);
  });
});
