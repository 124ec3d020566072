// The `GPUDevice` that the program under test sees. Objects that it creates are the real ones, with a few hooks.
import { isSharedArrayBuffer } from 'node:util/types';
import { DetcheckError, InputError } from '../base/errors.js';
import type { CallSite } from '../base/source.js';
import { operationError, selectedBytes } from '../device/call-arguments.js';
import type { Transfer } from './commands.js';
import { hashOfDescriptors } from './hash.js';
import { expectUsage, RecordedCommands, type RecordingContext, RecordingEncoder } from './recorder.js';
import type { Region, TracedBuffer } from './resources.js';
import type { Stream } from './stream.js';
import type { Timeline } from './timeline.js';

export interface DeviceContext extends RecordingContext {
  stream: Stream;
  timeline: Timeline;
  /** Buffers, textures and query sets that are not yet destroyed. */
  alive?: Set<{ destroy(): void }>;
  /** The first error in each scope that the program has open. The real device has none open, so none can hide an error. */
  scopes: (GPUError | null)[];
  /** Keeps a failure that the program may catch and go on from. */
  fail(error: unknown): void;
  sent(): void;
  readBack(mapped: Omit<Transfer, 'digest'>): void;
  /** Every promise that waits on the device passes through this. */
  paced<Value>(promise: Promise<Value>): Promise<Value>;
  destroyed(): void;
}

export function tracedDevice(device: GPUDevice, context: DeviceContext): GPUDevice {
  const { pipelines, groups } = context;
  return overriding(device, context, {
    queue: tracedQueue(device.queue, context),
    createBuffer: (descriptor: GPUBufferDescriptor) => createBuffer(device, descriptor, context),
    createTexture: (descriptor: GPUTextureDescriptor) => createTexture(device, descriptor, context),
    createQuerySet: (descriptor: GPUQuerySetDescriptor) => owned(device.createQuerySet(descriptor), context),
    createShaderModule: pipelines.module.bind(pipelines),
    createBindGroupLayout: pipelines.groupLayout.bind(pipelines),
    createPipelineLayout: pipelines.pipelineLayout.bind(pipelines),
    createComputePipeline: pipelines.pipeline.bind(pipelines),
    createComputePipelineAsync: (descriptor: GPUComputePipelineDescriptor) =>
      context.paced(pipelines.pipelineAsync(descriptor)),
    createRenderPipelineAsync: (descriptor: GPURenderPipelineDescriptor) =>
      context.paced(device.createRenderPipelineAsync(descriptor)),
    createCommandEncoder: (descriptor?: GPUCommandEncoderDescriptor) =>
      new RecordingEncoder(context, descriptor?.label),
    createBindGroup: groups.create.bind(groups),
    pushErrorScope(): void {
      context.scopes.push(null);
    },
    async popErrorScope(): Promise<GPUError | null> {
      const error = context.scopes.pop();
      if (error === undefined) throw operationError('No error scope is open.');
      return error;
    },
    destroy: () => context.destroyed(),
  });
}

function tracedQueue(queue: GPUQueue, context: DeviceContext): GPUQueue {
  const { resources, stream, timeline } = context;
  const upload = (name: string, region: Region, bytes: Uint8Array, write: () => void): void => {
    expectUsage(context, name, region, 'COPY_DST');
    stream.flush();
    write();
    timeline.uploaded({ name, region, bytes, callSite: context.callSite });
  };
  return overriding(queue, context, {
    submit(buffers: Iterable<GPUCommandBuffer>): void {
      const commandLists = [...buffers].map((buffer) => {
        if (!(buffer instanceof RecordedCommands)) {
          throw new InputError('submit takes what `encoder.finish()` returns.');
        }
        if (buffer.submitted) context.invalid('A command buffer was submitted twice.');
        buffer.submitted = true;
        return buffer.commands;
      });
      try {
        timeline.submit(commandLists);
      } catch (error) {
        context.fail(error);
        throw error;
      } finally {
        context.sent();
      }
    },
    onSubmittedWorkDone: () => context.paced(queue.onSubmittedWorkDone()),
    writeBuffer(
      buffer: GPUBuffer,
      offset: number,
      data: GPUAllowSharedBufferSource,
      dataOffset?: number,
      size?: number,
    ): void {
      const bytes = selectedBytes(data, dataOffset, size);
      upload('writeBuffer', resources.range(buffer, offset, bytes.length), bytes, () =>
        queue.writeBuffer(buffer, offset, unshared(bytes)),
      );
    },
    writeTexture(
      target: GPUTexelCopyTextureInfo,
      data: GPUAllowSharedBufferSource,
      layout: GPUTexelCopyBufferLayout,
      size: GPUExtent3D,
    ): void {
      const bytes = selectedBytes(data);
      const region = { ...resources.whole(target.texture), part: hashOfDescriptors(target, layout, size) };
      upload('writeTexture', region, bytes, () => queue.writeTexture(target, unshared(bytes), layout, size));
    },
  });
}

