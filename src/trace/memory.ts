// How a probe reaches a device's memory, and where it keeps the copies.
import type { Binding } from '../base/launch.js';
import { roundUp } from '../numeric/multiples.js';
import type { Region } from './resources.js';
import type { Pending } from './types.js';

export type Contents = Binding['resource'];

/** Each call takes effect at the stream's current position. */
export interface Memory {
  /** Whether some value that was asked for has yet to come back from the device. */
  readonly awaitsDevice: boolean;
  digest(region: Region): Pending<string>;
  snapshot(region: Region): Pending<Contents>;
  write(region: Region, contents: Contents): void;
  settle(): Promise<void>;
}

const ALIGNMENT = 16;
const FIRST_CHUNK_BYTES = 1 << 16;
const LARGEST_CHUNK_BYTES = 1 << 25;

/** Hands out ranges of ever larger chunks, so that thousands of snapshots cost only a few allocations. */
export class Arena<Chunk> {
  private chunk?: Chunk;
  private chunkBytes = 0;
  private usedBytes = 0;

  constructor(private readonly allocate: (byteLength: number) => Chunk) {}

  take(byteLength: number): { chunk: Chunk; byteOffset: number } {
    if (this.chunk === undefined || this.usedBytes + byteLength > this.chunkBytes) {
      const grown = Math.min(Math.max(this.chunkBytes * 4, FIRST_CHUNK_BYTES), LARGEST_CHUNK_BYTES);
      this.chunkBytes = Math.max(grown, byteLength);
      this.chunk = this.allocate(this.chunkBytes);
      this.usedBytes = 0;
    }
    const byteOffset = this.usedBytes;
    this.usedBytes += roundUp(byteLength, ALIGNMENT);
    return { chunk: this.chunk, byteOffset };
  }
}

/** Makes copies in shared memory, which reach other threads without being copied again. */
export function sharedCopier(): (bytes: Uint8Array) => Uint8Array {
  const arena = new Arena((byteLength) => new SharedArrayBuffer(byteLength));
  return (bytes) => {
    const { chunk, byteOffset } = arena.take(bytes.length);
    const copy = new Uint8Array(chunk, byteOffset, bytes.length);
    copy.set(bytes);
    return copy;
  };
}
