// The real encoder and compute pass that recorded commands and probes are played into.
import type { BoundGroup, Dispatch } from './commands.js';

export class Stream {
  private openEncoder?: GPUCommandEncoder;
  private openPass?: GPUComputePassEncoder;
  private pipeline?: GPUComputePipeline;
  private groups: readonly (BoundGroup | undefined)[] = [];
  private immediates?: Uint8Array;

  constructor(private readonly device: GPUDevice) {}

  /** Ends the open pass. */
  encoder(): GPUCommandEncoder {
    this.openPass?.end();
    this.openPass = undefined;
    this.openEncoder ??= this.device.createCommandEncoder();
    return this.openEncoder;
  }

  /** A pass in which the caller may set any state. */
  pass(): GPUComputePassEncoder {
    this.forgetState();
    return this.openPass ?? this.beginPass();
  }

  /** Whichever is open, for a command that changes no state. */
  current(): GPUCommandEncoder | GPUComputePassEncoder {
    return this.openPass ?? this.encoder();
  }

  beginPass(descriptor?: GPUComputePassDescriptor): GPUComputePassEncoder {
    this.openPass = this.encoder().beginComputePass(descriptor);
    this.forgetState();
    return this.openPass;
  }

  /** Sets only the state that has changed: each call into Dawn costs about a microsecond. */
  dispatch({ pipeline, groups, immediates, size }: Dispatch): void {
    const pass = this.openPass ?? this.beginPass();
    if (pipeline !== this.pipeline) pass.setPipeline(pipeline);
    for (let index = 0; index < Math.max(groups.length, this.groups.length); index++) {
      const bound = groups[index];
      const held = this.groups[index];
      if (bound === held || (bound?.group === held?.group && bound?.offsets === held?.offsets)) continue;
      if (bound?.offsets.length) pass.setBindGroup(index, bound.group.object, bound.offsets);
      else pass.setBindGroup(index, bound?.group.object ?? null);
    }
    if (immediates && immediates !== this.immediates) pass.setImmediates(0, immediates);
    this.pipeline = pipeline;
    this.groups = groups;
    this.immediates = immediates;
    if (Array.isArray(size)) pass.dispatchWorkgroups(size[0], size[1], size[2]);
    else pass.dispatchWorkgroupsIndirect(size.resource.object, size.offset);
  }

  /** Submits what has been played, if anything. */
  flush(): void {
    if (!this.openEncoder) return;
    const encoder = this.encoder();
    this.openEncoder = undefined;
    this.device.queue.submit([encoder.finish()]);
  }

  private forgetState(): void {
    this.pipeline = undefined;
    this.groups = [];
    this.immediates = undefined;
  }
}
