// Competing work: a kernel that takes processors, cache and memory bandwidth from the dispatch before it.
// It writes no resource, so Dawn puts no barrier between the two and the device may run them together.

const BALLAST_WORDS = 2 ** 22;
const WORKGROUPS = 64;

const CODE = `
@group(0) @binding(0) var<storage> ballast: array<u32, ${BALLAST_WORDS}>;
var<workgroup> sink: atomic<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var at = id.x;
  for (var round = 0; round < 8; round++) {
    at = (at + ballast[at % ${BALLAST_WORDS}]) * 0x9e3779b1u + 1u;
  }
  atomicXor(&sink, at);
}`;

export class Rival {
  private readonly pipeline: GPUComputePipeline;
  private readonly group: GPUBindGroup;

  constructor(device: GPUDevice) {
    const label = 'detcheck.stress.rival';
    const module = device.createShaderModule({ label, code: CODE });
    const buffer = device.createBuffer({ label, size: 4 * BALLAST_WORDS, usage: GPUBufferUsage.STORAGE });
    this.pipeline = device.createComputePipeline({ label, layout: 'auto', compute: { module } });
    const layout = this.pipeline.getBindGroupLayout(0);
    this.group = device.createBindGroup({ label, layout, entries: [{ binding: 0, resource: { buffer } }] });
  }

  record(pass: GPUComputePassEncoder): void {
    pass.setPipeline(this.pipeline);
    pass.setBindGroup(0, this.group);
    pass.dispatchWorkgroups(WORKGROUPS);
  }
}
