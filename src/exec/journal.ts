// Journals: each device's trace, appended piece by piece to its thread's file of JSON lines, with arrays of bytes in a
// second file. A process or a thread can be ended at any moment, so nothing is kept back for the end.
import { randomUUID } from 'node:crypto';
import { appendFileSync, closeSync, ftruncateSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getOrCreate } from '../base/collections.js';
import { type ErrorData, RunError } from '../base/errors.js';
import type { AdapterDescription } from '../device/open.js';
import type { ElementType } from '../numeric/field.js';
import { Arena } from '../trace/memory.js';
import type { KernelSource, Trace } from '../trace/types.js';

export interface Header {
  /** The line that requested the device. */
  site: string;
  /** By the machine's monotonic clock. */
  startedAtNs: number;
  adapter: AdapterDescription;
}

export interface ReadBack {
  digest: string;
  type?: ElementType;
  bytes?: Uint8Array;
  /** The bytes were asked for, but are left out because an earlier run gave the same. */
  isHeld?: boolean;
}

export interface Piece {
  /** A piece is written again, under the same number, once the device has delivered its digests and copies. */
  number: number;
  trace: Trace;
  readBacks: ReadBack[];
}

type Entry = { header: Header } | { piece: Piece } | { failure: ErrorData };

type Line = Entry & { device: number };

export interface Journal {
  /** Absent only beside a failure. */
  header: Header;
  pieces: Piece[];
  failure?: ErrorData;
}

interface StoredBytes {
  bytesAt: number;
  length: number;
}

const EXTENSION = '.jsonl';
const LARGEST_TRANSFER_BYTES = 2 ** 30;

export class JournalWriter {
  private readonly lines: number;
  private readonly bytes: number;
  /** Launches share their kernel, and the snapshots of buffers that did not change between them. */
  private readonly stored = new WeakMap<Uint8Array | KernelSource, StoredBytes>();
  private storedLength = 0;
  private deviceCount = 0;
  private broken = false;

  constructor(folder: string) {
    const path = join(folder, randomUUID() + EXTENSION);
    this.lines = openSync(path, 'a');
    this.bytes = openSync(`${path}.bytes`, 'a');
  }

  /** Starts a device's journal, and returns its number. */
  begin(entry: Entry): number {
    this.append(this.deviceCount, entry);
    return this.deviceCount++;
  }

  append(device: number, entry: Entry): void {
    const text = JSON.stringify({ device, ...entry }, (key, value) => {
      if (value instanceof Uint8Array) return this.store(value);
      return key === 'kernel' && typeof value === 'object' ? this.storeKernel(value) : value;
    });
    this.write(this.lines, `${text}\n`);
  }

  /** Writes the bytes at once, so that they may change afterwards. */
  store(bytes: Uint8Array): StoredBytes {
    const known = this.stored.get(bytes);
    if (known) return known;
    const place = { bytesAt: this.storedLength, length: bytes.length };
    for (let start = 0; start < bytes.length; start += LARGEST_TRANSFER_BYTES) {
      this.write(this.bytes, bytes.subarray(start, start + LARGEST_TRANSFER_BYTES));
    }
    this.storedLength += bytes.length;
    this.stored.set(bytes, place);
    return place;
  }

  private storeKernel(kernel: KernelSource): StoredBytes {
    return getOrCreate(this.stored, kernel, () => this.store(Buffer.from(JSON.stringify(kernel))));
  }

  /** The program could catch an error, and a full disk has no room for one. An emptied file tells of it. */
  private write(file: number, data: string | Uint8Array): void {
    try {
      if (!this.broken) appendFileSync(file, data);
    } catch {
      this.broken = true;
      ftruncateSync(this.lines);
    }
  }
}

export function readJournals(folder: string): Journal[] {
  const names = readdirSync(folder).filter((name) => name.endsWith(EXTENSION));
  return names.flatMap((name) => readThread(join(folder, name)));
}

function readThread(path: string): Journal[] {
  const file = openSync(`${path}.bytes`, 'r');
  const arena = new Arena((byteLength) => new SharedArrayBuffer(byteLength));
  const loaded = new Map<string, Uint8Array | KernelSource>();
  const load = ({ bytesAt, length }: StoredBytes): Uint8Array => {
    const { chunk, byteOffset } = arena.take(length);
    const bytes = new Uint8Array(chunk, byteOffset, length);
    for (let start = 0; start < length; start += LARGEST_TRANSFER_BYTES) {
      readSync(file, bytes, start, Math.min(length - start, LARGEST_TRANSFER_BYTES), bytesAt + start);
    }
    return bytes;
  };
  const revive = (key: string, value: Partial<StoredBytes> | null): unknown => {
    if (typeof value?.bytesAt !== 'number') return value;
    return getOrCreate(loaded, `${value.bytesAt} ${value.length}`, () => {
      const bytes = load(value as StoredBytes);
      return key === 'kernel' ? JSON.parse(Buffer.from(bytes).toString()) : bytes;
    });
  };

  const journals: (Partial<Journal> & Pick<Journal, 'pieces'>)[] = [];
  try {
    for (const text of completeLines(readFileSync(path))) {
      const line: Line = JSON.parse(text, text.includes('"bytesAt"') ? revive : undefined);
      journals[line.device] ??= { pieces: [] };
      const journal = journals[line.device];
      if ('header' in line) journal.header = line.header;
      else if ('piece' in line) journal.pieces[line.piece.number] = line.piece;
      else journal.failure ??= line.failure;
    }
  } finally {
    closeSync(file);
  }
  return journals as Journal[];
}

function* completeLines(contents: Buffer): Generator<string> {
  if (contents.at(-1) !== 0x0a) {
    throw new RunError(`A trace is cut short. Either ${tmpdir()} is full, or a process was killed.`);
  }
  for (let start = 0, end = 0; start < contents.length; start = end + 1) {
    end = contents.indexOf(0x0a, start);
    yield contents.toString('utf8', start, end);
  }
}
