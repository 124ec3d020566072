// Compute passes.
import type { Size3 } from '../../base/launch.js';
import { operationError, selectedBytes } from '../call-arguments.js';
import { type BoundGroup, CpuBindGroup } from './bind-group.js';
import { CpuBuffer } from './buffer.js';
import type { DeviceContext } from './context.js';
import { type Members, usable } from './object.js';
import { CpuComputePipeline } from './pipeline.js';
import { CpuQuerySet } from './query-set.js';
import { Recorder, type Recording } from './recording.js';
import { type UsageScope, usageScope } from './usage-scope.js';
import { Invalid, unsigned } from './validator.js';

const NO_OFFSETS: number[] = [];

export class CpuComputePassEncoder extends Recorder implements Members<GPUComputePassEncoder> {
  private pipeline: CpuComputePipeline | undefined;
  private readonly groups: (BoundGroup | undefined)[] = [];
  /** Replaced, never changed, as recorded dispatches hold on to it. */
  private immediates: Uint8Array | undefined;
  /** A bit for each 4 bytes that have been set. */
  private immediatesSet = 0;
  private stampEnd: (() => void) | undefined;

  constructor(
    context: DeviceContext,
    descriptor: GPUComputePassDescriptor | undefined,
    recording: Recording,
    private readonly encoder: Recorder,
  ) {
    super(context, descriptor, recording);
  }

  begin(timestampWrites: GPUComputePassTimestampWrites | undefined): void {
    this.recording.writer = this;
    if (!timestampWrites) return;
    const { beginningOfPassWriteIndex: first, endOfPassWriteIndex: last } = timestampWrites;
    const querySet = usable(this.context, CpuQuerySet, timestampWrites.querySet);
    this.context.validator.askEncoderOnce(`stamps ${querySet.type} ${querySet.count} ${first} ${last}`, (encoder) => {
      encoder
        .beginComputePass({ timestampWrites: { ...timestampWrites, querySet: querySet.twin as GPUQuerySet } })
        .end();
    });
    this.recording.resources.add(querySet);
    if (first !== undefined) this.recording.commands.push(() => querySet.stamp(first));
    if (last !== undefined) this.stampEnd = () => querySet.stamp(last);
  }

  setPipeline(pipeline: GPUComputePipeline): void {
    this.record('setPipeline', () => {
      this.pipeline = usable(this.context, CpuComputePipeline, pipeline);
    });
  }

  setBindGroup(
    index: number,
    given: GPUBindGroup | null,
    offsets?: Iterable<number>,
    start?: number,
    length = 0,
  ): void {
    let chosen = offsets ? [...offsets] : NO_OFFSETS;
    if (start !== undefined) {
      if (start + length > chosen.length) throw new RangeError('The range of dynamic offsets is outside their array.');
      chosen = chosen.slice(start, start + length);
    }
    this.record('setBindGroup', () => {
      this.context.validator.checkLimit('The number of groups', unsigned(index) + 1, 'maxBindGroups');
      const group = given ? usable(this.context, CpuBindGroup, given) : undefined;
      this.groups[index] = group?.at(chosen);
      if (group) for (const resource of group.resources) this.recording.resources.add(resource);
    });
  }

  setImmediates(rangeOffset: number, data: GPUAllowSharedBufferSource, dataOffset?: number, size?: number): void {
    const bytes = selectedBytes(data, dataOffset, size);
    if (bytes.length % 4 !== 0) throw operationError(`The size (${bytes.length} bytes) is not a multiple of 4.`);
    this.record('setImmediates', () => {
      const { validator } = this.context;
      const offset = unsigned(rangeOffset);
      if (offset % 4 !== 0) throw new Invalid(`The offset (${offset}) is not a multiple of 4.`);
      validator.checkLimit('The end of the immediate data', offset + bytes.length, 'maxImmediateSize');
      this.immediates = this.immediates?.slice() ?? new Uint8Array(validator.limits.maxImmediateSize);
      this.immediates.set(bytes, offset);
      this.immediatesSet |= ((1 << (bytes.length / 4)) - 1) << (offset / 4);
    });
  }

  dispatchWorkgroups(x: number, y = 1, z = 1): void {
    const workgroups: Size3 = [unsigned(x), unsigned(y), unsigned(z)];
    this.record('dispatchWorkgroups', () => {
      this.context.validator.checkLimit(
        'The workgroup count',
        Math.max(...workgroups),
        'maxComputeWorkgroupsPerDimension',
      );
      this.recordDispatch(() => workgroups);
    });
  }

  dispatchWorkgroupsIndirect(indirectBuffer: GPUBuffer, indirectOffset: number): void {
    this.record('dispatchWorkgroupsIndirect', () => {
      const buffer = usable(this.context, CpuBuffer, indirectBuffer);
      const offset = unsigned(indirectOffset);
      if (!(buffer.flags & GPUBufferUsage.INDIRECT)) throw new Invalid(`The usage of ${buffer} lacks INDIRECT.`);
      if (offset % 4 !== 0) throw new Invalid(`The offset (${offset}) is not a multiple of 4.`);
      buffer.checkRange(offset, 12);
      this.recording.resources.add(buffer);
      const most = this.context.validator.limits.maxComputeWorkgroupsPerDimension;
      const scope = this.recordDispatch(() => {
        const [x, y, z] = new Uint32Array(buffer.bytes.buffer, offset, 3);
        return Math.max(x, y, z) > most ? [0, 0, 0] : [x, y, z];
      });
      if (scope.writableBuffers.includes(buffer)) {
        throw new Invalid(`${buffer} has a writable usage and the indirect usage in the same dispatch.`);
      }
    });
  }

  end(): void {
    this.record('end', () => {
      this.recording.writer = this.encoder;
      if (this.stampEnd) this.recording.commands.push(this.stampEnd);
      this.checkDebugGroupsClosed();
    });
    this.ended = true;
  }

  private recordDispatch(workgroups: () => Size3): UsageScope {
    const { pipeline, immediates } = this;
    if (!pipeline) throw new Invalid('No pipeline is set.');
    if (pipeline.neededImmediates & ~this.immediatesSet) {
      throw new Invalid(`Not all of the immediate data that ${pipeline} reads has been set.`);
    }
    const scope = usageScope(pipeline, this.groups);
    const { dispatcher } = this.context;
    this.recording.commands.push(() => dispatcher.dispatch(pipeline.program, scope.bindings, workgroups(), immediates));
    return scope;
  }
}
