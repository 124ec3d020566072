import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { root } from '../support/cli.js';
import { bufferOf, cpuDevice } from './support.js';

test('the entry point bundles for a browser, and runs with neither Node nor the WebGPU globals', async () => {
  const { outputFiles, metafile } = await build({
    stdin: { contents: "export * from 'detcheck/reduce';", resolveDir: root },
    tsconfigRaw: {},
    bundle: true,
    platform: 'browser',
    globalName: 'library',
    metafile: true,
    write: false,
  });
  expect(Object.keys(metafile.inputs).filter((path) => !path.startsWith('dist/'))).toEqual(['<stdin>']);

  const { createReducer } = runInNewContext(`${outputFiles[0].text}; library`);
  const device = await cpuDevice();
  expect(await createReducer(device).sum(bufferOf(device, [1e30, 1, -1e30]))).toBe(1);
});
