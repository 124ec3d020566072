// Shader modules, layouts and compute pipelines. They hold no data, so one run's are handed to the next.

import { getOrCreate } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import type { Stress } from '../stress/stress.js';
import { Kernel, type ShaderSource } from './kernel.js';

/** An object that no run has asked for in this many runs is dropped, so generated shaders do not pile up. */
const KEPT_RUNS = 8;

interface Entry {
  object: object;
  lastRun: number;
}

const stores = new WeakMap<GPUDevice, Pipelines>();

export class Pipelines {
  private readonly entries = new Map<string, Entry>();
  private readonly serials = new WeakMap<object, number>();
  private readonly shaders = new WeakMap<GPUShaderModule, ShaderSource>();
  private readonly dynamicBindings = new WeakMap<GPUBindGroupLayout, number[]>();
  private readonly groupLayouts = new WeakMap<GPUPipelineLayout, (GPUBindGroupLayout | null | undefined)[]>();
  private readonly kernels = new WeakMap<GPUComputePipeline, Kernel>();
  private readonly creationsThisRun = new Map<string, number>();
  private serialCount = 0;
  private run = 0;
  private stress?: Stress;

  private constructor(private readonly device: GPUDevice) {}

  /** Either every run on a device is stressed, or none is. */
  static forNewRun(device: GPUDevice, stress?: Stress): Pipelines {
    const store = getOrCreate(stores, device, () => new Pipelines(device));
    store.run++;
    store.stress = stress;
    store.creationsThisRun.clear();
    for (const [key, { lastRun }] of store.entries) if (lastRun < store.run - KEPT_RUNS) store.entries.delete(key);
    return store;
  }

  /** After a failed run: an invalid object reports its error only when it is created. */
  forget(): void {
    this.entries.clear();
  }

  module(descriptor: GPUShaderModuleDescriptor): GPUShaderModule {
    const { code, label = '' } = descriptor;
    return this.reuse(`module ${label.length} ${label} ${code}`, () => {
      const module = this.device.createShaderModule(descriptor);
      this.shaders.set(module, { code, label });
      return module;
    });
  }

  groupLayout(descriptor: GPUBindGroupLayoutDescriptor): GPUBindGroupLayout {
    const entries = [...descriptor.entries];
    return this.reuse(JSON.stringify(['group layout', descriptor.label, entries]), () => {
      const layout = this.device.createBindGroupLayout({ ...descriptor, entries });
      const dynamic = entries.filter(({ buffer }) => buffer?.hasDynamicOffset).map(({ binding }) => binding);
      this.dynamicBindings.set(
        layout,
        dynamic.sort((a, b) => a - b),
      );
      return layout;
    });
  }

  pipelineLayout(descriptor: GPUPipelineLayoutDescriptor): GPUPipelineLayout {
    const bindGroupLayouts = [...descriptor.bindGroupLayouts];
    const serials = bindGroupLayouts.map((layout) => layout && this.serialOf(layout));
    return this.reuse(JSON.stringify(['layout', { ...descriptor, bindGroupLayouts: serials }]), () => {
      const layout = this.device.createPipelineLayout({ ...descriptor, bindGroupLayouts, ...this.stress?.roomForSeed });
      this.groupLayouts.set(layout, bindGroupLayouts);
      return layout;
    });
  }

  pipeline(descriptor: GPUComputePipelineDescriptor): GPUComputePipeline {
    return this.reuse(this.pipelineKey(descriptor), () => {
      const description = this.describe(descriptor);
      const created = this.stress?.pipeline(descriptor, description.kernel.source);
      return this.adopt(created ?? this.device.createComputePipeline(descriptor), description);
    });
  }

  async pipelineAsync(descriptor: GPUComputePipelineDescriptor): Promise<GPUComputePipeline> {
    if (this.stress) return this.pipeline(descriptor);
    const key = this.pipelineKey(descriptor);
    const description = this.describe(descriptor);
    const created = this.entries.has(key) ? undefined : await this.device.createComputePipelineAsync(descriptor);
    return this.reuse(key, () => this.adopt(created as GPUComputePipeline, description));
  }

  kernelOf(pipeline: GPUComputePipeline): Kernel {
    return this.kernels.get(pipeline) ?? foreign('compute pipeline');
  }

  dynamicBindingsOf(layout: GPUBindGroupLayout): number[] {
    return this.dynamicBindings.get(layout) ?? [];
  }

  serialOf(object: object): number {
    return getOrCreate(this.serials, object, () => ++this.serialCount);
  }

  private describe({ label = '', layout, compute }: GPUComputePipelineDescriptor): PipelineDescription {
    const shader = this.shaders.get(compute.module) ?? foreign('shader module');
    const constants = Object.entries(compute.constants ?? {}).map(([name, value]) => [name, Number(value)]);
    return {
      kernel: new Kernel(shader, label, compute.entryPoint, Object.fromEntries(constants)),
      groupLayouts: typeof layout === 'object' ? this.groupLayouts.get(layout) : undefined,
    };
  }

  private adopt(pipeline: GPUComputePipeline, { kernel, groupLayouts }: PipelineDescription): GPUComputePipeline {
    this.kernels.set(pipeline, kernel);
    // Dawn wraps a layout anew on each call. The new wrapper would have no known dynamic offsets, and no bind groups.
    const wrapAnew = pipeline.getBindGroupLayout.bind(pipeline);
    const layouts = [...(groupLayouts ?? [])];
    pipeline.getBindGroupLayout = (index) => (layouts[index] ??= wrapAnew(index));
    return pipeline;
  }

  /** Twins within a run stay apart: their automatic layouts do not match, and sharing would hide that error. */
  private pipelineKey({ label, layout, compute }: GPUComputePipelineDescriptor): string {
    const layoutKey = typeof layout === 'object' ? this.serialOf(layout) : layout;
    const key = JSON.stringify([
      label,
      layoutKey,
      this.serialOf(compute.module),
      compute.entryPoint,
      compute.constants,
    ]);
    const twins = this.creationsThisRun.get(key) ?? 0;
    if (typeof layout !== 'object') this.creationsThisRun.set(key, twins + 1);
    return `${key} ${twins}`;
  }

  private reuse<Created extends object>(key: string, create: () => Created): Created {
    const object = this.entries.get(key)?.object ?? create();
    this.entries.set(key, { object, lastRun: this.run });
    return object as Created;
  }
}

interface PipelineDescription {
  kernel: Kernel;
  groupLayouts?: (GPUBindGroupLayout | null | undefined)[];
}

function foreign(what: string): never {
  throw new InputError(`Expected a ${what} that was created on this run's device.`);
}
