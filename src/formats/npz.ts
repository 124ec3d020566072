// NumPy's `.npz` format: a ZIP archive of `.npy` files, read as streams and never unpacked.
import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { crc32 } from 'node:zlib';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { DetcheckError, InputError, messageOf } from '../base/errors.js';
import { CHUNK_BYTES, fileSize, withFile } from './binary-file.js';
import { itemTypeOf, MAX_NPY_HEADER_BYTES, parseNpyHeader } from './npy.js';
import { type ByteReader, memoryReader, type StoredArray } from './stored-array.js';

/** An archive that expands beyond both limits is taken for a ZIP bomb. */
const MAX_EXPANSION = 100;
const HARMLESS_BYTES = 2 ** 28;

interface Member {
  open(): Promise<StoredArray>;
  openBytes(): StoredArray;
}

async function unzipping<Result>(source: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof DetcheckError) throw error;
    throw new InputError(`${source} is not a sound ZIP archive: ${messageOf(error)}`);
  }
}

/** Keeps no file open between reads, so an archive never needs closing. */
class ArchiveReader extends yauzl.RandomAccessReader {
  constructor(private readonly path: string) {
    super();
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return createReadStream(this.path, { start, end: end - 1, highWaterMark: Math.min(end - start, CHUNK_BYTES) });
  }

  override read(
    buffer: Buffer,
    offset: number,
    length: number,
    position: number,
    done: (error: Error | null, bytesRead?: number) => void,
  ): void {
    try {
      withFile(this.path, (file) => file.readInto(buffer.subarray(offset, offset + length), position));
      process.nextTick(done, null, length);
    } catch (error) {
      process.nextTick(done, error);
    }
  }
}

/** The archive's arrays by name. Each is opened only when asked for, so one that is ignored need not be numeric. */
export async function listNpz(path: string): Promise<Map<string, Member>> {
  const archiveBytes = fileSize(path);
  const entries: Entry[] = [];
  const zip = await unzipping(path, async () => {
    const opened = await yauzl.fromRandomAccessReaderPromise(new ArchiveReader(path), archiveBytes, {
      lazyEntries: true,
      autoClose: false,
    });
    for await (const entry of opened.eachEntry()) if (!entry.fileName.endsWith('/')) entries.push(entry);
    return opened;
  });
  const expanded = entries.reduce((total, entry) => total + entry.uncompressedSize, 0);
  if (expanded > Math.max(HARMLESS_BYTES, MAX_EXPANSION * archiveBytes)) {
    throw new InputError(
      `${path} expands from ${archiveBytes} to ${expanded} bytes, as a ZIP bomb does. If it is genuine, unzip it and give the folder.`,
    );
  }
  const members = new Map(entries.map((entry) => [entry.fileName.replace(/\.npy$/, ''), memberOf(zip, entry, path)]));
  if (members.size < entries.length) throw new InputError(`${path} holds two arrays of one name.`);
  return members;
}

function memberOf(zip: ZipFile, entry: Entry, path: string): Member {
  const source = `${path} (member ${entry.fileName})`;
  return {
    open: () => openMember(zip, entry, source),
    openBytes: () => ({
      ...itemTypeOf('|u1', source),
      shape: [entry.uncompressedSize],
      fortranOrder: false,
      source,
      open: () => memberReader(zip, entry, source),
    }),
  };
}

async function openMember(zip: ZipFile, entry: Entry, source: string): Promise<StoredArray> {
  const readStart = async (start: Buffer): Promise<ByteReader> => {
    const reader = await memberReader(zip, entry, source);
    try {
      await reader.read(start);
    } catch (error) {
      reader.close();
      throw error;
    }
    return reader;
  };
  const head = Buffer.alloc(Math.min(entry.uncompressedSize, MAX_NPY_HEADER_BYTES));
  (await readStart(head)).close();
  const { dataOffset, ...layout } = parseNpyHeader(head, entry.uncompressedSize, source);
  const isWhole = head.length === entry.uncompressedSize;
  return {
    ...layout,
    source,
    open: () => (isWhole ? memoryReader(head.subarray(dataOffset)) : readStart(Buffer.alloc(dataOffset))),
  };
}

async function memberReader(zip: ZipFile, entry: Entry, source: string): Promise<ByteReader> {
  const stream = await unzipping(source, () => zip.openReadStreamPromise(entry));
  const chunks: AsyncIterator<Buffer> = stream[Symbol.asyncIterator]();
  let pending: Buffer = Buffer.alloc(0);
  let [received, checksum] = [0, 0];
  const fill = async (target: Uint8Array): Promise<void> => {
    for (let filled = 0; filled < target.length; ) {
      if (pending.length === 0) {
        const next = await chunks.next();
        if (next.done) throw new InputError(`${source} is truncated.`);
        pending = next.value;
        received += pending.length;
        checksum = crc32(pending, checksum);
        if (received === entry.uncompressedSize && checksum !== entry.crc32) {
          throw new InputError(`${source} is damaged: its checksum is wrong.`);
        }
      }
      const copied = pending.copy(target, filled);
      pending = pending.subarray(copied);
      filled += copied;
    }
  };
  return { read: (target) => unzipping(source, () => fill(target)), close: () => stream.destroy() };
}
