// The six benchmark kernels, with the GPU as the only cost. Each one's microseconds per dispatch become a note.
import { defineScenario } from 'detcheck';
import { BENCH_KERNELS } from '../kernels/launches.ts';
import { timeMs } from '../measure.ts';

export default defineScenario({
  params: { scale: 4, dispatches: 200 },

  async run({ device, params, note }) {
    const outputs: Record<string, GPUBuffer> = {};
    for (const { name, launch, usualInvocations } of BENCH_KERNELS) {
      const { code, entryPoint, bindings, workgroups } = launch(Math.min(params.scale * usualInvocations, 2 ** 23));
      const module = device.createShaderModule({ code });
      const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module, entryPoint } });
      const entries = bindings.flatMap(({ binding, resource }) => {
        if (resource.kind !== 'buffer') return [];
        const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
        const buffer = device.createBuffer({ size: resource.bytes.length, usage });
        device.queue.writeBuffer(buffer, 0, resource.bytes.buffer);
        outputs[name.replace(/\W/g, '_')] = buffer;
        return { binding, resource: { buffer } };
      });
      const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
      const record = (): GPUCommandBuffer => {
        const encoder = device.createCommandEncoder();
        const pass = encoder.beginComputePass();
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        for (let round = 0; round < params.dispatches; round++) pass.dispatchWorkgroups(...workgroups);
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
