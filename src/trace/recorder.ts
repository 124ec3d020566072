// Command encoders that only record. Playing waits until submit, when probes can go between any two commands.
import type { CallSite } from '../base/source.js';
import { type CopyArguments, inLongForm, selectedBytes } from '../device/call-arguments.js';
import type { BindGroups } from './bind-groups.js';
import type { BoundGroup, Command, Copy, Dispatch } from './commands.js';
import { hashOfDescriptors } from './hash.js';
import type { Pipelines } from './pipelines.js';
import type { Region, Resources } from './resources.js';

const INDIRECT_BYTES = 12;
const QUERY_BYTES = 8;
const NO_OFFSETS: readonly number[] = [];

/** What a recorder needs of its tracer. */
export interface RecordingContext {
  resources: Resources;
  pipelines: Pipelines;
  groups: BindGroups;
  callSite(): CallSite | undefined;
  /** The same, for the calls that only the event log reports. */
  eventSite(): CallSite | undefined;
  recorded(dispatch: Dispatch): void;
  /** For a rule that the device cannot enforce, because it never sees the call as it was made. */
  invalid(message: string): void;
}

export class RecordedCommands {
  submitted = false;

  constructor(
    public label: string,
    readonly commands: readonly Command[],
  ) {}

  get [Symbol.toStringTag](): string {
    return 'GPUCommandBuffer';
  }
}

class Labelled {
  constructor(public label = '') {}
  pushDebugGroup(): void {}
  popDebugGroup(): void {}
  insertDebugMarker(): void {}
}

export class RecordingEncoder extends Labelled {
  private readonly commands: Command[] = [];
  private state: 'open' | 'in a pass' | 'finished' = 'open';

  constructor(
    private readonly context: RecordingContext,
    label?: string,
  ) {
    super(label);
  }

  get [Symbol.toStringTag](): string {
    return 'GPUCommandEncoder';
  }

  beginComputePass(descriptor?: GPUComputePassDescriptor): RecordingPass {
    this.beginPass('beginComputePass', { kind: 'compute-pass', descriptor: frozen(descriptor) });
    return new RecordingPass(this.context, this.commands, () => this.endPass(), descriptor?.label);
  }

  beginRenderPass(descriptor: GPURenderPassDescriptor): GPURenderPassEncoder {
    const kept = frozen(descriptor);
    const calls: [string, unknown[]][] = [];
    this.beginPass('beginRenderPass', {
      kind: 'render-pass',
      encode(encoder) {
        const pass = encoder.beginRenderPass(kept);
        for (const [name, args] of calls) Reflect.apply(Reflect.get(pass, name), pass, args);
      },
    });
    const methods = Object.getOwnPropertyNames(GPURenderPassEncoder.prototype).map((name) => [
      name,
      (...args: unknown[]): void => {
        calls.push([name, frozen(args)]);
        if (name === 'end') this.endPass();
      },
    ]);
    return {
      ...Object.fromEntries(methods),
      label: descriptor.label ?? '',
      [Symbol.toStringTag]: 'GPURenderPassEncoder',
    };
  }

  copyBufferToBuffer(source: GPUBuffer, ...rest: CopyArguments): void {
    const [sourceOffset, target, targetOffset, size] = inLongForm(rest);
    const from = this.context.resources.range(source, sourceOffset, size);
    const to = this.context.resources.range(target, targetOffset, from.size);
    this.copy('copyBufferToBuffer', from, to, (encoder) =>
      encoder.copyBufferToBuffer(source, sourceOffset, target, targetOffset, from.size),
    );
  }

  clearBuffer(buffer: GPUBuffer, offset?: number, size?: number): void {
    const to = this.context.resources.range(buffer, offset, size);
    this.copy('clearBuffer', undefined, to, (encoder) => encoder.clearBuffer(buffer, to.offset, to.size));
  }

  copyBufferToTexture(...args: Parameters<GPUCommandEncoder['copyBufferToTexture']>): void {
    this.copyTexels('copyBufferToTexture', args[0].buffer, args[1].texture, args);
  }

  copyTextureToBuffer(...args: Parameters<GPUCommandEncoder['copyTextureToBuffer']>): void {
    this.copyTexels('copyTextureToBuffer', args[0].texture, args[1].buffer, args);
  }

  copyTextureToTexture(...args: Parameters<GPUCommandEncoder['copyTextureToTexture']>): void {
    this.copyTexels('copyTextureToTexture', args[0].texture, args[1].texture, args);
  }

  resolveQuerySet(querySet: GPUQuerySet, first: number, count: number, buffer: GPUBuffer, offset: number): void {
    const to = this.context.resources.range(buffer, offset, count * QUERY_BYTES);
    this.copy('resolveQuerySet', undefined, to, (encoder) =>
      encoder.resolveQuerySet(querySet, first, count, buffer, offset),
    );
  }

  finish(descriptor: GPUCommandBufferDescriptor = {}): RecordedCommands {
    this.expectOpen('finish');
    this.state = 'finished';
    return new RecordedCommands(descriptor.label ?? '', this.commands);
  }

