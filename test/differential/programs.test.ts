// Random programs give Dawn's bits under any schedule. RANDOM_PROGRAMS sets how many are tried.
import { expect, test } from 'vitest';
import { cpuControls } from '../../src/device/cpu/controls.js';
import { describeDawn } from '../support/dawn.js';
import { choicesFor, range } from './choices.js';
import { cpuDevice, runOnBoth } from './devices.js';
import { INPUT_WORDS, OUTPUT_WORDS, randomProgram, WORKGROUPS } from './random-program.js';

describeDawn('random programs', () => {
  test.each(range(Number(process.env.RANDOM_PROGRAMS ?? 12)))('seed %i', async (seed) => {
    const code = randomProgram(seed);
    const words = Uint32Array.from({ length: INPUT_WORDS }, choicesFor('input', seed).word);
    cpuControls(cpuDevice).beginRun({ seed });
    const { dawn, cpu } = await runOnBoth(code, [words, new Uint32Array(OUTPUT_WORDS)], WORKGROUPS);
    expect(new Set(dawn).size).toBeGreaterThan(WORKGROUPS);
    expect([...cpu]).toEqual([...dawn]);
  });
});
