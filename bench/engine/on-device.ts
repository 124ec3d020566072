// Times the six kernels on one WebGPU device. It runs as a process of its own, with the engine as its argument, because
// lavapipe reads its thread count when it loads. Prints JSON.
import { createKit, type EngineChoice, openDevice } from 'detcheck';
import { BENCH_KERNELS } from '../kernels/launches.ts';
import { median } from '../measure.ts';

export interface DeviceTimes {
  adapter: string;
  /** Million invocations for each second of the process's CPU time, by kernel. */
  rates: number[];
}

const [WARMUPS, SAMPLES] = [3, 5];

function cpuMicroseconds(): number {
  const { user, system } = process.cpuUsage();
  return user + system;
}

const { device, description } = await openDevice({ engine: process.argv[2] as EngineChoice });
device.addEventListener('uncapturederror', (event) => {
  throw new Error((event as GPUUncapturedErrorEvent).error.message);
});
const kit = createKit(device);
const rates: number[] = [];
for (const kernel of BENCH_KERNELS) {
  const { code, entryPoint, workgroups, bindings, invocations } = kernel.launch(kernel.usualInvocations);
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module, entryPoint } });
  const entries = bindings.flatMap(({ binding, resource }) =>
    resource.kind === 'buffer' ? [{ binding, resource: { buffer: kit.buffer(`${binding}`, resource.bytes) } }] : [],
  );
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const times: number[] = [];
  while (times.length < WARMUPS + SAMPLES) {
    const [cpuStart, wallStart] = [cpuMicroseconds(), performance.now()];
    kit.submit({
      record(pass) {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        pass.dispatchWorkgroups(...workgroups);
      },
    });
    await device.queue.onSubmittedWorkDone();
    // Dawn polls for the result on a second thread, which is not the driver's time.
    times.push(Math.min(cpuMicroseconds() - cpuStart, 1000 * (performance.now() - wallStart)));
  }
  rates.push(invocations / median(times.slice(WARMUPS)));
}
console.log(JSON.stringify({ adapter: description.name, rates } satisfies DeviceTimes));
process.exit();
