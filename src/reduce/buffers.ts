// Creating, binding and reading buffers without the WebGPU globals, which a host need not define.

import { roundDown } from '../numeric/multiples.js';

export const USAGE = { mapRead: 1, copySource: 4, copyDestination: 8, uniform: 64, storage: 128 } as const;
const MAP_MODE_READ = 1;

/** The coarsest alignment that a device may demand of a binding's offset. */
export const BINDING_ALIGNMENT = 256;
export const ALIGNMENT_WORDS = BINDING_ALIGNMENT / 4;

export interface ByteRange {
  buffer: GPUBuffer;
  offset: number;
  size: number;
}

/** The longest storage binding to use. The cap keeps kernels' index arithmetic inside 32 bits. */
export function maxBindingBytes(device: GPUDevice): number {
  return roundDown(Math.min(device.limits.maxStorageBufferBindingSize, 2 ** 31), BINDING_ALIGNMENT);
}

export function nameOf(buffer: GPUBuffer): string {
  return buffer.label ? `the buffer "${buffer.label}"` : 'the buffer';
}

/** A read-only buffer in which record `i` can be bound at offset `i * BINDING_ALIGNMENT`. */
export function createRecords(device: GPUDevice, label: string, records: readonly (readonly number[])[]): GPUBuffer {
  const size = records.length * BINDING_ALIGNMENT;
  const buffer = device.createBuffer({ label, size, usage: USAGE.uniform | USAGE.storage, mappedAtCreation: true });
  const words = new Uint32Array(buffer.getMappedRange());
  for (const [index, record] of records.entries()) words.set(record, index * ALIGNMENT_WORDS);
  buffer.unmap();
  return buffer;
}

/** The ranges' contents, end to end, as they stand after all work submitted so far. */
export async function readRanges(device: GPUDevice, label: string, ranges: readonly ByteRange[]): Promise<ArrayBuffer> {
  const size = ranges.reduce((total, range) => total + range.size, 0);
  const staging = device.createBuffer({ label, size, usage: USAGE.mapRead | USAGE.copyDestination });
  try {
    const encoder = device.createCommandEncoder({ label });
    let filled = 0;
    for (const range of ranges) {
      encoder.copyBufferToBuffer(range.buffer, range.offset, staging, filled, range.size);
      filled += range.size;
    }
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(MAP_MODE_READ);
    return staging.getMappedRange().slice(0);
  } finally {
    staging.destroy();
  }
}
