// The CPU engine as a GPUDevice.
import { CpuBindGroup } from './bind-group.js';
import { CpuBuffer } from './buffer.js';
import { CpuCommandEncoder } from './command-encoder.js';
import { DeviceContext, describeFailure } from './context.js';
import { type CpuControls, registerControls } from './controls.js';
import { CpuBindGroupLayout, CpuPipelineLayout } from './layout.js';
import type { Limits } from './limits.js';
import { type Members, refuse } from './object.js';
import { CpuComputePipeline, CpuShaderModule } from './pipeline.js';
import { CpuQuerySet } from './query-set.js';
import { CpuQueue } from './queue.js';
import type { Recorder } from './recording.js';
import { CpuSampler, CpuTexture, type CpuTextureView } from './texture.js';
import { Validator } from './validator.js';

export class CpuDevice extends EventTarget implements Members<GPUDevice> {
  readonly [Symbol.toStringTag] = 'GPUDevice';
  label: string;
  readonly features: ReadonlySet<string>;
  readonly queue: CpuQueue;
  readonly lost: Promise<Omit<GPUDeviceLostInfo, '__brand'>>;
  onuncapturederror: ((event: GPUUncapturedErrorEvent) => unknown) | null = null;
  private readonly context: DeviceContext;
  private resolveLost!: (info: Omit<GPUDeviceLostInfo, '__brand'>) => void;

  /** `validating` is a device of Dawn's null backend with the same features. */
  constructor(
    private readonly validating: GPUDevice,
    readonly limits: Limits,
    readonly adapterInfo: Omit<GPUAdapterInfo, '__brand'>,
    descriptor: GPUDeviceDescriptor,
  ) {
    super();
    this.label = descriptor.label ?? '';
    this.features = new Set(validating.features);
    this.context = new DeviceContext(new Validator(validating, limits), (error) => this.announce(error));
    this.queue = new CpuQueue(this.context, descriptor.defaultQueue);
    this.lost = new Promise((resolve) => {
      this.resolveLost = resolve;
    });
    registerControls(this, controlsOf(this.context));
  }

  createBuffer(descriptor: GPUBufferDescriptor): CpuBuffer {
    return new CpuBuffer(this.context, descriptor);
  }

  createTexture(descriptor: GPUTextureDescriptor): CpuTexture {
    return new CpuTexture(this.context, descriptor);
  }

  createSampler(descriptor?: GPUSamplerDescriptor): CpuSampler {
    return new CpuSampler(this.context, descriptor);
  }

  createQuerySet(descriptor: GPUQuerySetDescriptor): CpuQuerySet {
    return new CpuQuerySet(this.context, descriptor);
  }

  createBindGroupLayout(descriptor: GPUBindGroupLayoutDescriptor): CpuBindGroupLayout {
    return new CpuBindGroupLayout(this.context, descriptor);
  }

  createPipelineLayout(descriptor: GPUPipelineLayoutDescriptor): CpuPipelineLayout {
    return new CpuPipelineLayout(this.context, descriptor);
  }

  createBindGroup(descriptor: GPUBindGroupDescriptor): CpuBindGroup {
    return new CpuBindGroup(this.context, descriptor);
  }

  createShaderModule(descriptor: GPUShaderModuleDescriptor): CpuShaderModule {
    return new CpuShaderModule(this.context, descriptor);
  }

  createComputePipeline(descriptor: GPUComputePipelineDescriptor): CpuComputePipeline {
    const pipeline = new CpuComputePipeline(this.context, descriptor);
    this.context.guard(`createComputePipeline for ${pipeline}`, () => pipeline.build(descriptor));
    return pipeline;
  }

  async createComputePipelineAsync(descriptor: GPUComputePipelineDescriptor): Promise<CpuComputePipeline> {
    const pipeline = new CpuComputePipeline(this.context, descriptor);
    try {
      pipeline.build(descriptor);
    } catch (thrown) {
      const message = describeFailure(`createComputePipelineAsync for ${pipeline}`, thrown);
      if (!this.context.lost) throw new GPUPipelineError(message, { reason: 'validation' });
    }
    return pipeline;
  }

  createCommandEncoder(descriptor?: GPUCommandEncoderDescriptor): CpuCommandEncoder {
    return new CpuCommandEncoder(this.context, descriptor);
  }

  pushErrorScope(filter: GPUErrorFilter): void {
    this.context.pushScope(filter);
  }

  async popErrorScope(): Promise<GPUError | null> {
    return this.context.popScope();
  }

  destroy(): void {
    for (const buffer of this.context.mappedBuffers) buffer.unmap();
    this.context.lost = true;
    this.validating.destroy();
    this.resolveLost({ reason: 'destroyed', message: 'The device was destroyed.' });
  }

  createRenderPipeline(): never {
    return refuse('render pipelines');
  }

  async createRenderPipelineAsync(): Promise<never> {
    return refuse('render pipelines');
  }

  createRenderBundleEncoder(): never {
    return refuse('render bundles');
  }

  importExternalTexture(): never {
    return refuse('external textures');
  }

  private announce(error: GPUError): void {
    const event = new GPUUncapturedErrorEvent('uncapturederror', { error, cancelable: true });
    this.onuncapturederror?.(event);
    // As in Dawn and in browsers, an error that nobody handles is not silent.
    if (this.dispatchEvent(event)) process.emitWarning(error.message, error.constructor.name);
  }
}

function controlsOf({ dispatcher }: DeviceContext): CpuControls {
  return {
    beginRun: (settings) => dispatcher.beginRun(settings),
    varyNext: (varied) => dispatcher.varyNext(varied),
    bytesOf: (buffer) => (buffer as unknown as CpuBuffer).bytes,
    levelsOf: (texture) =>
      texture instanceof CpuTexture ? texture.levels : (texture as unknown as CpuTextureView).resource.levels,
    call: (encoder, callback) => (encoder as unknown as Recorder).recordCallback(callback),
  };
}
