// Reads regions of a plotfile's boxes through one buffer and one open file.
import { numbersOf } from '../../numeric/elements.js';
import { ELEMENT_BYTES, type Field } from '../../numeric/field.js';
import { BinaryFile, CHUNK_BYTES, swapBytes } from '../binary-file.js';
import { type Box, extent, forEachRow, offsetIn, slabsOf, spanIn, volume } from './boxes.js';
import type { Fab } from './header.js';

/** The most values that a region may span. */
const MAX_SPAN = CHUNK_BYTES / 8;

/** Cuts a region into parts that `FabReader` can read from each of the boxes. */
export function readableParts(region: Box, ...fabs: Fab[]): Iterable<Box> {
  return slabsOf(
    region,
    fabs.map(({ stored }) => stored),
    MAX_SPAN,
  );
}

export class FabReader {
  private readonly buffer = new Uint8Array(CHUNK_BYTES);
  private readonly packed = new Uint8Array(CHUNK_BYTES);
  private file?: BinaryFile;
  /** What the buffer holds, in bytes from the start of the box's values. */
  private held?: { fab: Fab; start: number; end: number };

  /** One variable over one of the `readableParts`, x fastest and little-endian. Valid until the next call. */
  read(fab: Fab, variable: number, region: Box): Pick<Field, 'type' | 'bytes'> {
    const { stored } = fab;
    const { type } = fab.format;
    const size = ELEMENT_BYTES[type];
    const first = offsetIn(stored, region.lo);
    const span = spanIn(stored, region);
    const bytes = this.load(fab, (variable * volume(stored) + first) * size, span * size);
    if (span === volume(region)) return { type, bytes };
    const rowBytes = extent(region, 0) * size;
    forEachRow(stored, region, (offset, row) => {
      const start = (offset - first) * size;
      this.packed.set(bytes.subarray(start, start + rowBytes), row * rowBytes);
    });
    return { type, bytes: this.packed.subarray(0, volume(region) * size) };
  }

  /** Copies one variable over a region of any size into `target`, which is laid out as `targetBox`. */
  copy(fab: Fab, variable: number, region: Box, target: Float32Array | Float64Array, targetBox: Box): void {
    for (const part of readableParts(region, fab)) {
      const values = numbersOf(this.read(fab, variable, part));
      const width = extent(part, 0);
      forEachRow(targetBox, part, (offset, row) => target.set(values.subarray(row * width, (row + 1) * width), offset));
    }
  }

  close(): void {
    this.file?.close();
    this.file = undefined;
  }

  private load(fab: Fab, start: number, length: number): Uint8Array {
    if (this.held?.fab !== fab || start < this.held.start || start + length > this.held.end) {
      if (this.file?.path !== fab.path) this.close();
      this.file ??= new BinaryFile(fab.path);
      // All variables of a small box come in one read.
      this.held =
        fab.byteLength <= CHUNK_BYTES ? { fab, start: 0, end: fab.byteLength } : { fab, start, end: start + length };
      const bytes = this.file.readInto(
        this.buffer.subarray(0, this.held.end - this.held.start),
        fab.dataOffset + this.held.start,
      );
      if (fab.format.bigEndian) swapBytes(bytes, ELEMENT_BYTES[fab.format.type]);
    }
    return this.buffer.subarray(start - this.held.start, start - this.held.start + length);
  }
}

export function withReaders<Result>(use: (first: FabReader, second: FabReader) => Result): Result {
  const readers = [new FabReader(), new FabReader()] as const;
  try {
    return use(...readers);
  } finally {
    for (const reader of readers) reader.close();
  }
}
