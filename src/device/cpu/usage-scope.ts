// Matching a pipeline with its bind groups for a dispatch. The result is remembered, as dispatches repeat.

import { getOrCreate } from '../../base/collections.js';
import type { Binding } from '../../base/launch.js';
import { type BoundGroup, type BoundResource, checkLeastSize } from './bind-group.js';
import type { CpuBuffer } from './buffer.js';
import type { CpuComputePipeline } from './pipeline.js';
import { Invalid } from './validator.js';

export interface UsageScope {
  /** What the entry point uses. */
  bindings: Binding[];
  writableBuffers: CpuBuffer[];
}

/** A tree of the scopes that a pipeline has met, with a level for each group of its layout. */
export interface KnownScopes {
  scope?: UsageScope;
  next?: WeakMap<BoundGroup, KnownScopes>;
}

export function usageScope(pipeline: CpuComputePipeline, groups: readonly (BoundGroup | undefined)[]): UsageScope {
  let known = pipeline.knownScopes;
  for (const index of pipeline.neededGroups) {
    const group = groups[index];
    if (!group) throw new Invalid(`No bind group is set at index ${index}, which ${pipeline} needs.`);
    known.next ??= new WeakMap();
    known = getOrCreate(known.next, group, (): KnownScopes => ({}));
  }
  known.scope ??= newScope(pipeline, groups as BoundGroup[]);
  return known.scope;
}

function newScope(pipeline: CpuComputePipeline, groups: readonly BoundGroup[]): UsageScope {
  const all: BoundResource[] = [];
  for (const index of pipeline.neededGroups) {
    const { group, bound } = groups[index];
    if (group.layout.key !== pipeline.groupLayouts[index]?.key) {
      throw new Invalid(`The layout of ${group}, set at index ${index}, does not match that of ${pipeline}.`);
    }
    all.push(...bound);
  }
  const writable = all.filter(isWritable);
  for (const writer of writable) {
    // By position, since one bind group may be set at two indices.
    const place = all.indexOf(writer);
    for (let other = 0; other < all.length; other++) if (other !== place) checkNoAliasing(writer, all[other]);
  }

  const bindings: Binding[] = [];
  for (const { group, entry } of pipeline.usedEntries) {
    const { binding } = entry;
    const bound = groups[group].bound.find((candidate) => candidate.entry.binding === binding);
    if (bound?.kind === 'texture') bindings.push({ group, binding, resource: bound.view.resource });
    if (bound?.kind === 'buffer') {
      checkLeastSize(bound, entry.buffer?.minBindingSize ?? 0);
      const bytes = bound.buffer.bytes.subarray(bound.offset, bound.offset + bound.size);
      bindings.push({ group, binding, resource: { kind: 'buffer', bytes } });
    }
  }
  return { bindings, writableBuffers: writable.flatMap((bound) => (bound.kind === 'buffer' ? [bound.buffer] : [])) };
}

function isWritable({ entry: { buffer, storageTexture } }: BoundResource): boolean {
  return buffer?.type === 'storage' || (storageTexture !== undefined && storageTexture.access !== 'read-only');
}

function checkNoAliasing(writer: BoundResource, other: BoundResource): void {
  if (writer.kind === 'texture' && other.kind === 'texture' && writer.view.overlaps(other.view)) {
    throw aliasing(writer, other, `${writer.view.texture} is writable, and bound again in the same dispatch`);
  }
  if (writer.kind !== 'buffer' || other.kind !== 'buffer' || writer.buffer !== other.buffer) return;
  if (!isWritable(other)) {
    throw aliasing(writer, other, `${writer.buffer} has a writable usage and another usage in the same dispatch`);
  }
  const visible = writer.entry.visibility & other.entry.visibility & GPUShaderStage.COMPUTE;
  if (visible && writer.offset < other.offset + other.size && other.offset < writer.offset + writer.size) {
    throw aliasing(writer, other, `Writable ranges of ${writer.buffer} overlap`);
  }
}

function aliasing(writer: BoundResource, other: BoundResource, what: string): Invalid {
  return new Invalid(`${what}: aliasing between bindings ${writer.entry.binding} and ${other.entry.binding}.`);
}
