// Looking at device memory between two commands. Nothing is digested or copied twice unless it was written meanwhile.
import { getOrCreate } from '../base/collections.js';
import { UnsupportedError } from '../base/errors.js';
import type { Binding } from '../base/launch.js';
import { cpuControls } from '../device/cpu/controls.js';
import { texelFormat } from '../numeric/texel.js';
import { CpuMemory } from './cpu-memory.js';
import { GpuMemory } from './gpu-memory.js';
import type { Contents, Memory } from './memory.js';
import type { Region, Resource } from './resources.js';
import type { Stream } from './stream.js';
import type { Pending } from './types.js';

/** In place of the digest of memory that cannot be read from the device. */
const UNREADABLE: Pending<string> = { value: 'unreadable' };

export class Probe {
  /** The size of all snapshots so far. */
  snapshotBytes = 0;
  private readonly memory: Memory;
  private known = new WeakMap<Resource, Map<unknown, Pending<unknown>>>();

  constructor(device: GPUDevice, stream: Stream) {
    const controls = cpuControls(device);
    this.memory = controls ? new CpuMemory(controls, stream) : new GpuMemory(device, stream);
  }

  get awaitsDevice(): boolean {
    return this.memory.awaitsDevice;
  }

  /** A texture is digested whole, whatever the view. */
  digest(region: Region): Pending<string> {
    if (!isReadable(region)) return UNREADABLE;
    return this.remember(region, `digest ${region.offset} ${region.size}`, () => this.memory.digest(clipped(region)));
  }

  snapshot(region: Region): Pending<Contents> {
    const { resource, offset, size, view } = region;
    if (!isReadable(region)) {
      throw new UnsupportedError(`the ${resource.kind} "${resource.label}" cannot be copied from the device`);
    }
    return this.remember(region, view ?? `snapshot ${offset} ${size}`, () => {
      this.snapshotBytes += byteLengthOf(region);
      return this.memory.snapshot(clipped(region));
    });
  }

  write(region: Region, contents: Binding['resource']): void {
    this.memory.write(clipped(region), contents);
    this.written(region.resource);
  }

  written(resource: Resource): void {
    this.known.delete(resource);
  }

  anythingWritten(): void {
    this.known = new WeakMap();
  }

  /** Fills in every pending value. */
  settle(): Promise<void> {
    return this.memory.settle();
  }

  private remember<Value>({ resource }: Region, key: unknown, look: () => Pending<Value>): Pending<Value> {
    const seen = getOrCreate(this.known, resource, () => new Map<unknown, Pending<unknown>>());
    return getOrCreate(seen, key, look) as Pending<Value>;
  }
}

/** For a texture, roughly. */
export function byteLengthOf({ resource, size }: Region): number {
  if (resource.kind === 'buffer') return size;
  const { width, height, depthOrArrayLayers, format } = resource.object;
  return width * height * depthOrArrayLayers * (texelFormat(format)?.byteLength ?? 0);
}

export function isReadable({ resource }: Region): boolean {
  if (resource.kind === 'buffer') return (resource.usage & GPUBufferUsage.MAP_READ) === 0;
  return resource.object.sampleCount === 1 && texelFormat(resource.object.format) !== undefined;
}

/** Whole words inside the buffer: no command can write the odd bytes at its end, and a bad range is the device's to report. */
function clipped(region: Region): Region {
  if (region.resource.kind === 'texture') return region;
  const size = Math.max(0, Math.min(region.size, region.resource.size - region.offset));
  return { ...region, size: size - (size % 4) };
}
