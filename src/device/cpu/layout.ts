// Bind group layouts and pipeline layouts, given by the caller or derived from a shader.
import { roundUp } from '../../numeric/multiples.js';
import type { BoundVariable } from '../../wgsl/tree.js';
import type { TextureType, Type } from '../../wgsl/types.js';
import type { DeviceContext } from './context.js';
import { CpuObject, type Members, usable } from './object.js';
import { Invalid, type Validator } from './validator.js';

export class CpuBindGroupLayout extends CpuObject implements Members<GPUBindGroupLayout> {
  /** With defaults filled in, by binding number. */
  readonly entries: GPUBindGroupLayoutEntry[];
  /** Equal for layouts whose bind groups can stand for one another. */
  readonly key: string;
  /** Undefined for a derived layout, and for one beyond Dawn's default limits. */
  readonly twin: GPUBindGroupLayout | undefined;

  /** A derived layout is compatible only with others of the same `pipelineId`. */
  constructor(
    context: DeviceContext,
    descriptor: GPUBindGroupLayoutDescriptor,
    readonly pipelineId?: number,
  ) {
    super(context, descriptor);
    const entries = [...descriptor.entries];
    this.entries = entries.map(withDefaults).sort((a, b) => a.binding - b.binding);
    this.key = JSON.stringify([pipelineId, this.entries]);
    if (pipelineId !== undefined) return;
    this.twin = this.create(() => {
      checkStorageBufferCount(context.validator, entries);
      return context.validator.askWithinDefaults((dawn) => dawn.createBindGroupLayout({ label: this.label, entries }));
    });
  }
}

export class CpuPipelineLayout extends CpuObject implements Members<GPUPipelineLayout> {
  readonly groups: (CpuBindGroupLayout | undefined)[] = [];
  /** Undefined for a layout beyond Dawn's default limits. */
  readonly twin: GPUPipelineLayout | undefined;

  constructor(context: DeviceContext, descriptor: GPUPipelineLayoutDescriptor) {
    super(context, descriptor);
    this.twin = this.create(() => {
      for (const group of descriptor.bindGroupLayouts) {
        this.groups.push(group ? usable(context, CpuBindGroupLayout, group) : undefined);
      }
      const derived = this.groups.find((group) => group?.pipelineId !== undefined);
      if (derived) throw new Invalid(`${derived} comes from a pipeline's automatic layout, and cannot be reused.`);
      checkStorageBufferCount(
        context.validator,
        this.groups.flatMap((group) => group?.entries ?? []),
      );
      const bindGroupLayouts = this.groups.map((group) => group?.twin ?? null);
      const twin = context.validator.askWithinDefaults((dawn) =>
        dawn.createPipelineLayout({ ...descriptor, bindGroupLayouts }),
      );
      return this.groups.every((group) => !group || group.twin) ? twin : undefined;
    });
  }
}

export function checkStorageBufferCount(validator: Validator, entries: GPUBindGroupLayoutEntry[]): void {
  const count = entries.filter(
    ({ visibility, buffer }) => visibility & GPUShaderStage.COMPUTE && buffer?.type?.endsWith('storage'),
  ).length;
  validator.checkLimit('The number of storage buffers', count, 'maxStorageBuffersPerShaderStage');
}

function withDefaults(entry: GPUBindGroupLayoutEntry): GPUBindGroupLayoutEntry {
  const { binding, visibility, buffer, sampler, texture, storageTexture, externalTexture } = entry;
  return {
    binding,
    visibility,
    buffer: buffer && {
      type: buffer.type ?? 'uniform',
      hasDynamicOffset: buffer.hasDynamicOffset ?? false,
      minBindingSize: buffer.minBindingSize ?? 0,
    },
    sampler: sampler && { type: sampler.type ?? 'filtering' },
    texture: texture && {
      sampleType: texture.sampleType ?? 'float',
      viewDimension: texture.viewDimension ?? '2d',
      multisampled: texture.multisampled ?? false,
    },
    storageTexture: storageTexture && {
      access: storageTexture.access ?? 'write-only',
      format: storageTexture.format,
      viewDimension: storageTexture.viewDimension ?? '2d',
    },
    externalTexture: externalTexture && {},
  };
}

/** The entry that an automatic layout has for this variable. */
export function derivedEntry({ binding, space, access, type }: BoundVariable): GPUBindGroupLayoutEntry {
  const common = { binding, visibility: GPUShaderStage.COMPUTE };
  if (type.kind === 'sampler') return { ...common, sampler: {} };
  if (type.kind === 'texture') return { ...common, ...textureLayout(type) };
  const storage = access === 'read' ? 'read-only-storage' : 'storage';
  return { ...common, buffer: { type: space === 'uniform' ? 'uniform' : storage, minBindingSize: leastSize(type) } };
}

const STORAGE_ACCESS = { read: 'read-only', write: 'write-only', read_write: 'read-write' } as const;
const SAMPLE_TYPES: Record<string, GPUTextureSampleType> = { f32: 'unfilterable-float', i32: 'sint', u32: 'uint' };

function textureLayout(type: TextureType): Partial<GPUBindGroupLayoutEntry> {
  const viewDimension = type.dimension.replace('_', '-') as GPUTextureViewDimension;
  if (type.flavor === 'external') return { externalTexture: {} };
  if (type.format) {
    return { storageTexture: { access: STORAGE_ACCESS[type.access], format: type.format, viewDimension } };
  }
  const sampleType = type.flavor === 'depth' ? 'depth' : SAMPLE_TYPES[type.channel.scalar];
  return { texture: { sampleType, viewDimension, multisampled: type.multisampled } };
}

/** A runtime-sized array must have room for one element. */
function leastSize(type: Type): number {
  if (type.kind === 'array' && type.count === undefined) return type.stride;
  if (type.kind !== 'struct') return type.size;
  const last = type.members[type.members.length - 1];
  return Math.max(type.size, roundUp(last.offset + leastSize(last.type), type.alignment));
}
