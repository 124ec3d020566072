// The queue. Work runs before `submit` returns, so an error of the engine reaches the caller as an exception.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { operationError, selectedBytes } from '../call-arguments.js';
import { CpuBuffer } from './buffer.js';
import { CpuObject, type Members, refuse, usable } from './object.js';
import { CpuCommandBuffer, type Recording } from './recording.js';
import { writeTexture } from './texture-copy.js';
import { Invalid, unsigned } from './validator.js';

export class CpuQueue extends CpuObject implements Members<GPUQueue> {
  submit(commandBuffers: Iterable<GPUCommandBuffer>): void {
    const recordings = this.context.guard('submit', () => this.consume([...commandBuffers]));
    if (!recordings || this.context.lost) return;
    for (const { commands } of recordings) for (const command of commands) command();
  }

  async onSubmittedWorkDone(): Promise<void> {
    await nextTurn();
  }

  writeBuffer(
    given: GPUBuffer,
    bufferOffset: number,
    data: GPUAllowSharedBufferSource,
    dataOffset?: number,
    size?: number,
  ): void {
    const bytes = selectedBytes(data, dataOffset, size);
    if (bytes.length % 4 !== 0) throw operationError(`The size (${bytes.length} bytes) is not a multiple of 4.`);
    this.context.guard('writeBuffer', () => {
      const buffer = usable(this.context, CpuBuffer, given);
      const offset = unsigned(bufferOffset);
      this.context.validator.askOnce(`write ${buffer.flags} ${offset % 4}`, (dawn) => {
        dawn.queue.writeBuffer(buffer.standIn(dawn), offset % 256, new Uint8Array(4));
      });
      buffer.checkRange(offset, bytes.length);
      buffer.checkAvailable();
      buffer.bytes.set(bytes, offset);
    });
  }

  writeTexture(
    destination: GPUTexelCopyTextureInfo,
    data: GPUAllowSharedBufferSource,
    layout: GPUTexelCopyBufferLayout,
    size: GPUExtent3D,
  ): void {
    this.context.guard('writeTexture', () =>
      writeTexture(this.context, destination, selectedBytes(data), layout, size),
    );
  }

  copyExternalImageToTexture(): never {
    return refuse('copyExternalImageToTexture');
  }

  /** A submit uses up all of its command buffers, even if it is invalid. */
  private consume(commandBuffers: GPUCommandBuffer[]): Recording[] {
    const recordings = commandBuffers.map((given) => (given instanceof CpuCommandBuffer ? given.take() : undefined));
    return recordings.map((recording, index) => {
      const commandBuffer = usable(this.context, CpuCommandBuffer, commandBuffers[index]);
      if (!recording) throw new Invalid(`${commandBuffer} cannot be submitted more than once.`);
      for (const resource of recording.resources) resource.checkAvailable();
      return recording;
    });
  }
}
