// Bind groups, and the ranges that they bind once dynamic offsets are applied.

import { getOrCreate } from '../../base/collections.js';
import { CpuBuffer } from './buffer.js';
import type { DeviceContext } from './context.js';
import { CpuBindGroupLayout } from './layout.js';
import { CpuObject, type CpuResource, type Members, refuse, usable } from './object.js';
import { CpuSampler, CpuTexture, CpuTextureView } from './texture.js';
import { Invalid, unsigned } from './validator.js';

export interface BoundRange {
  kind: 'buffer';
  entry: GPUBindGroupLayoutEntry;
  buffer: CpuBuffer;
  offset: number;
  size: number;
}

export interface BoundView {
  kind: 'texture';
  entry: GPUBindGroupLayoutEntry;
  view: CpuTextureView;
}

export type BoundResource = BoundRange | BoundView;

/** A bind group at one set of dynamic offsets. */
export interface BoundGroup {
  group: CpuBindGroup;
  /** By binding number. */
  bound: BoundResource[];
}

export class CpuBindGroup extends CpuObject implements Members<GPUBindGroup> {
  readonly layout: CpuBindGroupLayout;
  readonly resources: CpuResource[] = [];
  private readonly fixed: BoundGroup = { group: this, bound: [] };
  private dynamicCount = 0;
  private shifted: Map<string, BoundGroup> | undefined;

  constructor(context: DeviceContext, descriptor: GPUBindGroupDescriptor) {
    super(context, descriptor);
    this.layout = descriptor.layout as unknown as CpuBindGroupLayout;
    this.create(() => {
      const { entries } = usable(context, CpuBindGroupLayout, this.layout);
      const given = [...descriptor.entries];
      const matched = entries.map(({ binding }) => given.find((candidate) => candidate.binding === binding));
      if (given.length !== entries.length || matched.includes(undefined)) {
        const [has, needs] = [given, entries].map((list) => list.map(({ binding }) => binding).join(', '));
        const hint = this.layout.pipelineId === undefined ? '' : ' An automatic layout has only what the shader uses.';
        throw new Invalid(`The entries have bindings [${has}], but ${this.layout} has [${needs}].${hint}`);
      }
      entries.forEach((entry, index) => {
        this.bind(entry, (matched[index] as GPUBindGroupEntry).resource);
      });
    });
  }

  /** Equal offsets give the same object, so that what is known about it can be remembered. */
  at(offsets: readonly number[]): BoundGroup {
    if (offsets.length !== this.dynamicCount) {
      throw new Invalid(`${this} takes ${this.dynamicCount} dynamic offsets, but got ${offsets.length}.`);
    }
    if (offsets.length === 0) return this.fixed;
    this.shifted ??= new Map();
    return getOrCreate(this.shifted, offsets.join(), () => this.shift(offsets));
  }

  private shift(offsets: readonly number[]): BoundGroup {
    let next = 0;
    const bound = this.fixed.bound.map((resource) => {
      if (resource.kind !== 'buffer' || !resource.entry.buffer?.hasDynamicOffset) return resource;
      return this.checked({ ...resource, offset: resource.offset + unsigned(offsets[next++]) });
    });
    return { group: this, bound };
  }

  private bind(entry: GPUBindGroupLayoutEntry, resource: unknown): void {
    if (entry.externalTexture) refuse('external textures');
    if (resource instanceof CpuSampler) {
      const { twin } = usable(this.context, CpuSampler, resource);
      this.context.validator.ask((dawn) => bindAlone(dawn, this.label, entry, twin as GPUSampler));
    } else if (resource instanceof CpuTexture || resource instanceof CpuTextureView) {
      const view = usable(
        this.context,
        CpuTextureView,
        resource instanceof CpuTexture ? resource.createView() : resource,
      );
      this.context.validator.ask((dawn) => bindAlone(dawn, this.label, entry, view.twin as GPUTextureView));
      this.resources.push(view.texture);
      this.fixed.bound.push({ kind: 'texture', entry, view });
    } else {
      this.bindBuffer(entry, (resource instanceof CpuBuffer ? { buffer: resource } : resource) as GPUBufferBinding);
    }
  }

  private bindBuffer(entry: GPUBindGroupLayoutEntry, binding: GPUBufferBinding): void {
    const { validator } = this.context;
    const buffer = usable(this.context, CpuBuffer, binding.buffer);
    const offset = unsigned(binding.offset ?? 0);
    const size = unsigned(binding.size ?? Math.max(0, buffer.size - offset));
    const { type, hasDynamicOffset, minBindingSize = 0 } = entry.buffer ?? {};
    const standInSize = size > 256 ? 256 + (size % 4) : size;
    validator.askOnce(`bind ${type} ${buffer.flags} ${standInSize}`, (dawn) => {
      const anySize = { ...entry, buffer: type && { type } };
      bindAlone(dawn, this.label, anySize, { buffer: buffer.standIn(dawn), size: standInSize });
    });
    const limit = type === 'uniform' ? 'maxUniformBufferBindingSize' : 'maxStorageBufferBindingSize';
    validator.checkLimit('The binding size', size, limit);
    const range = this.checked({ kind: 'buffer', entry, buffer, offset, size });
    checkLeastSize(range, minBindingSize);
    if (hasDynamicOffset) this.dynamicCount++;
    this.resources.push(buffer);
    this.fixed.bound.push(range);
  }

  private checked(range: BoundRange): BoundRange {
    const { entry, buffer, offset, size } = range;
    const { limits } = this.context.validator;
    const isUniform = entry.buffer?.type === 'uniform';
    const alignment = isUniform ? limits.minUniformBufferOffsetAlignment : limits.minStorageBufferOffsetAlignment;
    if (offset % alignment !== 0) {
      throw new Invalid(
        `The offset (${offset}) of ${buffer} at binding ${entry.binding} is not a multiple of ${alignment}.`,
      );
    }
    buffer.checkRange(offset, size);
    return range;
  }
}

export function checkLeastSize({ entry, buffer, size }: BoundRange, least: number): void {
  if (size < least) {
    throw new Invalid(`Binding ${entry.binding} is too small: ${size} bytes of ${buffer}, where ${least} are needed.`);
  }
}

/** One entry at a time stays within Dawn's default limits. */
function bindAlone(dawn: GPUDevice, label: string, entry: GPUBindGroupLayoutEntry, resource: GPUBindingResource): void {
  const layout = dawn.createBindGroupLayout({ entries: [entry] });
  dawn.createBindGroup({ label, layout, entries: [{ binding: entry.binding, resource }] });
}
