import { expect, test } from 'vitest';
import { detcheck } from '../support/cli.js';
import { testDawn } from '../support/dawn.js';

testDawn('doctor lists an adapter with its driver', async () => {
  const { code, stdout, stderr } = await detcheck(['doctor']);
  expect(stdout).toMatch(/\((software|hardware)\)\n.*subgroup size \d+/);
  expect([code, stderr]).toEqual([0, '']);
});

test.runIf(process.platform === 'linux')('without Vulkan, doctor says what to install', async () => {
  const { code, stdout } = await detcheck(['doctor'], { env: { VK_ICD_FILENAMES: '/none', VK_DRIVER_FILES: '/none' } });
  expect(stdout).toMatch(/no adapter[\s\S]*CPU engine[\s\S]*mesa-lavapipe/);
  expect(code).toBe(0);
});
