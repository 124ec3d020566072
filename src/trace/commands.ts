// Recorded commands, and what watches them as they are played.
import type { Size3 } from '../base/launch.js';
import type { CallSite } from '../base/source.js';
import type { DispatchRef } from '../base/verdict.js';
import type { TracedGroup } from './bind-groups.js';
import type { BindingUse, Kernel } from './kernel.js';
import type { Region, TracedBuffer } from './resources.js';
import type { Trace } from './types.js';

export interface BoundGroup {
  group: TracedGroup;
  offsets: readonly number[];
}

export interface Dispatch {
  kind: 'dispatch';
  pipeline: GPUComputePipeline;
  kernel: Kernel;
  groups: readonly (BoundGroup | undefined)[];
  immediates?: Uint8Array<ArrayBuffer>;
  /** The workgroup counts, or where an indirect dispatch reads them. */
  size: Size3 | Region<TracedBuffer>;
  callSite?: CallSite;
  /** Kept by `usesOf`. */
  uses?: BoundUse[];
}

/** A copy, a clear or a query resolve. */
export interface Copy {
  kind: 'copy';
  /** The WebGPU method. */
  name: string;
  from?: Region;
  to: Region;
  callSite?: CallSite;
  encode(encoder: GPUCommandEncoder): void;
}

export type Command =
  | Dispatch
  | Copy
  | { kind: 'compute-pass'; descriptor?: GPUComputePassDescriptor }
  | { kind: 'render-pass'; encode(encoder: GPUCommandEncoder): void };

/** Bytes that pass between host and device. */
export interface Transfer {
  /** The WebGPU method. */
  name: string;
  region: Region;
  digest: string;
  /** Valid only during the call. */
  bytes: Uint8Array;
  /** Valid only during the call. A stack costs more than a small upload, and is seldom needed. */
  callSite(): CallSite | undefined;
}

export interface BoundUse extends BindingUse {
  /** Absent for a sampler, an external texture, and a binding that the program failed to give. */
  region?: Region;
  label: string;
}

/** A dispatch as it is played. */
export interface PlayedDispatch {
  command: Dispatch;
  at: DispatchRef;
  hash: number;
  /** A hash of all commands and uploads up to this one. */
  history: number;
  uses: BoundUse[];
}

/** Each of a tracer's optional jobs is one of these. Hooks run in queue order, except the first two. */
export interface Observer {
  recorded?(dispatch: Dispatch): void;
  /** Asked once, as the dispatch is recorded. Taking a call site costs more than the dispatch itself. */
  needsCallSite?(dispatch: Dispatch): boolean;
  beforeDispatch?(dispatch: PlayedDispatch): void;
  afterDispatch?(dispatch: PlayedDispatch): void;
  afterCopy?(copy: Copy, hash: number): void;
  afterUpload?(upload: Transfer, hash: number): void;
  readBack?(readback: Transfer, hash: number): void;
  afterRenderPass?(): void;
  /** Gives up its part of the trace so far. The result is complete once the probe has settled. */
  take?(): () => Partial<Trace>;
}

/** With its dynamic offset applied. */
export function regionAt({ group, offsets }: BoundGroup, binding: number): Region | undefined {
  const region = group.regions.find((each) => each.binding === binding)?.region;
  const shift = offsets[group.dynamic.indexOf(binding)];
  return region && shift ? { ...region, offset: region.offset + shift } : region;
}

/** The bindings that the shader uses. */
export function usesOf(dispatch: Dispatch): BoundUse[] {
  dispatch.uses ??= dispatch.kernel.uses.map(({ variable, reads, writes }) => {
    const bound = dispatch.groups[variable.group];
    const region = bound && regionAt(bound, variable.binding);
    return { variable, reads, writes, region, label: region?.resource.label || variable.name };
  });
  return dispatch.uses;
}