function createBuffer(device: GPUDevice, descriptor: GPUBufferDescriptor, context: DeviceContext): GPUBuffer {
  const { label = '', size, usage } = descriptor;
  const mappable = usage & (GPUBufferUsage.MAP_READ | GPUBufferUsage.MAP_WRITE);
  const added = mappable || !usage ? 0 : GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const object = device.createBuffer({
    label,
    size,
    usage: usage | added,
    mappedAtCreation: descriptor.mappedAtCreation ?? false,
  });
  const resource: TracedBuffer = {
    kind: 'buffer',
    object,
    label,
    size: object.size,
    usage,
    // No kernel can bind a mappable buffer, so no finding names it.
    createdAt: mappable ? undefined : context.callSite(),
  };
  context.resources.add(resource);
  if (added & ~usage) Object.defineProperty(object, 'usage', { value: usage });
  if (mappable || descriptor.mappedAtCreation) watchMapping(resource, context);
  return owned(object, context);
}

/** Writes through a mapping are uploads when it ends; what is seen through a read mapping is read back. */
function watchMapping(resource: TracedBuffer, context: DeviceContext): void {
  const { object: buffer } = resource;
  const { mapAsync, getMappedRange, unmap } = buffer;
  let writing = true;
  let written: { region: Region; bytes: Uint8Array }[] = [];
  let mappedAt: CallSite | undefined;
  Object.assign(buffer, {
    mapAsync(...args: Parameters<GPUBuffer['mapAsync']>): Promise<undefined> {
      context.stream.flush();
      writing = args[0] === GPUMapMode.WRITE;
      mappedAt = context.eventSite();
      const mapping = mapAsync.apply(buffer, args);
      return context.paced(context.timeline.staged?.alongside(mapping, resource) ?? mapping);
    },
    getMappedRange(...args: Parameters<GPUBuffer['getMappedRange']>): ArrayBuffer {
      const range = getMappedRange.apply(buffer, args);
      const mapped = {
        region: { resource, offset: args[0] ?? 0, size: range.byteLength },
        bytes: new Uint8Array(range),
      };
      if (writing) written.push(mapped);
      else context.readBack({ name: 'getMappedRange', ...mapped, callSite: () => mappedAt });
      return range;
    },
    unmap(): void {
      for (const mapped of written) context.timeline.uploaded({ name: 'unmap', ...mapped, callSite: context.callSite });
      written = [];
      unmap.call(buffer);
    },
  });
}

function createTexture(device: GPUDevice, descriptor: GPUTextureDescriptor, context: DeviceContext): GPUTexture {
  const { label = '', usage } = descriptor;
  const object = device.createTexture({
    ...descriptor,
    // A texture with no usage must still be refused.
    usage: usage ? usage | GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST : usage,
  });
  context.resources.add({ kind: 'texture', object, label, size: 1, usage, createdAt: context.callSite() });
  Object.defineProperty(object, 'usage', { value: usage });
  const { createView } = object;
  Object.assign(object, {
    createView(viewDescriptor: GPUTextureViewDescriptor = {}): GPUTextureView {
      const view = createView.call(object, viewDescriptor);
      context.resources.addView(object, { object: view, descriptor: { ...viewDescriptor } });
      return view;
    },
  });
  return owned(object, context);
}

/** Probes that are played but not yet submitted may still need the object. */
function owned<Owned extends { destroy(): void }>(object: Owned, context: DeviceContext): Owned {
  const { destroy } = object;
  context.alive?.add(object);
  return Object.assign(object, {
    destroy(): void {
      context.stream.flush();
      context.alive?.delete(object);
      destroy.call(object);
    },
  });
}

/** Dawn refuses shared memory. */
function unshared(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  return isSharedArrayBuffer(bytes.buffer) ? bytes.slice() : (bytes as Uint8Array<ArrayBuffer>);
}

/** A stand-in with `members` of its own, and all the rest from `real`, whose native methods need it as `this`. */
function overriding<Real extends object>(
  real: Real,
  context: DeviceContext,
  members: Record<string | symbol, unknown>,
): Real {
  // A program that catches a refusal takes a path that it would not take on a GPU.
  const noting =
    (method: CallableFunction) =>
    (...args: unknown[]): unknown => {
      try {
        return Reflect.apply(method, real, args);
      } catch (error) {
        if (error instanceof DetcheckError) context.fail(error);
        throw error;
      }
    };
  for (const [name, member] of Object.entries(members)) {
    if (typeof member === 'function') members[name] = noting(member);
  }
  return new Proxy(members, {
    get(own, key): unknown {
      if (Object.hasOwn(own, key)) return own[key];
      const value = Reflect.get(real, key);
      return typeof value === 'function' && key !== 'constructor' ? noting(value) : value;
    },
    has: (own, key) => key in own || key in real,
    getPrototypeOf: () => Object.getPrototypeOf(real),
    set: (own, key, value) => Reflect.set(key === 'onuncapturederror' ? real : own, key, value),
  }) as Real;
}
