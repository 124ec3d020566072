// What findings hold, beyond their kind and lines.
import { describe, expect, test, vi } from 'vitest';
import { RunError } from '../../src/base/errors.js';
import { type CheckOptions, findingKey, mergeCoverage } from '../../src/base/launch-findings.js';
import { checkLaunch } from '../../src/engine/checks/index.js';
import { subjectOf } from '../../src/engine/checks/subject.js';
import { bytesOfBinding, Trials } from '../../src/engine/checks/trials.js';
import { FORWARD } from '../../src/engine/schedule.js';
import { viewOf } from '../../src/numeric/elements.js';
import { describeLaunchFinding } from '../../src/report/launch-findings.js';
import { kernel, launchOf, readCase, waves, words } from './cases.js';

const checkCase = (name: string, options: Partial<CheckOptions> = {}) =>
  checkLaunch(readCase(name).launches[0], { seed: 1, ...options });

const linesOf = ({ sites }: { sites: { line: number }[] }) => sites.map(({ line }) => line);
const addFloat = (target: string, term: string) =>
  `loop { let seen = atomicLoad(&${target}); if (atomicCompareExchangeWeak(&${target}, seen, bitcast<u32>(bitcast<f32>(seen) + ${term})).exchanged) { break; } }`;

describe('races', () => {
  test.each([
    ['transpose-tile', { action: 'add-barrier', barrier: 'workgroupBarrier', before: 1 }],
    ['scratch-reused', { action: 'add-barrier', barrier: 'workgroupBarrier', before: 0 }],
    ['loop-back-edge', { action: 'add-barrier', barrier: 'workgroupBarrier', before: 0 }],
    ['wrong-barrier-for-storage', { action: 'add-barrier', barrier: 'storageBarrier', before: 1 }],
    ['texture-wrong-barrier', { action: 'add-barrier', barrier: 'textureBarrier', before: 1 }],
    ['stencil-in-place', { action: 'two-buffers' }],
    ['barrier-across-workgroups', { action: 'split-dispatch' }],
    ['histogram-plain', { action: 'use-atomics' }],
    ['last-writer', { action: 'one-writer' }],
    ['vector-components', { action: 'whole-vector' }],
  ])('the fix for %s', (name, fix) => expect(checkCase(name).findings).toMatchObject([{ fix }]));

  test.each([
    ['wrong-barrier-for-storage', { name: 'workgroupBarrier', reason: 'other-address-space' }, ['workgroupBarrier();']],
    ['barrier-across-workgroups', { name: 'storageBarrier', reason: 'other-workgroup' }, ['storageBarrier();']],
    ['scratch-reused', null, []],
  ])('the barrier that does not help in %s', (name, barrier, texts) => {
    const [finding] = checkCase(name).findings;
    expect(finding).toMatchObject({ barrier });
    expect(finding.context.map(({ text }) => text.trim())).toEqual(texts);
  });

  test('a finding names the element, both invocations and the count', () => {
    const body = 'if (g.x == 5u) { cells[2].mass = 1.0; }\nif (g.x >= 70u && g.x < 73u) { y[l] = cells[2].mass; }';
    const code = kernel(['cells: array<Cell>', 'y: array<f32>'], body, 'struct Cell { at: vec3f, mass: f32 }');
    const [finding] = checkLaunch(launchOf(code, 2, words(16), words(64)), { seed: 1, witnesses: true }).findings;
    expect(describeLaunchFinding(finding)).toMatchObject({
      headline: 'Data race on cells[2].mass in storage memory',
      siteLabels: ['written by invocation 5 of workgroup 0', 'read by invocation 6 of workgroup 1'],
    });
    expect(finding).toMatchObject({
      count: 3,
      witness: { difference: { element: 'y[6]', values: ['1', '0'], differing: 3 } },
    });
  });

  test('a lost update between two distant workgroups gets a witness', () => {
    const code = kernel(['y: u32'], 'if (g.x == 700u || g.x == 3001u) { y += 1u; }');
    const { findings, results } = checkLaunch(launchOf(code, 64, words(1)), { seed: 1, witnesses: true });
    expect(results.get(findingKey(findings[0]))?.map(([y]) => bytesOfBinding(y)[0])).toEqual([2, 1]);
  });

  test('a race with no effect says so', () => {
    const code = kernel(['y: array<u32>'], 'unread = l;\ny[l] = l;', 'var<workgroup> unread: u32;');
    const { findings, results } = checkLaunch(launchOf(code, 1, words(64)), { seed: 1, witnesses: true });
    expect([findings, results.size]).toMatchObject([[{ kind: 'race', witness: null }], 0]);
  });

  test('an earlier store of another value is not a same-value race', () => {
    const code = kernel(['y: u32'], 'for (var v = min(l, 1u); v < 2u; v++) { y = v; }');
    expect(checkLaunch(launchOf(code, 1, words(1)), { seed: 1 }).findings).toMatchObject([{ kind: 'race' }]);
  });

  test('races in more cells than one replay can watch are all counted, within five times the written bytes', () => {
    const count = 2 ** 17;
    const code = kernel(['y: array<u32>'], `let next = y[(g.x + 1u) % ${count}u];\ny[g.x] = next;`);
    const launch = launchOf(code, count / 64, words(count));
    expect(checkLaunch(launch, { seed: 1 }).findings).toMatchObject([{ count }]);
    const trials = new Trials(launch, { seed: 1 });
    const trial = trials.check({ schedule: FORWARD, subgroupSize: 32 });
    const run = vi.spyOn(trials, 'run');
    trials.explain(trial);
    // Three of the five are left for the replay's two records of seven words.
    expect([subjectOf(launch).shadow.byteLength, run.mock.calls.length]).toEqual([2 * 4 * count, Math.ceil(14 / 3)]);
  });

  test('a race that only a later schedule executes is found', () => {
    const body = 'if (atomicAdd(&ticket, 1u) == 0u && g.x > 0u || g.x == 0u) { y = g.x; }';
    const launch = launchOf(kernel(['ticket: atomic<u32>', 'y: u32'], body), 2, words(1), words(1));
    expect(checkLaunch(launch, { seed: 1 }).findings[0]).toMatchObject({ kind: 'race', variable: 'y' });
  });
});

