import { expect, test } from 'vitest';
import { blockOf } from '../../scenarios/mac/block.js';
import mac from '../../scenarios/mac/scenario.js';
import { describeDawn } from '../support/dawn.js';
import { referenceOf, runOnce } from './support.js';

test('the inputs and the reference are those of the C++ test', async () => {
  const { a, b } = blockOf([24, 20, 16]);
  expect([a[0], b[0], a[1], a[7679], b[7679]]).toEqual([
    0.555404782295227, 0.2146826982498169, -0.5249176025390625, 0.8012245893478394, 0.9303921461105347,
  ]);
  expect(await referenceOf(mac)).toMatchObject({
    sum: 989297132 / 2 ** 24,
    max: 0.9999966025352478,
    dot: 12.319798134079445,
  });
});

describeDawn('the MAC block', () => {
  test.each([
    ['exact', { nx: 20, ny: 16, nz: 12 }],
    ['tree', { nx: 20, ny: 16, nz: 12 }],
    ['naive', { nx: 20, ny: 16, nz: 12 }],
    ['exact', { nx: 1, ny: 1, nz: 1 }],
    ['exact', { nx: 61, ny: 45, nz: 37 }],
    ['tree', { nx: 61, ny: 45, nz: 37 }],
  ])('%s is within its tolerance for %j, and only exact is within 1e-9', async (mode, params) => {
    const [outputs, { notes, ...reference }] = [await runOnce(mac, params, { mode }), await referenceOf(mac, params)];
    const tolerances = mac.tolerances(params, mode);
    for (const [name, value] of Object.entries(reference)) {
      const { absolute } = tolerances.fields[name] ?? tolerances.default;
      expect(Math.abs(outputs[name] - value), name).toBeLessThanOrEqual(absolute);
    }
    const errors = ['sum', 'dot'].map(
      (name) => Math.abs(outputs[name] - reference[name]) / (1 + Math.abs(reference[name])),
    );
    expect(Math.max(...errors) <= 1e-9).toBe(mode === 'exact');
  });
});
