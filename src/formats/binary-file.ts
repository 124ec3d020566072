// Reading exact stretches of a file, and putting their bytes in the host's order.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { InputError } from '../base/errors.js';
import { accessing } from './file-errors.js';

/** The most that is read at a time: two such buffers fit in the processor's cache. */
export const CHUNK_BYTES = 256 * 1024;
/** The most of one array or field that is ever held in memory. */
export const MAX_LOADED_BYTES = 2 ** 31 - 1;

/** The size of a regular file. Opening anything else, such as a pipe, could wait for ever. */
export function fileSize(path: string): number {
  const status = accessing('read', path, () => statSync(path));
  if (!status.isFile()) throw new InputError(`${path} is not a regular file.`);
  return status.size;
}

export class BinaryFile {
  readonly size: number;
  private readonly descriptor: number;

  constructor(readonly path: string) {
    this.size = fileSize(path);
    this.descriptor = accessing('read', path, () => openSync(path, 'r'));
  }

  readInto(target: Uint8Array, position: number): Uint8Array {
    for (let done = 0; done < target.length; ) {
      const count = accessing('read', this.path, () =>
        readSync(this.descriptor, target, done, target.length - done, position + done),
      );
      if (count === 0) throw new InputError(`${this.path} is truncated: it ends at byte ${position + done}.`);
      done += count;
    }
    return target;
  }

  /** Fewer bytes if the file ends sooner. */
  peek(position: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, this.size - position)));
    this.readInto(bytes, position);
    return bytes;
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

export function withFile<Result>(path: string, use: (file: BinaryFile) => Result): Result {
  const file = new BinaryFile(path);
  try {
    return use(file);
  } finally {
    file.close();
  }
}

/** Reverses each element's bytes in place. */
export function swapBytes(bytes: Uint8Array, elementBytes: number): void {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (elementBytes === 2) buffer.swap16();
  else if (elementBytes === 4) buffer.swap32();
  else if (elementBytes === 8) buffer.swap64();
}