describe('order of atomics', () => {
  test.each([
    ['float-atomic-sum', 'round-off'],
    ['workgroup-float-sum', 'round-off'],
    ['append', 'permutation'],
    ['load-then-store', 'lost-update'],
    ['clear-meets-set', 'lost-update'],
    ['first-claim-wins', 'lost-update'],
  ])('the effect in %s', (name, effect) => expect(checkCase(name).findings).toMatchObject([{ effect }]));

  test.each(['histogram', 'packed-bytes-atomic', 'tree'])('%s takes one run', (name) => {
    const [launch] = readCase(name).launches;
    expect(checkLaunch(launch, { seed: 1 }).work).toBe(Math.ceil(subjectOf(launch).coverage.work()));
  });

  test('a sum that cancels is still round-off, and a harmless flag is not blamed', () => {
    const body = `atomicStore(&flag, 1u);\n${addFloat('total', 'select(x[l], -x[l], g.x >= 64u)')}`;
    const code = kernel(['x: array<f32>', 'total: atomic<u32>', 'flag: atomic<u32>'], body);
    const { findings } = checkLaunch(launchOf(code, 2, waves(64), words(1), words(1)), { seed: 1 });
    expect(findings).toMatchObject([{ variable: 'total', effect: 'round-off', sites: [{ line: 4 }] }]);
  });

  test('a race and a float sum in one kernel are both found, and the sum is not the witness of the race', () => {
    const body = `unread = l;\n${addFloat('total', 'x[g.x]')}`;
    const code = kernel(['x: array<f32>', 'total: atomic<u32>'], body, 'var<workgroup> unread: u32;');
    const { findings } = checkLaunch(launchOf(code, 8, waves(512), words(1)), { seed: 1, witnesses: true });
    expect(findings).toMatchObject([
      { kind: 'race', witness: null },
      { kind: 'order-dependent', effect: 'round-off' },
    ]);
  });

  test('the effect of a race is not blamed on harmless atomics', () => {
    const code = kernel(['y: u32', 'flag: atomic<u32>'], 'y = g.x;\natomicStore(&flag, 1u);');
    expect(checkLaunch(launchOf(code, 4, words(1), words(1)), { seed: 1 }).findings).toMatchObject([{ kind: 'race' }]);
  });

  test('a long bounded spin, which makes other workgroups start early, is clean', () => {
    const body = `if (l > 0u) { return; }
      var seen = 0u;
      for (var tries = 0u; tries < 20000u && seen == 0u; tries++) { seen = atomicLoad(&ready[(g.x / 64u + 3u) % 8u]); }
      atomicStore(&ready[g.x / 64u], 1u);
      y[g.x / 64u] += 1u;`;
    const launch = launchOf(kernel(['ready: array<atomic<u32>>', 'y: array<u32>'], body), 8, words(8), words(8));
    expect(checkLaunch(launch, { seed: 1 }).findings).toEqual([]);
  });

  test('a weak exchange with no rival may still fail', () => {
    const code = kernel(['y: array<atomic<u32>>'], 'atomicCompareExchangeWeak(&y[g.x], 0u, 7u);');
    expect(checkLaunch(launchOf(code, 1, words(64)), { seed: 1 }).findings).toMatchObject([{ effect: 'lost-update' }]);
  });
});

