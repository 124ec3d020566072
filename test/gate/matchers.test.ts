import 'detcheck/vitest';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.js';
import { KERNEL_SCENARIO, kernel } from './support.js';

const OPTIONS = { engine: 'cpu', workers: 1, repeat: 2 };

const scenarioOf = (code) => join(scratch({ 'demo.mjs': KERNEL_SCENARIO, 'kernel.wgsl': code }), 'demo.mjs');

test('a clean scenario is reproducible', async () => {
  await expect(pathToFileURL(scenarioOf(kernel('out[i] = i;')))).toBeReproducible(OPTIONS);
});

test("a race fails with the command's words", async () => {
  await expect(expect(scenarioOf(kernel('spare = i; out[i] = i;'))).toBeRaceFree(OPTIONS)).rejects.toThrow(
    /Expected demo to be race-free.*error\[race\].*kernel\.wgsl:5:1/s,
  );
});

test('atomics whose order shows are race-free, but not reproducible', async () => {
  const path = scenarioOf(kernel('out[i] = atomicAdd(&spare, 1);').replace('spare: u32', 'spare: atomic<u32>'));
  await expect(path).toBeRaceFree(OPTIONS);
  await expect(expect(path).toBeReproducible(OPTIONS)).rejects.toThrow('error[order-dependent]');
});

test('what could not be checked fails, also under `not`', async () => {
  await expect(expect(scenarioOf('no shader')).not.toBeReproducible(OPTIONS)).rejects.toThrow('Could not check');
  await expect(expect('collapse').toBeRaceFree({ races: 'off' })).rejects.toThrow('race checks off');
  await expect(expect({ run() {} }).toBeReproducible()).rejects.toThrow('path or URL');
});

test.fails('a matcher that is not awaited fails its test', () => {
  expect('react')
    .toBeReproducible(OPTIONS)
    .catch(() => {});
});
