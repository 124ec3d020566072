// Times the six kernels on one WebGPU device, and prints JSON. It runs as a process of its own, because lavapipe reads
// its thread count when it loads. Its argument is `gpu`, `cpu`, or `varied` for the CPU engine with random rounding.
import { cpuControls, createKit, type Launch, openDevice } from 'detcheck';
import { bindLaunch, throwOnErrors } from '../device.ts';
import { BENCH_KERNELS } from '../kernels/launches.ts';
import { median } from '../measure.ts';
import { longShader } from './long-shader.ts';

export interface DeviceTimes {
  adapter: string;
  /** Million invocations a second, by kernel. */
  rates: number[];
  /** For a long shader's module, pipeline and first dispatch: the first time, and the medians after that. */
  compileMs?: { first: number[]; later: number[] };
}

const WARM_UP_MS = 1000;
const SAMPLES = 7;

const mode = process.argv[2];
const { device, description } = await openDevice({ engine: mode === 'gpu' ? 'gpu' : 'cpu' });
throwOnErrors(device);
const kit = createKit(device);
const variation = { seed: 0, freedoms: ['rounding', 'fusion', 'flush', 'builtins'] as const };

/** The lesser of wall time and CPU time: other processes add to the one, and helper threads to the other. */
async function busyMs(work: () => unknown): Promise<number> {
  const [cpuStart, wallStart] = [process.cpuUsage(), performance.now()];
  await work();
  const { user, system } = process.cpuUsage(cpuStart);
  return Math.min((user + system) / 1000, performance.now() - wallStart);
}

function prepare(launch: Launch, module?: GPUShaderModule): () => Promise<unknown> {
  const bound = bindLaunch(device, launch, module);
  return () => {
    if (mode === 'varied') cpuControls(device)?.varyNext({ variation, report() {} });
    kit.submit(bound);
    return device.queue.onSubmittedWorkDone();
  };
}

async function samples<Sample>(take: (round: number) => Promise<Sample>): Promise<Sample[]> {
  const taken: Sample[] = [];
  while (taken.length < SAMPLES) taken.push(await take(taken.length));
  return taken;
}

async function compileMs(launch: Launch): Promise<number[]> {
  let module: GPUShaderModule;
  let run: () => Promise<unknown>;
  return [
    await busyMs(() => {
      module = device.createShaderModule({ code: launch.code });
    }),
    await busyMs(() => {
      run = prepare(launch, module);
    }),
    await busyMs(() => run()),
  ];
}

const result: DeviceTimes = { adapter: description.name, rates: [] };
if (mode === 'cpu') {
  const [first, ...later] = await samples((round) => compileMs(longShader(round)));
  result.compileMs = { first, later: first.map((_, part) => median(later.map((parts) => parts[part]))) };
}
for (const kernel of BENCH_KERNELS) {
  const launch = kernel.launch(kernel.usualInvocations);
  const run = prepare(launch);
  for (let spent = 0; spent < WARM_UP_MS; ) spent += await busyMs(run);
  result.rates.push(launch.invocations / median(await samples(() => busyMs(run))) / 1000);
}
console.log(JSON.stringify(result));
process.exit();