describe('bounds', () => {
  test('only the load that matters is an error', () => {
    const body = 'let unused = select(0.0, x[l + 64u], l > 64u);\ny[l] = unused + x[l + 1u];';
    const launch = launchOf(kernel(['x: array<f32>', 'y: array<f32>'], body), 1, waves(64), words(64));
    expect(checkLaunch(launch, { seed: 1 }).findings).toMatchObject([
      { severity: 'warning', count: 64 },
      { severity: 'error', count: 1, index: 64, length: 64, difference: { element: 'y[63]' } },
    ]);
  });

  test('a load that is multiplied by zero is discarded, whatever the sign of that zero', () => {
    const code = kernel(['x: array<f32>', 'y: array<f32>'], 'y[l] = f32(l < 63u) * x[l + 1u];');
    expect(checkLaunch(launchOf(code, 1, waves(64), words(64)), { seed: 1 }).findings).toMatchObject([
      { severity: 'warning' },
    ]);
  });

  test('stores past the end are not also a race', () => {
    expect(checkCase('no-tail-guard').findings).toMatchObject([{ access: 'store', count: 24, index: 1000 }]);
  });
});

describe('subgroups', () => {
  test('sizes that the adapter does not advertise give a warning', () => {
    expect(checkCase('assumes-32-lanes', { subgroupSizes: [32] }).findings).toMatchObject([{ severity: 'warning' }]);
  });

  test('a race at one size says which', () => {
    const code = kernel(['y: u32'], 'if (subgroupElect() && l < 32u) { y = l; }', 'enable subgroups;');
    const check = (subgroupSizes: number[]) => checkLaunch(launchOf(code, 1, words(1)), { seed: 1, subgroupSizes });
    expect(check([32, 16]).findings).toMatchObject([{ kind: 'race', subgroupSize: 16 }]);
    expect(check([32]).findings).toMatchObject([{ kind: 'subgroup-size', severity: 'warning' }]);
  });

  test('a float sum with one atomic for each subgroup is order-dependent once there are more than two', () => {
    const body = `let sum = subgroupAdd(x[l]);\nif (subgroupElect()) { ${addFloat('total', 'sum')} }`;
    const launch = launchOf(
      kernel(['x: array<f32>', 'total: atomic<u32>'], body, 'enable subgroups;'),
      1,
      waves(64),
      words(1),
    );
    expect(checkLaunch(launch, { seed: 1 }).findings).toMatchObject([
      { effect: 'round-off', subgroupSize: expect.any(Number) },
    ]);
  });

  test('regrouping a sum that cancels is round-off', () => {
    const body = `let sum = subgroupAdd(select(x[l % 32u], -x[63u - l], l >= 32u));
      if (subgroupElect()) { sums[l] = sum; }
      workgroupBarrier();
      if (l == 0u) { for (var i = 0; i < 64; i++) { y += sums[i]; } }`;
    const code = kernel(['x: array<f32>', 'y: f32'], body, 'enable subgroups; var<workgroup> sums: array<f32, 64>;');
    const x = Float32Array.of(...waves(32), ...waves(32));
    expect(checkLaunch(launchOf(code, 1, x, words(1)), { seed: 1 }).findings).toEqual([]);
  });
});

