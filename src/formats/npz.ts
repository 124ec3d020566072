// NumPy's `.npz` format: a ZIP archive of `.npy` files, read as streams and never unpacked.
import { crc32 } from 'node:zlib';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { DetcheckError, InputError, messageOf } from '../base/errors.js';
import { fileSize } from './binary-file.js';
import { MAX_NPY_HEADER_BYTES, parseNpyHeader } from './npy.js';
import type { ByteReader, StoredArray } from './stored-array.js';

/** An archive that expands beyond both limits is taken for a ZIP bomb. */
const MAX_EXPANSION = 100;
const HARMLESS_BYTES = 2 ** 28;

async function unzipping<Result>(source: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof DetcheckError) throw error;
    throw new InputError(`${source} is not a sound ZIP archive: ${messageOf(error)}`);
  }
}

function openZip(path: string): Promise<ZipFile> {
  return yauzl.openPromise(path, { lazyEntries: true, autoClose: false });
}

/** The archive's arrays by name. Each is opened only when asked for, so one that is ignored need not be numeric. */
export async function listNpz(path: string): Promise<Map<string, () => Promise<StoredArray>>> {
  const archiveBytes = fileSize(path);
  const entries = await unzipping(path, async () => {
    const zip = await openZip(path);
    const files: Entry[] = [];
    try {
      for await (const entry of zip.eachEntry()) if (!entry.fileName.endsWith('/')) files.push(entry);
    } finally {
      zip.close();
    }
    return files;
  });
  const expanded = entries.reduce((total, entry) => total + entry.uncompressedSize, 0);
  if (expanded > Math.max(HARMLESS_BYTES, MAX_EXPANSION * archiveBytes)) {
    throw new InputError(
      `${path} expands from ${archiveBytes} to ${expanded} bytes, as a ZIP bomb does. If it is genuine, unzip it and give the folder.`,
    );
  }
  const members = new Map(
    entries.map((entry) => [entry.fileName.replace(/\.npy$/, ''), () => openMember(path, entry)]),
  );
  if (members.size < entries.length) throw new InputError(`${path} holds two arrays of one name.`);
  return members;
}

async function openMember(path: string, entry: Entry): Promise<StoredArray> {
  const source = `${path} (member ${entry.fileName})`;
  const readStart = async (start: Buffer): Promise<ByteReader> => {
    const reader = await memberReader(path, entry, source);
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
  return { ...layout, source, open: () => readStart(Buffer.alloc(dataOffset)) };
}

async function memberReader(path: string, entry: Entry, source: string): Promise<ByteReader> {
  const stream = await unzipping(source, async () => {
    const zip = await openZip(path);
    // The file stays open until its last stream ends.
    return zip.openReadStreamPromise(entry).finally(() => zip.close());
  });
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
        if (received === entry.uncompressedSize && checksum !== entry.crc32)
          throw new InputError(`${source} is damaged: its checksum is wrong.`);
      }
      const copied = pending.copy(target, filled);
      pending = pending.subarray(copied);
      filled += copied;
    }
  };
  return { read: (target) => unzipping(source, () => fill(target)), close: () => stream.destroy() };
}