  private copyTexels(name: string, from: GPUBuffer | GPUTexture, to: GPUBuffer | GPUTexture, args: unknown[]): void {
    const kept = frozen(args);
    const { resources } = this.context;
    this.copy(name, resources.whole(from), { ...resources.whole(to), part: hashOfDescriptors(...kept) }, (encoder) =>
      Reflect.apply(Reflect.get(encoder, name), encoder, kept),
    );
  }

  private copy(name: string, from: Region | undefined, to: Region, encode: Copy['encode']): void {
    this.expectOpen(name);
    if (from) expectUsage(this.context, name, from, 'COPY_SRC');
    if (name !== 'resolveQuerySet') expectUsage(this.context, name, to, 'COPY_DST');
    this.commands.push({ kind: 'copy', name, from, to, encode, callSite: this.context.eventSite() });
  }

  private beginPass(method: string, command: Command): void {
    this.expectOpen(method);
    this.commands.push(command);
    this.state = 'in a pass';
  }

  private endPass(): void {
    this.state = 'open';
  }

  private expectOpen(method: string): void {
    if (this.state !== 'open') this.context.invalid(`${method} was called on a command encoder that is ${this.state}.`);
  }
}

class RecordingPass extends Labelled {
  private pipeline?: Pick<Dispatch, 'pipeline' | 'kernel'>;
  /** Both are replaced, never changed, so that dispatches can share them. */
  private groups: readonly (BoundGroup | undefined)[] = [];
  private immediates?: Uint8Array<ArrayBuffer>;
  private ended = false;

  constructor(
    private readonly context: RecordingContext,
    private readonly commands: Command[],
    private readonly onEnd: () => void,
    label?: string,
  ) {
    super(label);
  }

  get [Symbol.toStringTag](): string {
    return 'GPUComputePassEncoder';
  }

  setPipeline(pipeline: GPUComputePipeline): void {
    this.pipeline = { pipeline, kernel: this.context.pipelines.kernelOf(pipeline) };
  }

  setBindGroup(
    index: number,
    group: GPUBindGroup | null | undefined,
    offsets?: Iterable<number>,
    start = 0,
    length?: number,
  ): void {
    const chosen = length === undefined ? offsets : (offsets as Uint32Array).subarray(start, start + length);
    const groups = this.groups.slice();
    groups[index] = group
      ? { group: this.context.groups.traced(group), offsets: chosen ? [...chosen] : NO_OFFSETS }
      : undefined;
    this.groups = groups;
  }

  setImmediates(byteOffset: number, data: GPUAllowSharedBufferSource, dataOffset?: number, size?: number): void {
    const bytes = selectedBytes(data, dataOffset, size);
    const immediates = new Uint8Array(Math.max(this.immediates?.length ?? 0, byteOffset + bytes.length));
    immediates.set(this.immediates ?? []);
    immediates.set(bytes, byteOffset);
    this.immediates = immediates;
  }

  dispatchWorkgroups(x: number, y = 1, z = 1): void {
    if (!(x >= 0 && y >= 0 && z >= 0)) throw new TypeError(`dispatchWorkgroups(${x}, ${y}, ${z}) is not a valid size.`);
    this.dispatch([Math.trunc(x), Math.trunc(y), Math.trunc(z)]);
  }

  dispatchWorkgroupsIndirect(buffer: GPUBuffer, offset: number): void {
    this.dispatch(this.context.resources.range(buffer, offset, INDIRECT_BYTES));
  }

  end(): void {
    if (this.ended) this.context.invalid('A compute pass was ended twice.');
    else this.onEnd();
    this.ended = true;
  }

  private dispatch(size: Dispatch['size']): void {
    const { context, groups, immediates } = this;
    if (this.ended || !this.pipeline) {
      context.invalid(`A dispatch was recorded in a pass that ${this.ended ? 'has ended' : 'has no pipeline set'}.`);
      return;
    }
    const { pipeline, kernel } = this.pipeline;
    const dispatch: Dispatch = {
      kind: 'dispatch',
      pipeline,
      kernel,
      groups,
      immediates,
      size,
      callSite: undefined,
    };
    this.commands.push(dispatch);
    context.recorded(dispatch);
  }
}

/** The device would accept the call, since the tracer adds both copy usages to what the program declared. */
export function expectUsage(
  context: RecordingContext,
  method: string,
  { resource }: Region,
  usage: 'COPY_SRC' | 'COPY_DST',
): void {
  const flags = resource.kind === 'buffer' ? GPUBufferUsage : GPUTextureUsage;
  if (resource.usage & flags[usage]) return;
  context.invalid(`${method} needs ${usage} usage, which ${resource.kind} "${resource.label}" was created without.`);
}

/** Copies descriptors, which programs change and use again, and keeps the WebGPU objects in them. */
function frozen<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(frozen) as Value;
  if (ArrayBuffer.isView(value)) return structuredClone(value);
  if (typeof value !== 'object' || value === null || isWebGpuObject(value)) return value;
  const copy = { ...value };
  for (const key in copy) copy[key] = frozen(copy[key]);
  return copy;
}

function isWebGpuObject(value: object): boolean {
  return /GPU|^Cpu/.test(value.constructor?.name ?? '');
}
