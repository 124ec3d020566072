// Every race case that can finish on a GPU as one scenario, so that 50 runs of them all need only one process.
import { readdirSync, readFileSync } from 'node:fs';
import { defineScenario, type Launch } from 'detcheck';

/** The parts of the cases' loader, which is plain JavaScript, that are used here. */
interface Loader {
  header(code: string, name: string): string;
  runCase(device: GPUDevice, code: string): Record<string, GPUBuffer>;
  caseDispatches(code: string): Pick<Launch, 'entryPoint' | 'workgroups'>[];
  caseBindings(code: string): { data: Uint32Array; format?: GPUTextureFormat; size: Launch['workgroups'] }[];
}

const folder = new URL('../../test/fixtures/races/', import.meta.url);

export const loader: Loader = await import(new URL('case.mjs', folder).href);

export const CASES = readdirSync(folder)
  .filter((file) => file.endsWith('.wgsl'))
  .map((file) => {
    const code = readFileSync(new URL(file, folder), 'utf8');
    return { name: file.slice(0, -'.wgsl'.length), code, expected: loader.header(code, 'expect') };
  })
  .filter(({ expected }) => expected !== 'hang');

/** Each output is named after its case's place in `CASES`, as `12_total`. */
export default defineScenario({
  run({ device }) {
    const outputs = CASES.flatMap(({ code }, index) =>
      Object.entries(loader.runCase(device, code)).map(([name, buffer]) => [`${index}_${name}`, buffer]),
    );
    return Object.fromEntries(outputs);
  },
});
