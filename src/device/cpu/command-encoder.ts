// Command encoders: copies, clears and query resolution.
import { type CopyArguments, inLongForm } from '../call-arguments.js';
import { CpuBuffer } from './buffer.js';
import { CpuComputePassEncoder } from './compute-pass.js';
import type { DeviceContext } from './context.js';
import { type Members, refuse, usable } from './object.js';
import { CpuQuerySet } from './query-set.js';
import { CpuCommandBuffer, Recorder, Recording } from './recording.js';
import { bufferTextureCopy, type Copy, textureCopy } from './texture-copy.js';
import { Invalid, unsigned } from './validator.js';

export class CpuCommandEncoder extends Recorder implements Members<GPUCommandEncoder> {
  constructor(context: DeviceContext, descriptor?: GPUCommandEncoderDescriptor) {
    super(context, descriptor, new Recording());
    this.recording.writer = this;
  }

  beginComputePass(descriptor?: GPUComputePassDescriptor): CpuComputePassEncoder {
    const pass = new CpuComputePassEncoder(this.context, descriptor, this.recording, this);
    this.record('beginComputePass', () => pass.begin(descriptor?.timestampWrites));
    return pass;
  }

  beginRenderPass(): never {
    return refuse('render passes');
  }

  copyBufferToBuffer(source: GPUBuffer, ...rest: CopyArguments): void {
    const [sourceOffset, destination, destinationOffset, givenSize] = inLongForm(rest);
    this.recordCopy('copyBufferToBuffer', () => {
      const [from, to] = [usable(this.context, CpuBuffer, source), usable(this.context, CpuBuffer, destination)];
      const [start, target] = [unsigned(sourceOffset), unsigned(destinationOffset)];
      const size = unsigned(givenSize ?? Math.max(0, from.size - start));
      const key = `copy ${from.flags} ${to.flags} ${from === to} ${start % 4} ${target % 4} ${size % 4}`;
      this.context.validator.askEncoderOnce(key, (encoder, dawn) => {
        const standIn = from.standIn(dawn);
        encoder.copyBufferToBuffer(
          standIn,
          start % 256,
          from === to ? standIn : to.standIn(dawn),
          target % 256,
          size % 256,
        );
      });
      from.checkRange(start, size);
      to.checkRange(target, size);
      return { resources: [from, to], run: () => to.bytes.set(from.bytes.subarray(start, start + size), target) };
    });
  }

  clearBuffer(given: GPUBuffer, offset = 0, givenSize?: number): void {
    this.recordCopy('clearBuffer', () => {
      const buffer = usable(this.context, CpuBuffer, given);
      const start = unsigned(offset);
      const size = unsigned(givenSize ?? Math.max(0, buffer.size - start));
      this.context.validator.askEncoderOnce(`clear ${buffer.flags} ${start % 4} ${size % 4}`, (encoder, dawn) => {
        encoder.clearBuffer(buffer.standIn(dawn), start % 256, size % 256);
      });
      buffer.checkRange(start, size);
      return { resources: [buffer], run: () => buffer.bytes.fill(0, start, start + size) };
    });
  }

  copyBufferToTexture(source: GPUTexelCopyBufferInfo, destination: GPUTexelCopyTextureInfo, size: GPUExtent3D): void {
    this.recordCopy('copyBufferToTexture', () =>
      bufferTextureCopy(this.context, 'toTexture', source, destination, size),
    );
  }

  copyTextureToBuffer(source: GPUTexelCopyTextureInfo, destination: GPUTexelCopyBufferInfo, size: GPUExtent3D): void {
    this.recordCopy('copyTextureToBuffer', () =>
      bufferTextureCopy(this.context, 'toBuffer', destination, source, size),
    );
  }

  copyTextureToTexture(source: GPUTexelCopyTextureInfo, destination: GPUTexelCopyTextureInfo, size: GPUExtent3D): void {
    this.recordCopy('copyTextureToTexture', () => textureCopy(this.context, source, destination, size));
  }

  resolveQuerySet(given: GPUQuerySet, first: number, count: number, destination: GPUBuffer, offset: number): void {
    this.recordCopy('resolveQuerySet', () => {
      const querySet = usable(this.context, CpuQuerySet, given);
      const buffer = usable(this.context, CpuBuffer, destination);
      const key = `resolve ${buffer.flags} ${unsigned(offset) % 256}`;
      this.context.validator.askEncoderOnce(key, (encoder, dawn) => {
        encoder.resolveQuerySet(
          dawn.createQuerySet({ type: 'occlusion', count: 1 }),
          0,
          1,
          buffer.standIn(dawn),
          offset % 256,
        );
      });
      if (unsigned(first) >= querySet.count || first + unsigned(count) > querySet.count) {
        throw new Invalid(`Queries ${first} to ${first + count} are outside ${querySet}, which has ${querySet.count}.`);
      }
      buffer.checkRange(offset, count * 8);
      const results = new Uint8Array(querySet.values.buffer, first * 8, count * 8);
      return { resources: [querySet, buffer], run: () => buffer.bytes.set(results, offset) };
    });
  }

  finish(descriptor?: GPUCommandBufferDescriptor): CpuCommandBuffer {
    const { recording } = this;
    const finished = new CpuCommandBuffer(this.context, descriptor);
    finished.recording = this.context.guard(`finish on ${this}`, () => {
      const { writer, failure } = recording;
      recording.writer = undefined;
      if (!writer) throw new Invalid(`${this} has already finished.`);
      if (failure !== undefined) throw new Invalid(failure);
      if (writer !== this) throw new Invalid(`${writer} has not ended.`);
      this.checkDebugGroupsClosed();
      return recording;
    });
    finished.valid = finished.recording !== undefined;
    return finished;
  }

  private recordCopy(call: string, prepare: () => Copy): void {
    this.record(call, () => {
      const { resources, run } = prepare();
      for (const resource of resources) this.recording.resources.add(resource);
      this.recording.commands.push(run);
    });
  }
}
