// Each scenario through the real command, on the CPU engine: it passes as it stands, and its planted fault is named.
import { expect, test } from 'vitest';
import { detcheck } from '../support/cli.js';

async function verdictOf(scenario, params, ...options) {
  const settings = Object.entries(params).flatMap(([name, value]) => ['--set', `${name}=${value}`]);
  const shared = ['--engine', 'cpu', '--repeat', '3', '--workers', '1', '--json', '-'];
  const { code, stdout } = await detcheck(['run', scenario, ...shared, ...settings, ...options]);
  const [{ verdict, findings, variants }] = JSON.parse(stdout).scenarios;
  return { code, verdict, findings, variants, kinds: [...new Set(findings.map(({ kind }) => kind))] };
}

const SMALL_COLLAPSE = { size: 16, steps: 2 };
const SMALL_BURN = { zones: 2, steps: 73 };

test.each([
  ['react', {}],
  ['dirac', { size: 4 }],
  ['burn', SMALL_BURN],
])('%s is reproducible, without a finding', async (scenario, params) => {
  expect(await verdictOf(scenario, params)).toMatchObject({ code: 0, verdict: 'reproducible', findings: [] });
});

test('collapse varies only in naive mode, starting in its sums', async () => {
  const { code, variants, findings } = await verdictOf('collapse', SMALL_COLLAPSE);
  expect(code).toBe(0);
  expect(variants.map(({ distinct }) => distinct > 1)).toEqual([true, false, false]);
  expect(variants[0]).toMatchObject({ verdict: 'order-dependent', firstDivergence: { step: 1 } });
  expect(variants[0].firstDivergence.buffer).toMatch(/^moments/);
  expect(findings.filter(({ kind }) => kind !== 'order-dependent')).toEqual([]);
});

test("collapse's planted race is found beside the order-dependent sum", async () => {
  const { verdict, kinds, findings } = await verdictOf(
    'collapse',
    { ...SMALL_COLLAPSE, race: true },
    '--reduction',
    'naive',
  );
  expect(verdict).toBe('race');
  expect(kinds).toEqual(['race', 'order-dependent']);
  expect(findings[0].sites.map(({ file }) => file)).toEqual(Array(2).fill(expect.stringMatching(/timestep\.wgsl$/)));
});

test('react without its upload is wrong, and the unwritten buffer is named', async () => {
  const { code, verdict, findings } = await verdictOf('react', { upload: false });
  expect([code, verdict]).toEqual([1, 'wrong']);
  expect(JSON.stringify(findings.find(({ kind }) => kind === 'never-written'))).toContain('composition');
});

test('burn with a coarse exp is wrong', async () => {
  expect(await verdictOf('burn', { ...SMALL_BURN, coarseExp: true })).toMatchObject({ code: 1, verdict: 'wrong' });
});

test.each([
  ['scatter', 'race'],
  ['atomic', 'order-dependent'],
])('dirac in the %s form gives the verdict %s', async (form, expected) => {
  const { code, verdict, findings } = await verdictOf('dirac', { size: 4, form });
  expect([code, verdict]).toEqual([1, expected]);
  expect(findings[0].sites[0].file).toMatch(/scatter\.wgsl$/);
});
