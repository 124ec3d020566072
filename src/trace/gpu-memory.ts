// A real device's memory: digested where it lies, copied through staging buffers, and read back in one batch.
import type { Size3 } from '../base/launch.js';
import { roundUp } from '../numeric/multiples.js';
import { ROW_ALIGNMENT_BYTES, texelFormat } from '../numeric/texel.js';
import { createDigestBatch } from '../reduce/digest.js';
import { digestText } from './hash.js';
import { Arena, type Contents, type Memory, sharedCopier } from './memory.js';
import type { Region } from './resources.js';
import type { Stream } from './stream.js';
import type { Pending } from './types.js';

interface LevelCopy {
  texture: GPUTexelCopyTextureInfo;
  size: Size3;
  rowBytes: number;
  layout: { bytesPerRow: number; rowsPerImage: number };
  paddedBytes: number;
}

export class GpuMemory implements Memory {
  private readonly copy = sharedCopier();
  private round?: Round;
  private unfinishedRounds = 0;

  constructor(
    private readonly device: GPUDevice,
    private readonly stream: Stream,
  ) {}

  get awaitsDevice(): boolean {
    return this.unfinishedRounds > 0;
  }

  digest(region: Region): Pending<string> {
    const { resource, offset, size } = region;
    if (resource.kind === 'texture') {
      const levels = levelCopies(resource.object).map((level) => {
        const scratch = this.scratch(level.paddedBytes);
        this.stream.encoder().copyTextureToBuffer(level.texture, { buffer: scratch, ...level.layout }, level.size);
        return this.digestStorage(scratch, 0, level.paddedBytes);
      });
      return this.atSettle(() => digestText(levels.map(({ value }) => value).join()));
    }
    if (resource.usage & GPUBufferUsage.STORAGE) return this.digestStorage(resource.object, offset, size);
    const scratch = this.scratch(size);
    this.stream.encoder().copyBufferToBuffer(resource.object, offset, scratch, 0, size);
    return this.digestStorage(scratch, 0, size);
  }

  snapshot({ resource, offset, size, view }: Region): Pending<Contents> {
    if (resource.kind === 'buffer') {
      const staged = this.stage(size, (buffer, at) =>
        this.stream.encoder().copyBufferToBuffer(resource.object, offset, buffer, at, size),
      );
      return this.atSettle(() => ({ kind: 'buffer', bytes: this.copy(staged()) }));
    }
    const levels = levelCopies(resource.object, view?.descriptor).map((level) => {
      const staged = this.stage(level.paddedBytes, (buffer, at) =>
        this.stream.encoder().copyTextureToBuffer(level.texture, { buffer, offset: at, ...level.layout }, level.size),
      );
      return this.atSettle(() => ({
        size: level.size,
        bytes: this.copy(repitch(staged(), level, level.layout.bytesPerRow, level.rowBytes)),
      }));
    });
    const format = view?.descriptor.format ?? resource.object.format;
    return this.atSettle(() => ({ kind: 'texture', format, levels: levels.map(({ value }) => value) }));
  }

  write({ resource, offset, size, view }: Region, contents: Contents): void {
    if (resource.kind === 'buffer' && contents.kind === 'buffer') {
      this.stream.encoder().copyBufferToBuffer(this.upload(contents.bytes), 0, resource.object, offset, size);
    } else if (resource.kind === 'texture' && contents.kind === 'texture') {
      for (const [index, level] of levelCopies(resource.object, view?.descriptor).entries()) {
        const buffer = this.upload(
          repitch(contents.levels[index].bytes, level, level.rowBytes, level.layout.bytesPerRow),
        );
        this.stream.encoder().copyBufferToTexture({ buffer, ...level.layout }, level.texture, level.size);
      }
    }
  }

  async settle(): Promise<void> {
    this.stream.flush();
    const { round } = this;
    this.round = undefined;
    await round?.finish().finally(() => this.unfinishedRounds--);
  }

  private get current(): Round {
    if (!this.round) {
      this.round = new Round(this.device);
      this.unfinishedRounds++;
    }
    return this.round;
  }

  private digestStorage(buffer: GPUBuffer, byteOffset: number, byteLength: number): Pending<string> {
    const round = this.current;
    const slot = round.batch.add(this.stream.pass(), buffer, byteOffset, byteLength);
    return this.atSettle(() => round.digests[slot]);
  }

