// Moves the f32 values that chosen kernels write by one ULP. A shader does it, so it works on any device at full size.
import { getOrCreate } from '../base/collections.js';
import { deriveSeed } from '../base/random.js';
import { RESULT_BINDING } from '../reduce/kernels.js';
import { soleScalar } from '../wgsl/reflect.js';
import { arrayOf, F32, scalarSlots, type Type } from '../wgsl/types.js';
import type { Observer, PlayedDispatch } from './commands.js';
import type { Region, TracedBuffer } from './resources.js';
import type { Stream } from './stream.js';
import type { Perturbation } from './types.js';

const WORKGROUP_SIZE = 64;
const MAX_WORKGROUPS = 4096;
const REDUCTION_LABEL = /^detcheck\.reduce\.\w+\.(\w+)$/;
const ORDER_FREE_OPERATIONS = ['min', 'max', 'maxAbs'];

const CODE = `
// \`isFloat\` covers the first \`head\` words, and then a pattern that repeats.
struct Plan { key: u32, mirror: u32, ulps: u32, head: u32, isFloat: array<u32> }
@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> before: array<u32>;
@group(0) @binding(2) var<storage, read> plan: Plan;

@compute @workgroup_size(${WORKGROUP_SIZE})
fn remember(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) count: vec3u) {
  for (var i = id.x; i < arrayLength(&words); i += count.x * ${WORKGROUP_SIZE}) { before[i] = words[i]; }
}

@compute @workgroup_size(${WORKGROUP_SIZE})
fn nudge(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) count: vec3u) {
  let period = arrayLength(&plan.isFloat) - plan.head;
  for (var i = id.x; i < arrayLength(&words); i += count.x * ${WORKGROUP_SIZE}) {
    let word = words[i];
    let magnitude = word & 0x7fffffff;
    // A value whose last ten bits are zero was most likely not rounded: zero, a count, a flag.
    if (word == before[i] || magnitude < plan.ulps || magnitude + plan.ulps >= 0x7f800000 || (word & 0x3ff) == 0) { continue; }
    if (plan.isFloat[select(plan.head + (i - plan.head) % period, i, i < plan.head)] == 0) { continue; }
    words[i] = select(word - plan.ulps, word + plan.ulps, (magnitude * plan.key) >> 31 != plan.mirror);
  }
}`;

/** Whether the kernel is one of `reduce`'s, with a result that depends on the order of its terms. */
export function isRoundingReduction(kernelName: string): boolean {
  const operation = REDUCTION_LABEL.exec(kernelName)?.[1];
  return operation !== undefined && !ORDER_FREE_OPERATIONS.includes(operation);
}

/** Which words of a type are f32: those of its head, and then those of one element of the array that ends it. */
function floatWords(type: Type): { head: number[]; pattern: number[] } {
  const flags = (part: Type, byteLength: number): number[] => {
    const words = new Array<number>(Math.ceil(byteLength / 4)).fill(0);
    for (const slot of scalarSlots(part)) if (slot.type === F32) words[slot.offset / 4] = 1;
    return words;
  };
  const scalar = soleScalar(type);
  if (type.kind === 'array' && scalar) return { head: [], pattern: [scalar === 'f32' ? 1 : 0] };
  if (type.kind === 'array') return { head: [], pattern: flags(type.element, type.stride) };
  const last = type.kind === 'struct' ? type.members.at(-1) : undefined;
  if (last?.type.kind !== 'array' || last.type.count !== undefined) {
    return { head: flags(type, type.size), pattern: [0] };
  }
  return { head: flags(type, last.offset), pattern: floatWords(last.type).pattern };
}

/** What a device keeps from run to run. */
interface Tools {
  pipelines: Record<'remember' | 'nudge', GPUComputePipeline>;
  layout: GPUBindGroupLayout;
  /** For the first of a dispatch's targets, the second and so on. */
  scratch: GPUBuffer[];
}

