// Sorting a run's launches into classes that take the same paths through memory, so that each can be sampled.
import { integerOffsets } from '../wgsl/reflect.js';
import type { Type } from '../wgsl/types.js';
import type { Copy, Observer, PlayedDispatch, Transfer } from './commands.js';
import { mix } from './hash.js';
import { byteLengthOf } from './probe.js';
import type { Region, Resource } from './resources.js';
import type { LaunchClass } from './types.js';

/** Larger buffers are mirrored only if they can be bound as uniforms. */
const MIRRORED_BYTES = 1 << 16;

export class LaunchClasses implements Observer {
  private readonly byKey = new Map<string, LaunchClass>();
  /** What the host has put in each buffer, directly or by copies. */
  private readonly mirrors = new WeakMap<Resource, Uint8Array>();
  private readonly integers = new WeakMap<Type, number[]>();

  /** The classes of the launches since the last call. */
  takeClasses(): LaunchClass[] {
    const classes = [...this.byKey.values()];
    this.byKey.clear();
    return classes;
  }

  afterUpload({ region, bytes }: Transfer): void {
    this.mirrorOf(region)?.set(bytes.subarray(0, Math.max(0, region.resource.size - region.offset)));
  }

  afterCopy({ name, from, to }: Copy): void {
    const target = this.mirrorOf(to);
    const source = name === 'copyBufferToBuffer' && from ? this.mirrorOf(from) : undefined;
    target?.fill(0).set(source?.subarray(0, target.length) ?? []);
  }

  beforeDispatch({ command, at, uses }: PlayedDispatch): void {
    const { kernel, size, immediates } = command;
    let hash = 0;
    let byteLength = 0;
    for (const { variable, region } of uses) {
      if (!region) continue;
      hash = mix(hash, byteLengthOf(region));
      byteLength += byteLengthOf(region);
      if (variable.space === 'uniform') hash = this.mixIntegers(hash, variable.type, this.mirrorOf(region));
    }
    const immediate = immediates && kernel.program.variables.find(({ space }) => space === 'immediate');
    if (immediate) hash = this.mixIntegers(hash, immediate.type, immediates);
    const key = `${kernel.id} ${Array.isArray(size) ? size : 'indirect'} ${hash}`;
    const known = this.byKey.get(key) ?? {
      key,
      kernel: kernel.id,
      count: 0,
      firstDispatch: at.dispatch,
      lastDispatch: 0,
      byteLength,
    };
    this.byKey.set(key, known);
    known.count++;
    known.lastDispatch = at.dispatch;
  }

  private mixIntegers(seed: number, type: Type, bytes: Uint8Array | undefined): number {
    if (!bytes) return seed;
    const offsets = this.integers.get(type) ?? integerOffsets(type, type.size);
    this.integers.set(type, offsets);
    const word = (at: number): number =>
      bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
    return offsets.reduce((hash, at) => mix(hash, word(at)), seed);
  }

  private mirrorOf({ resource, offset, size }: Region): Uint8Array | undefined {
    if (resource.kind !== 'buffer' || (resource.size > MIRRORED_BYTES && !(resource.usage & GPUBufferUsage.UNIFORM)))
      return undefined;
    const mirror = this.mirrors.get(resource) ?? new Uint8Array(resource.size);
    this.mirrors.set(resource, mirror);
    return mirror.subarray(offset, offset + size);
  }
}