  /** Returns a way to see the staged bytes while the round finishes. */
  private stage(byteLength: number, fill: (staging: GPUBuffer, byteOffset: number) => void): () => Uint8Array {
    const round = this.current;
    const { chunk, byteOffset } = round.staging.take(byteLength);
    fill(chunk, byteOffset);
    return () => new Uint8Array(round.mapped.get(chunk) as ArrayBuffer, byteOffset, byteLength);
  }

  private scratch(size: number, mappedAtCreation = false): GPUBuffer {
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    return this.current.buffer({ size, usage, mappedAtCreation });
  }

  private upload(bytes: Uint8Array): GPUBuffer {
    const buffer = this.scratch(bytes.length, true);
    new Uint8Array(buffer.getMappedRange()).set(bytes);
    buffer.unmap();
    return buffer;
  }

  private atSettle<Value>(work: () => Value): Pending<Value> {
    const pending = {} as { value: Value };
    this.current.onRead.push(() => {
      pending.value = work();
    });
    return pending;
  }
}

/** All that was asked for between two settles. */
class Round {
  readonly batch: ReturnType<typeof createDigestBatch>;
  readonly staging: Arena<GPUBuffer>;
  readonly mapped = new Map<GPUBuffer, ArrayBuffer>();
  readonly onRead: (() => void)[] = [];
  digests: string[] = [];
  private readonly buffers: GPUBuffer[] = [];

  constructor(private readonly device: GPUDevice) {
    this.batch = createDigestBatch(device);
    this.staging = new Arena((size) => this.buffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST }));
  }

  buffer(descriptor: GPUBufferDescriptor): GPUBuffer {
    const buffer = this.device.createBuffer({ label: 'detcheck.probe', ...descriptor });
    this.buffers.push(buffer);
    return buffer;
  }

  async finish(): Promise<void> {
    const chunks = this.buffers.filter(({ usage }) => usage & GPUBufferUsage.MAP_READ);
    try {
      [this.digests] = await Promise.all([
        this.batch.read(),
        ...chunks.map((chunk) => chunk.mapAsync(GPUMapMode.READ)),
      ]);
      for (const chunk of chunks) this.mapped.set(chunk, chunk.getMappedRange());
      for (const read of this.onRead) read();
    } finally {
      this.batch.destroy();
      for (const buffer of this.buffers) buffer.destroy();
    }
  }
}

function levelCopies(texture: GPUTexture, view: GPUTextureViewDescriptor = {}): LevelCopy[] {
  const { baseMipLevel = 0, baseArrayLayer = 0 } = view;
  const singleLayer = view.dimension === '2d' ? 1 : undefined;
  const layers = view.arrayLayerCount ?? singleLayer ?? texture.depthOrArrayLayers - baseArrayLayer;
  return Array.from({ length: view.mipLevelCount ?? texture.mipLevelCount - baseMipLevel }, (_, index) => {
    const mipLevel = baseMipLevel + index;
    const shrunk = (extent: number): number => Math.max(1, extent >> mipLevel);
    const depth = texture.dimension === '3d' ? shrunk(texture.depthOrArrayLayers) : layers;
    const size: Size3 = [shrunk(texture.width), shrunk(texture.height), depth];
    const rowBytes = size[0] * (texelFormat(texture.format)?.byteLength ?? 0);
    const bytesPerRow = roundUp(rowBytes, ROW_ALIGNMENT_BYTES);
    return {
      texture: { texture, mipLevel, origin: [0, 0, baseArrayLayer] },
      size,
      rowBytes,
      layout: { bytesPerRow, rowsPerImage: size[1] },
      paddedBytes: bytesPerRow * size[1] * size[2],
    };
  });
}

/** Adds or removes the padding of rows. */
function repitch(bytes: Uint8Array, { size, rowBytes }: LevelCopy, fromPitch: number, toPitch: number): Uint8Array {
  const rows = size[1] * size[2];
  const result = new Uint8Array(rows * toPitch);
  for (let row = 0; row < rows; row++) {
    result.set(bytes.subarray(row * fromPitch, row * fromPitch + rowBytes), row * toPitch);
  }
  return result;
}