const toolsByDevice = new WeakMap<GPUDevice, Tools>();

function toolsOf(device: GPUDevice): Tools {
  return getOrCreate(toolsByDevice, device, () => createTools(device));
}

function createTools(device: GPUDevice): Tools {
  const types: GPUBufferBindingType[] = ['storage', 'storage', 'read-only-storage'];
  const layout = device.createBindGroupLayout({
    entries: types.map((type, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } })),
  });
  const module = device.createShaderModule({ label: 'detcheck.nudge', code: CODE });
  const pipeline = (entryPoint: string): GPUComputePipeline =>
    device.createComputePipeline({
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module, entryPoint },
    });
  return { pipelines: { remember: pipeline('remember'), nudge: pipeline('nudge') }, layout, scratch: [] };
}

const REDUCTION_RESULTS = arrayOf(F32, undefined);

export class Nudges implements Observer {
  private readonly names: Set<string>;
  /** Undefined for a type with no f32 in it. */
  private readonly plans = new Map<Type, GPUBuffer | undefined>();
  private targets: { group: GPUBindGroup; workgroups: number }[] = [];

  constructor(
    private readonly perturbation: Perturbation,
    private readonly device: GPUDevice,
    private readonly stream: Stream,
  ) {
    this.names = new Set(perturbation.nudged);
  }

  beforeDispatch({ at, uses }: PlayedDispatch): void {
    this.targets = [];
    if (!this.names.has(at.kernel)) return;
    const isReduction = REDUCTION_LABEL.test(at.kernel);
    for (const { variable, region, writes } of uses) {
      if (!writes || region?.resource.kind !== 'buffer') continue;
      if (isReduction && !(variable.binding === RESULT_BINDING && isRoundingReduction(at.kernel))) continue;
      const plan = this.planFor(isReduction ? REDUCTION_RESULTS : variable.type);
      if (plan) this.addTarget(region as Region<TracedBuffer>, plan);
    }
    this.run('remember');
  }

  afterDispatch(): void {
    this.run('nudge');
  }

  private planFor(type: Type): GPUBuffer | undefined {
    if (this.plans.has(type)) return this.plans.get(type);
    const { seed, reductionUlps = 1 } = this.perturbation;
    const ulps = type === REDUCTION_RESULTS ? reductionUlps : 1;
    const { head, pattern } = floatWords(type);
    const key = deriveSeed(Math.floor(seed / 2), 'nudges') | 1;
    const words = Uint32Array.from([key, seed % 2, ulps, head.length].concat(head, pattern));
    let plan: GPUBuffer | undefined;
    if (head.includes(1) || pattern.includes(1)) {
      plan = this.device.createBuffer({
        size: words.byteLength,
        usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST,
      });
      this.device.queue.writeBuffer(plan, 0, words);
    }
    this.plans.set(type, plan);
    return plan;
  }

  private addTarget({ resource, offset, size }: Region<TracedBuffer>, plan: GPUBuffer): void {
    const { device, targets } = this;
    const { layout, scratch } = toolsOf(device);
    if (!(scratch[targets.length]?.size >= size)) {
      scratch[targets.length] = device.createBuffer({ size, usage: GPUBufferUsage.STORAGE });
    }
    const bound = [
      { buffer: resource.object, offset, size },
      { buffer: scratch[targets.length], size },
      { buffer: plan },
    ];
    targets.push({
      group: device.createBindGroup({ layout, entries: bound.map((each, binding) => ({ binding, resource: each })) }),
      workgroups: Math.min(MAX_WORKGROUPS, Math.ceil(size / 4 / WORKGROUP_SIZE)),
    });
  }

  private run(entryPoint: keyof Tools['pipelines']): void {
    for (const { group, workgroups } of this.targets) {
      const pass = this.stream.pass();
      pass.setPipeline(toolsOf(this.device).pipelines[entryPoint]);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(workgroups);
    }
  }
}
