// The six benchmark kernels, with the GPU as the only cost. Each one's microseconds per dispatch become a note.
import { defineScenario } from 'detcheck';
import { bindLaunch } from '../device.ts';
import { BENCH_KERNELS } from '../kernels/launches.ts';
import { timeMs } from '../measure.ts';

export default defineScenario({
  params: { scale: 4, dispatches: 200 },

  async run({ device, params, note }) {
    const outputs: Record<string, GPUBuffer> = {};
    for (const { name, launch, usualInvocations } of BENCH_KERNELS) {
      const bound = bindLaunch(device, launch(Math.min(params.scale * usualInvocations, 2 ** 23)));
      outputs[name.replace(/\W/g, '_')] = bound.buffers[bound.buffers.length - 1];
      const record = (): GPUCommandBuffer => {
        const encoder = device.createCommandEncoder();
        const pass = encoder.beginComputePass();
        bound.record(pass, params.dispatches);
        pass.end();
        return encoder.finish();
      };
      const batches = Array.from({ length: 4 }, record);
      const submitOne = (): Promise<undefined> => {
        device.queue.submit(batches.splice(0, 1));
        return device.queue.onSubmittedWorkDone();
      };
      note(name, (1000 * (await timeMs(submitOne, { samples: 3, warmups: 1 }))) / params.dispatches);
    }
    return outputs;
  },
});
