// Digests of large read-backs, taken on the device as the bytes are copied to a staging buffer.
// The host's digest of the same bytes takes longer than the read-back itself.
import { createDigestBatch, type DigestBatch } from '../reduce/digest.js';
import type { Copy } from './commands.js';
import { overlap, type Region, type Resource } from './resources.js';
import type { Stream } from './stream.js';

/** The host digests less than this sooner than the device can answer. */
const SMALLEST_BYTES = 2 ** 20;
/** The host digests this much in about the time that compiling the kernel takes. */
const BYTES_BEFORE_COMPILING = 2 ** 25;

interface Batch {
  onDevice: DigestBatch;
  digests?: string[];
  reading?: Promise<void>;
}

interface Staged {
  region: Region;
  batch: Batch;
  slot: number;
}

export class StagedDigests {
  private readonly staged = new WeakMap<Resource, Staged[]>();
  private open?: Batch;
  private largeBytes = 0;

  constructor(
    private readonly device: GPUDevice,
    private readonly stream: Stream,
  ) {}

  /** Only copies and uploads can write a buffer that is mapped for reading. */
  copied({ name, from, to }: Copy): void {
    this.overwritten(to);
    if (name !== 'copyBufferToBuffer' || from?.resource.kind !== 'buffer' || from.size < SMALLEST_BYTES) return;
    const { resource, offset, size } = from;
    // A bad range is the device's to report.
    const isValid = offset % 4 === 0 && size % 4 === 0 && offset + size <= resource.size;
    if (!isValid || !(resource.usage & GPUBufferUsage.STORAGE) || !(to.resource.usage & GPUBufferUsage.MAP_READ))
      return;
    this.largeBytes += size;
    if (this.largeBytes < BYTES_BEFORE_COMPILING) return;

    this.open ??= { onDevice: createDigestBatch(this.device) };
    const slot = this.open.onDevice.add(this.stream.pass(), resource.object, offset, size);
    this.staged.set(to.resource, [...(this.staged.get(to.resource) ?? []), { region: to, batch: this.open, slot }]);
  }

  overwritten(region: Region): void {
    const intact = this.staged.get(region.resource)?.filter((each) => !overlap(each.region, region));
    if (intact) this.staged.set(region.resource, intact);
  }

  /** Settles as `mapping` does, once the buffer's digests have arrived too. The stream must have been flushed. */
  alongside<Value>(mapping: Promise<Value>, resource: Resource): Promise<Value> {
    const readings = this.staged.get(resource)?.map(({ batch }) => (batch.reading ??= this.read(batch)));
    return readings ? Promise.allSettled([mapping, ...readings]).then(() => mapping) : mapping;
  }

  /** Undefined unless one copy filled exactly this region, and its digest has arrived. */
  of({ resource, offset, size }: Region): string | undefined {
    const exact = this.staged.get(resource)?.find(({ region }) => region.offset === offset && region.size === size);
    return exact?.batch.digests?.[exact.slot];
  }

  close(): void {
    this.open?.onDevice.destroy();
  }

  private async read(batch: Batch): Promise<void> {
    this.open = undefined;
    try {
      batch.digests = await batch.onDevice.read();
    } finally {
      batch.onDevice.destroy();
    }
  }
}
