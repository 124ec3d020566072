// The baseline for `detcheck run`: a scenario repeated on one thread, with no tracing and nothing compared.
import { createReducer, openDevice, type ReductionMode } from 'detcheck';
import collapse from '../../scenarios/collapse/scenario.ts';

const [engine, mode, repeat, size] = process.argv.slice(2);
const defaults = Object.entries(collapse.params ?? {}).map(([name, spec]) => [
  name,
  typeof spec === 'object' ? spec.default : spec,
]);
const params = { ...Object.fromEntries(defaults), size: Number(size) };
const { device } = await openDevice({ engine: engine as 'gpu' | 'cpu' });

let buffers: GPUBuffer[] = [];
const createBuffer = device.createBuffer.bind(device);
device.createBuffer = (descriptor) => buffers[buffers.push(createBuffer(descriptor)) - 1];

const started = performance.now();
for (let run = 0; run < Number(repeat); run++) {
  const reduce = createReducer(device, { mode: mode as ReductionMode });
  await collapse.run({ device, reduce, params, random: () => 0, note() {}, checkpoint() {} });
  await device.queue.onSubmittedWorkDone();
  for (const buffer of buffers) buffer.destroy();
  buffers = [];
}
console.log(performance.now() - started);
process.exit();