describe('coverage and budgets', () => {
  const body = `
    for (var round = 0u; round < rounds; round++) {
      workgroupBarrier();
      if (round == 1u) {
        y[g.x] = 1u;
      }
    }`;
  const code = kernel(['y: array<u32>'], body, '@group(0) @binding(1) var<uniform> rounds: u32;');
  const coverageFor = (rounds: number) =>
    checkLaunch(launchOf(code, 2, words(128), Uint32Array.of(rounds)), { seed: 1 }).coverage;

  test('lines that never ran and barrier loops that went round once are listed, until another launch covers them', () => {
    expect(coverageFor(1)).toMatchObject({
      executedLines: [4, 5, 6],
      unexecutedLines: [7],
      unrepeatedBarrierLoops: [4],
    });
    expect(mergeCoverage(coverageFor(1), coverageFor(2))).toMatchObject({
      unexecutedLines: [],
      unrepeatedBarrierLoops: [],
      invocations: { checked: 256, total: 256 },
    });
  });

  test('past the budget the start, middle and end are checked, and results are still whole', () => {
    const sampled = kernel(['y: array<u32>'], 'y[g.x] = 1u;\nif (g.x == 63999u) { y[g.x - 1u] = 2u; }');
    const check = checkLaunch(launchOf(sampled, 1000, words(64000)), { seed: 1, workBudget: 1000, witnesses: true });
    expect(check.findings.map(linesOf)).toEqual([[3, 4]]);
    expect(check.coverage.workgroups.checked).toBeLessThan(100);
    const [[a], [b]] = [...check.results.values()][0];
    expect([a, b].map((y) => viewOf('u32', bytesOfBinding(y)).reduce((sum, word) => sum + word))).toEqual([
      64001, 64000,
    ]);
  });

  test('the budget also pays for the schedules of a float sum', () => {
    const sum = kernel(['x: array<f32>', 'total: atomic<u32>'], addFloat('total', 'x[g.x]'));
    const check = checkLaunch(launchOf(sum, 1000, waves(64000), words(1)), { seed: 1, workBudget: 100_000 });
    expect(check.findings).toMatchObject([{ effect: 'round-off' }]);
    expect(check.work).toBeLessThan(250_000);
  });

  test('a race that the first pass meets is reported, even outside the workgroups that the budget follows up', () => {
    const racy = kernel(['y: array<u32>'], 'y[g.x] = 1u;\nif (g.x == 16000u) { y[g.x + 1u] = 2u; }');
    const check = checkLaunch(launchOf(racy, 1000, words(64000)), { seed: 1, workBudget: 50_000 });
    expect([check.findings.map(linesOf), check.coverage.workgroups.checked < 700]).toEqual([[[3, 4]], true]);
  });

  test('a loop that never ends is a hang if its state repeats, and otherwise meets the deadline', () => {
    const spin = (step: string) =>
      launchOf(kernel(['y: u32'], `var n = 0u;\nwhile (y == 0u) { ${step} }\ny = n;`), 1, words(1));
    expect(checkLaunch(spin(''), { seed: 1 }).findings).toMatchObject([{ kind: 'hang', endedBy: 'nothing' }]);
    expect(() =>
      checkLaunch(spin('n++; if (n == 4000000000u) { break; }'), { seed: 1, deadline: Date.now() + 50 }),
    ).toThrow(RunError);
  });
});
