// What the tracer knows of buffers and textures. The program keeps the real objects.
import { InputError } from '../base/errors.js';
import type { CallSite } from '../base/source.js';
import { hashOfDescriptors, mix } from './hash.js';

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
  /** A hash of which part of a texture is meant. */
  part?: number;
}

export class Resources {
  private readonly regions = new WeakMap<object, Region>();
  private usedCount = 0;

  add(resource: Resource): void {
    this.regions.set(resource.object, { resource, offset: 0, size: resource.size });
  }

  addView(texture: GPUTexture, view: TextureSelection): void {
    this.regions.set(view.object, { ...this.whole(texture), view, part: hashOfDescriptors(view.descriptor) });
  }

  /** Nothing for a sampler or an external texture. */
  bound(resource: GPUBindingResource): Region | undefined {
    return 'buffer' in resource
      ? this.range(resource.buffer, resource.offset, resource.size)
      : this.regions.get(resource);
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

  idOf(resource: Resource): number {
    resource.id ??= this.usedCount++;
    return resource.id;
  }

  hashOf({ resource, offset, size, part = 0 }: Region): number {
    return mix(mix(mix(part, this.idOf(resource)), offset), size);
  }
}

export function overlap(a: Region, b: Region): boolean {
  return a.resource === b.resource && a.offset < b.offset + b.size && b.offset < a.offset + a.size;
}

export function foreign(what: string): never {
  throw new InputError(
    `Expected a ${what} that was created on this run's device. Each run has a device of its own, so do not keep one between runs.`,
  );
}
