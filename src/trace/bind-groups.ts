// Bind groups. Libraries make the same few anew for every dispatch, and that is the dearest call into Dawn. Handing out
// the earlier one again pays for most of what tracing costs.
import { mix } from './hash.js';
import type { Pipelines } from './pipelines.js';
import { foreign, type Region, type Resources } from './resources.js';

export interface TracedGroup {
  object: GPUBindGroup;
  owner: BindGroups;
  layout: GPUBindGroupLayout;
  label?: string;
  /** Samplers and external textures have no region, and are left out. */
  regions: { binding: number; region: Region }[];
  /** Binding numbers, in the order in which dynamic offsets apply. */
  dynamic: number[];
  hash?: number;
}

type Recipe = Pick<TracedGroup, 'layout' | 'label' | 'regions'>;

/** A `WeakMap` of so many short-lived objects slows the garbage collector. */
const TRACED = Symbol('traced group');

const MOST_REMEMBERED = 4096;

export class BindGroups {
  /** Weak, because a group holds its buffers, and a program may leave those to the garbage collector. */
  private readonly remembered = new Map<number, WeakRef<TracedGroup>>();

  constructor(
    private readonly device: GPUDevice,
    private readonly resources: Resources,
    private readonly pipelines: Pipelines,
  ) {}

  create({ label, layout, entries: given }: GPUBindGroupDescriptor): GPUBindGroup {
    const entries = [...given];
    const regions: TracedGroup['regions'] = [];
    let key = this.pipelines.serialOf(layout);
    for (const { binding, resource } of entries) {
      const region = this.resources.bound(resource);
      if (!region) continue;
      regions.push({ binding, region });
      key = mix(mix(key, this.pipelines.serialOf(region.resource)), region.offset);
    }
    const isReusable = regions.length === entries.length;
    const earlier = isReusable ? this.remembered.get(key)?.deref() : undefined;
    if (earlier && areAlike(earlier, { layout, label, regions })) return earlier.object;

    const object = this.device.createBindGroup({ label, layout, entries });
    const dynamic = this.pipelines.dynamicBindingsOf(layout);
    const group: TracedGroup = { object, owner: this, layout, label, regions, dynamic, hash: undefined };
    if (this.remembered.size >= MOST_REMEMBERED) this.remembered.clear();
    if (isReusable) this.remembered.set(key, new WeakRef(group));
    return Object.assign(object, { [TRACED]: group });
  }

  traced({ [TRACED]: group }: GPUBindGroup & { [TRACED]?: TracedGroup }): TracedGroup {
    return group?.owner === this ? group : foreign('bind group');
  }
}

function areAlike(a: Recipe, b: Recipe): boolean {
  if (a.layout !== b.layout || a.label !== b.label || a.regions.length !== b.regions.length) return false;
  return a.regions.every(({ binding, region: { resource, offset, size, view } }, index) => {
    const { binding: otherBinding, region: other } = b.regions[index];
    const isSameRange = resource === other.resource && offset === other.offset && size === other.size;
    return binding === otherBinding && isSameRange && view === other.view;
  });
}
