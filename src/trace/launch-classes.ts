// Sorting a run's launches into classes that take the same paths through memory, so that each can be sampled.
import { getOrCreate } from '../base/collections.js';
import type { BufferResource, Size3 } from '../base/launch.js';
import { integerOffsets } from '../wgsl/reflect.js';
import type { Type } from '../wgsl/types.js';
import { indirectSize } from './capture.js';
import type { Copy, Observer, PlayedDispatch, Transfer } from './commands.js';
import { mix } from './hash.js';
import type { Contents } from './memory.js';
import { byteLengthOf, type Probe } from './probe.js';
import type { Region, Resource } from './resources.js';
import type { LaunchClass, Pending } from './types.js';

/** Larger buffers are mirrored only if they can be bound as uniforms. */
const MIRRORED_BYTES = 1 << 16;

/** Read-only storage this small stands in for uniforms. Of uniforms that the device wrote, this much is read back. */
const PARAMETER_BYTES = 128;

/** A launch, with what decides its class. */
interface Sighting {
  kernel: string;
  dispatch: number;
  byteLength: number;
  size: Size3 | Pending<Contents>;
  /** Of all that the host knows. */
  hash: number;
  /** Uniforms that only the device knows. */
  computed: [Type, Pending<Contents>][];
}

export class LaunchClasses implements Observer {
  private byKey = new Map<string, LaunchClass>();
  /** Launches whose class is known once the probe has settled. */
  private readonly waiting: Sighting[] = [];
  /** What the host has put in each buffer, directly or by copies. */
  private readonly mirrors = new WeakMap<Resource, Uint8Array>();
  private readonly writtenByDevice = new WeakSet<Resource>();
  private readonly integers = new WeakMap<Type, number[]>();

  constructor(
    private readonly probe: Probe,
    private readonly mostWorkgroups: number,
  ) {}

  /** The classes of the launches since the last call. The result is complete once the probe has settled. */
  takeClasses(): () => LaunchClass[] {
    const { byKey } = this;
    const waiting = this.waiting.splice(0);
    this.byKey = new Map();
    return () => {
      const classes = new Map(byKey);
      for (const sighting of waiting) this.sortInto(classes, sighting);
      return [...classes.values()].sort((a, b) => a.firstDispatch - b.firstDispatch);
    };
  }

  afterUpload({ region, bytes }: Transfer): void {
    this.mirrorOf(region)?.set(bytes.subarray(0, Math.max(0, region.resource.size - region.offset)));
  }

  afterCopy({ name, from, to }: Copy): void {
    const target = this.mirrorOf(to);
    const source = name === 'copyBufferToBuffer' && from ? this.mirrorOf(from) : undefined;
    target?.fill(0).set(source?.subarray(0, target.length) ?? []);
    if (from && (!source || this.writtenByDevice.has(from.resource))) this.writtenByDevice.add(to.resource);
  }

  beforeDispatch({ command, at, uses }: PlayedDispatch): void {
    const { kernel, immediates } = command;
    const computed: Sighting['computed'] = [];
    let hash = 0;
    let byteLength = 0;
    for (const { variable, region, writes } of uses) {
      if (!region) continue;
      const { space, type } = variable;
      hash = mix(hash, byteLengthOf(region));
      byteLength += byteLengthOf(region);
      if (writes) this.writtenByDevice.add(region.resource);
      else if (space === 'uniform' && this.writtenByDevice.has(region.resource) && this.integersIn(type).length > 0)
        computed.push([type, this.probe.snapshot({ ...region, size: Math.min(region.size, PARAMETER_BYTES) })]);
      else if (space === 'uniform' || (space === 'storage' && region.size <= PARAMETER_BYTES))
        hash = this.mixIntegers(hash, type, this.mirrorOf(region));
    }
    const immediate = immediates && kernel.program.variables.find(({ space }) => space === 'immediate');
    if (immediate) hash = this.mixIntegers(hash, immediate.type, immediates);
    const size = Array.isArray(command.size) ? command.size : this.probe.snapshot(command.size);
    const sighting = { kernel: kernel.id, dispatch: at.dispatch, byteLength, size, hash, computed };
    if (Array.isArray(size) && computed.length === 0) this.sortInto(this.byKey, sighting);
    else this.waiting.push(sighting);
  }

  private sortInto(classes: Map<string, LaunchClass>, sighting: Sighting): void {
    const { kernel, dispatch, byteLength, size, computed } = sighting;
    const arrived = ({ value }: Pending<Contents>): BufferResource | undefined => value as BufferResource | undefined;
    const counts = Array.isArray(size) ? size : arrived(size) && indirectSize(size.value as BufferResource);
    const hash = computed.reduce(
      (sum, [type, each]) => this.mixIntegers(sum, type, arrived(each)?.bytes),
      sighting.hash,
    );
    const key = `${kernel} ${counts} ${hash}`;
    const { count = 0, firstDispatch = dispatch, lastDispatch = dispatch } = classes.get(key) ?? {};
    classes.set(key, {
      key,
      kernel,
      count: count + 1,
      firstDispatch: Math.min(firstDispatch, dispatch),
      lastDispatch: Math.max(lastDispatch, dispatch),
      byteLength,
      idle: counts && this.whyIdle(counts),
    });
  }

  private whyIdle(counts: Size3): LaunchClass['idle'] {
    if (counts.includes(0)) return 'empty';
    return counts.some((count) => count > this.mostWorkgroups) ? 'too-large' : undefined;
  }

  private integersIn(type: Type): number[] {
    return getOrCreate(this.integers, type, () => integerOffsets(type, Math.max(type.size, PARAMETER_BYTES)));
  }

  private mixIntegers(seed: number, type: Type, bytes: Uint8Array | undefined): number {
    if (!bytes) return seed;
    const word = (at: number): number =>
      bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
    return this.integersIn(type).reduce((hash, at) => mix(hash, word(at)), seed);
  }

  private mirrorOf({ resource, offset, size }: Region): Uint8Array | undefined {
    if (resource.kind !== 'buffer' || (resource.size > MIRRORED_BYTES && !(resource.usage & GPUBufferUsage.UNIFORM))) {
      return undefined;
    }
    const mirror = getOrCreate(this.mirrors, resource, () => new Uint8Array(resource.size));
    return mirror.subarray(offset, offset + size);
  }
}
