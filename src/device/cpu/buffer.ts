// Buffers and their mapping.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { operationError } from '../call-arguments.js';
import type { DeviceContext } from './context.js';
import { CpuResource, type Members } from './object.js';
import { Invalid, unsigned } from './validator.js';

/** Large enough for any stand-in operation, whose offsets keep only their remainder by 256. */
const STAND_IN_BYTES = 1024;
const NO_BYTES = new Uint8Array(0);

interface Mapping {
  writable: boolean;
  start: number;
  end: number;
  /** What `getMappedRange` has handed out. They are copies, since unmapping must detach them. */
  ranges: { offset: number; contents: ArrayBuffer }[];
}

export class CpuBuffer extends CpuResource implements Members<GPUBuffer> {
  readonly size: number;
  readonly usage: number;
  /** The usage that is validated. A wrapper may redefine `usage` to hide flags that it added. */
  readonly flags: number;
  bytes: Uint8Array = NO_BYTES;
  private mapping: Mapping | undefined;
  private pending: Mapping | undefined;

  constructor(context: DeviceContext, descriptor: GPUBufferDescriptor) {
    super(context, descriptor);
    this.size = unsigned(descriptor.size);
    this.usage = unsigned(descriptor.usage);
    this.flags = this.usage;
    if (descriptor.mappedAtCreation) {
      if (this.size % 4 !== 0) {
        throw new RangeError(`${this} is mapped at creation, so its size must be a multiple of 4.`);
      }
      this.mapping = { writable: true, start: 0, end: this.size, ranges: [] };
      context.mappedBuffers.add(this);
    }
    this.create(() => {
      context.validator.askOnce(`buffer ${this.flags}`, (dawn) => this.standIn(dawn));
      context.validator.checkLimit('The buffer size', this.size, 'maxBufferSize');
      this.allocate();
    });
  }

  get mapState(): GPUBufferMapState {
    if (this.pending) return 'pending';
    return this.mapping ? 'mapped' : 'unmapped';
  }

  async mapAsync(mode: GPUMapModeFlags, offset = 0, size?: number): Promise<void> {
    const start = unsigned(offset);
    const end = start + unsigned(size ?? Math.max(0, this.size - start));
    const request = { writable: mode === GPUMapMode.WRITE, start, end, ranges: [] };
    try {
      this.checkMappable(mode, request);
    } catch (thrown) {
      this.context.report(`mapAsync on ${this}`, thrown);
      throw operationError((thrown as Invalid).message);
    }
    this.pending = request;
    this.context.mappedBuffers.add(this);
    await nextTurn();
    if (this.pending !== request || this.context.lost) {
      if (this.pending === request) this.unmap();
      throw new DOMException(`${this} was unmapped or destroyed before its mapping was ready.`, 'AbortError');
    }
    this.pending = undefined;
    this.mapping = request;
  }

  getMappedRange(offset = 0, size?: number): ArrayBuffer {
    const { mapping } = this;
    if (!mapping) throw operationError(`${this} is not mapped.`);
    const start = unsigned(offset);
    const end = start + unsigned(size ?? Math.max(0, this.size - start));
    if (start % 8 !== 0 || end % 4 !== 0 || start < mapping.start || end > mapping.end) {
      throw operationError(`Bytes ${start} to ${end} are misaligned, or outside the mapped part of ${this}.`);
    }
    if (mapping.ranges.some((range) => start < range.offset + range.contents.byteLength && range.offset < end)) {
      throw operationError(`Bytes ${start} to ${end} of ${this} overlap an earlier mapped range.`);
    }
    const contents = this.valid ? this.bytes.slice(start, end).buffer : new ArrayBuffer(end - start);
    mapping.ranges.push({ offset: start, contents });
    return contents;
  }

  unmap(): void {
    for (const { offset, contents } of this.mapping?.ranges ?? []) {
      if (this.mapping?.writable && this.valid) this.bytes.set(new Uint8Array(contents), offset);
      structuredClone(contents, { transfer: [contents] });
    }
    this.mapping = undefined;
    this.pending = undefined;
    this.context.mappedBuffers.delete(this);
  }

  destroy(): void {
    this.unmap();
    this.destroyed = true;
    this.bytes = NO_BYTES;
  }

  override checkAvailable(): void {
    super.checkAvailable();
    if (this.mapping || this.pending) throw new Invalid(`${this} is used while mapped, or while a mapping is pending.`);
  }

  checkRange(offset: number, size: number): void {
    if (offset + size > this.size) {
      throw new Invalid(`The range (offset: ${offset}, size: ${size}) does not fit in ${this} of size ${this.size}.`);
    }
  }

  /** A small Dawn buffer with this one's label and usage. */
  standIn(dawn: GPUDevice): GPUBuffer {
    return dawn.createBuffer({ label: this.label, usage: this.flags, size: STAND_IN_BYTES });
  }

  private allocate(): void {
    try {
      this.bytes = new Uint8Array(this.size);
    } catch {
      this.valid = false;
      this.context.raise('out-of-memory', new GPUOutOfMemoryError(`No memory for ${this} of size ${this.size}.`));
    }
  }

  /** Dawn is not asked: it answers a mapping only later. */
  private checkMappable(mode: GPUMapModeFlags, { start, end, writable }: Mapping): void {
    if (!this.valid) throw new Invalid(`${this} is invalid due to a previous error.`);
    this.checkAvailable();
    if (!writable && mode !== GPUMapMode.READ) throw new Invalid(`The map mode (${mode}) must be READ or WRITE.`);
    const needed = writable ? 'MAP_WRITE' : 'MAP_READ';
    if (!(this.flags & GPUBufferUsage[needed])) throw new Invalid(`The usage of ${this} lacks ${needed}.`);
    if (start % 8 !== 0 || end % 4 !== 0) {
      throw new Invalid(`The offset (${start}) must be a multiple of 8, and the size (${end - start}) of 4.`);
    }
    this.checkRange(start, end - start);
  }
}
