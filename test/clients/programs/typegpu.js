import './dawn.js';
import tgpu from 'typegpu';
import * as d from 'typegpu/data';
import { runCases } from './cases.js';

const root = await tgpu.init();

async function histogram(binType, body) {
  const values = root.createReadonly(
    d.arrayOf(d.u32, 1024),
    Array.from({ length: 1024 }, (_, index) => (index * index) % 16),
  );
  const bins = root.createMutable(d.arrayOf(binType, 16));
  const compute = tgpu
    .computeFn({ in: { id: d.builtin.globalInvocationId }, workgroupSize: [64] })(body)
    .$uses({ values, bins });
  root.createComputePipeline({ compute }).dispatchWorkgroups(16);
  return bins.read();
}

await runCases({
  histogram: () => histogram(d.atomic(d.u32), '{ atomicAdd(&bins[values[in.id.x]], 1u); }'),
  racy: () => histogram(d.u32, '{ bins[values[in.id.x]] += 1u; }'),
});
root.destroy();
