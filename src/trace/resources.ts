// What the tracer knows of buffers, textures and bind groups. The program keeps the real objects.
import { InputError } from '../base/errors.js';
import type { CallSite } from '../base/source.js';
import { mix } from './hash.js';

interface ResourceBase {
  label: string;
  /** In bytes. A texture counts as one indivisible byte. */
  size: number;
  /** As the program declared it; the tracer adds copy usages of its own. */
  usage: number;
  createdAt?: CallSite;
  /** Given at first use, since the order of creation can depend on garbage collection. */
  id?: number;
}

export interface TracedBuffer extends ResourceBase {
  kind: 'buffer';
  object: GPUBuffer;
}

export interface TracedTexture extends ResourceBase {
  kind: 'texture';
  object: GPUTexture;
}

export type Resource = TracedBuffer | TracedTexture;

export interface TextureSelection {
  object: GPUTextureView;
  descriptor: GPUTextureViewDescriptor;
}

export interface Region<Of extends Resource = Resource> {
  resource: Of;
  offset: number;
  size: number;
  view?: TextureSelection;
}

export interface TracedGroup {
  object: GPUBindGroup;
  /** By binding number. Samplers and external textures have no region. */
  regions: Map<number, Region>;
  /** Binding numbers, in the order in which dynamic offsets apply. */
  dynamic: number[];
  hash?: number;
}

export class Resources {
  private readonly regions = new WeakMap<object, Region>();
  private readonly groups = new WeakMap<GPUBindGroup, TracedGroup>();
  private usedCount = 0;

  add(resource: Resource): void {
    this.regions.set(resource.object, { resource, offset: 0, size: resource.size });
  }

  addView(texture: GPUTexture, view: TextureSelection): void {
    this.regions.set(view.object, { ...this.whole(texture), view });
  }

  addGroup(object: GPUBindGroup, entries: readonly GPUBindGroupEntry[], dynamic: number[]): void {
    const regions = new Map<number, Region>();
    for (const { binding, resource } of entries) {
      const region =
        'buffer' in resource ? this.range(resource.buffer, resource.offset, resource.size) : this.regions.get(resource);
      if (region) regions.set(binding, region);
    }
    this.groups.set(object, { object, regions, dynamic });
  }

  has(object: object): boolean {
    return this.regions.has(object);
  }

  whole(object: GPUBuffer | GPUTexture): Region {
    return this.regions.get(object) ?? foreign('buffer or texture');
  }

  range(buffer: GPUBuffer, offset = 0, size?: number): Region<TracedBuffer> {
    const resource = this.whole(buffer).resource as TracedBuffer;
    return { resource, offset, size: size ?? resource.size - offset };
  }

  group(object: GPUBindGroup): TracedGroup {
    return this.groups.get(object) ?? foreign('bind group');
  }

  idOf(resource: Resource): number {
    resource.id ??= this.usedCount++;
    return resource.id;
  }

  hashOf({ resource, offset, size }: Region): number {
    return mix(mix(mix(0, this.idOf(resource)), offset), size);
  }

  hashOfGroup(group: TracedGroup): number {
    group.hash ??= [...group.regions].reduce(
      (hash, [binding, region]) => mix(mix(hash, binding), this.hashOf(region)),
      0,
    );
    return group.hash;
  }
}

export function overlap(a: Region, b: Region): boolean {
  return a.resource === b.resource && a.offset < b.offset + b.size && b.offset < a.offset + a.size;
}

function foreign(what: string): never {
  throw new InputError(
    `Expected a ${what} that was created on this run's device. Each run has a device of its own, so do not keep one between runs.`,
  );
}
