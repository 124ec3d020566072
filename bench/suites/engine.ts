// The CPU engine beside wgsl_reflect's interpreter and lavapipe on one thread, the cost of random rounding, and the time
// to compile a long shader.
import { spawnSync } from 'node:child_process';
import { interpreterRate } from '../engine/interpreter.ts';
import type { DeviceTimes } from '../engine/on-device.ts';
import { inRepository } from '../files.ts';
import { BENCH_KERNELS } from '../kernels/launches.ts';
import { geometricMean, printTable } from '../measure.ts';

function timesOn(mode: 'cpu' | 'varied' | 'gpu'): DeviceTimes | undefined {
  const script = inRepository('bench/engine/on-device.ts');
  const env = { ...process.env, LP_NUM_THREADS: '1' };
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', 'jiti/register', script, mode], { env });
  if (status === 0) return JSON.parse(`${stdout}`);
  if (mode === 'gpu' && `${stderr}`.includes('no adapter')) return undefined;
  throw new Error(`Timing ${mode} failed:\n${stderr}`);
}

export default async function (): Promise<void> {
  const [engine, varied] = [timesOn('cpu'), timesOn('varied')] as DeviceTimes[];
  const gpu = timesOn('gpu');
  const lavapipe = gpu?.adapter.startsWith('llvmpipe') ? gpu.rates : undefined;
  const interpreter: number[] = [];
  for (const kernel of BENCH_KERNELS) interpreter.push(await interpreterRate(kernel));

  const ratios = (rates: readonly number[]): number[] => rates.map((rate, index) => engine.rates[index] / rate);
  const columns: [string, number[]][] = [
    ['engine', engine.rates],
    ['wgsl_reflect', interpreter],
    ['engine / wgsl_reflect', ratios(interpreter)],
  ];
  if (lavapipe) columns.push(['lavapipe', lavapipe], ['engine / lavapipe', ratios(lavapipe)]);
  else console.log('lavapipe is not the Vulkan adapter, so it is left out.\n');
  columns.push(['cost of random rounding', ratios(varied.rates)]);

  console.log('Million invocations a second, on one thread\n');
  printTable(
    ['kernel', ...columns.map(([heading]) => heading)],
    [
      ...BENCH_KERNELS.map(({ name }, index) => [name, ...columns.map(([, values]) => values[index])]),
      ['geometric mean', ...columns.map(([, values]) => geometricMean(values))],
    ],
  );
  console.log("From a 1,000-line shader's text to its first result, in ms\n");
  const { first = [], later = [] } = engine.compileMs ?? {};
  const withTotal = (parts: number[]): number[] => [...parts, parts.reduce((sum, part) => sum + part, 0)];
  printTable(
    [
      'shader',
      'module: Dawn validates',
      'pipeline: Dawn validates, the engine parses',
      'dispatch: code is generated',
      'all',
    ],
    [
      ['first in the process', ...withTotal(first)],
      ['later ones', ...withTotal(later)],
    ],
  );
}
