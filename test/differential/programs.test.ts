// Random programs give Dawn's bits under any schedule. Those with subgroup operations, whose results WGSL leaves to
// the device, give the same bits under every schedule. RANDOM_PROGRAMS sets how many are tried.
import { expect, test } from 'vitest';
import { cpuControls } from '../../src/device/cpu/controls.js';
import { scheduleFor } from '../../src/engine/schedule.js';
import { CUT_EVERYWHERE, compile, dispatch } from '../engine/launch.js';
import { describeDawn } from '../support/dawn.js';
import { choicesFor, range } from './choices.js';
import { cpuDevice, runOnBoth } from './devices.js';
import { INPUT_WORDS, OUTPUT_WORDS, randomProgram, WORKGROUPS } from './random-program.js';

const SEEDS = range(Number(process.env.RANDOM_PROGRAMS ?? 12));
const wordsFor = (seed) => Uint32Array.from({ length: INPUT_WORDS }, choicesFor('input', seed).word);

describeDawn('random programs', () => {
  test.each(SEEDS)('seed %i', async (seed) => {
    const code = randomProgram(seed);
    cpuControls(cpuDevice).beginRun({ seed });
    const { dawn, cpu } = await runOnBoth(code, [wordsFor(seed), new Uint32Array(OUTPUT_WORDS)], WORKGROUPS);
    expect(new Set(dawn).size).toBeGreaterThan(WORKGROUPS);
    expect([...cpu]).toEqual([...dawn]);
  });
});

test.each(SEEDS)('neither the schedule nor where a kernel is cut changes its result, with seed %i', (seed) => {
  const code = randomProgram(seed, { subgroups: true });
  const results = [{}, { hooks: CUT_EVERYWHERE }].flatMap((options) => {
    const kernel = compile(code, { subgroupSize: 4 << (seed % 3), ...options });
    return [0, 2, 6 + seed].map((schedule) => {
      const output = new Uint32Array(OUTPUT_WORDS);
      const { waits } = dispatch(kernel, [wordsFor(seed), output], WORKGROUPS, { schedule: scheduleFor(schedule) });
      expect(waits).toEqual([]);
      return output.join();
    });
  });
  expect(new Set(results).size).toBe(1);
});
