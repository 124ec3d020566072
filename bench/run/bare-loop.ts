// The baseline for `detcheck run`: a scenario repeated on one thread, with no tracing and nothing compared.
import { createReducer, type EngineChoice, openDevice } from 'detcheck';
import collapse from '../../scenarios/collapse/scenario.ts';

const [engine, repeat, size, pipelines] = process.argv.slice(2);
const defaults = Object.entries(collapse.params ?? {}).map(([name, spec]) => [
  name,
  typeof spec === 'object' ? spec.default : spec,
]);
const params = { ...Object.fromEntries(defaults), size: Number(size) };
const { device } = await openDevice({ engine: engine as EngineChoice });

const buffers: GPUBuffer[] = [];
const createBuffer = device.createBuffer.bind(device);
device.createBuffer = (descriptor) => {
  const buffer = createBuffer(descriptor);
  buffers.push(buffer);
  return buffer;
};

function memoized<Descriptor, Made>(
  create: (descriptor: Descriptor) => Made,
  keyOf: (descriptor: Descriptor) => string,
): typeof create {
  const made = new Map<string, Made>();
  return (descriptor) => {
    const object = made.get(keyOf(descriptor)) ?? create.call(device, descriptor);
    made.set(keyOf(descriptor), object);
    return object;
  };
}

if (pipelines === 'reused') {
  const modules: GPUShaderModule[] = [];
  const numberOf = (module: GPUShaderModule): number =>
    modules.includes(module) ? modules.indexOf(module) : modules.push(module) - 1;
  device.createShaderModule = memoized(device.createShaderModule, ({ code }) => code);
  device.createComputePipeline = memoized(device.createComputePipeline, ({ compute }) =>
    JSON.stringify({ ...compute, module: numberOf(compute.module) }),
  );
}

for (let run = 0; run < Number(repeat); run++) {
  const reduce = createReducer(device, { mode: 'tree' });
  await collapse.run({ device, reduce, params, random: () => 0, note() {}, checkpoint() {} });
  await device.queue.onSubmittedWorkDone();
  for (const buffer of buffers.splice(0)) buffer.destroy();
}
process.exit();
