// Copies to, from and between textures. Dawn is asked about an empty copy, and the engine checks the real extent.
import type { Size3 } from '../../base/launch.js';
import { CpuBuffer } from './buffer.js';
import type { DeviceContext } from './context.js';
import { type CpuResource, refuse, usable } from './object.js';
import { CpuTexture } from './texture.js';
import { Invalid, unsigned } from './validator.js';

export interface Copy {
  resources: CpuResource[];
  run(): void;
}

/** Where the rows of a copied box lie in an array of bytes. */
interface Rows {
  bytes: Uint8Array;
  offset: number;
  rowStride: number;
  imageStride: number;
}

const EMPTY: Size3 = [0, 0, 0];

function sizeOf(extent: GPUExtent3D): Size3 {
  const [width, height = 1, depth = 1] =
    Symbol.iterator in extent ? extent : [extent.width, extent.height, extent.depthOrArrayLayers];
  return [unsigned(width as number), unsigned(height), unsigned(depth)];
}

/** The texture's side of a copy. */
class Box {
  readonly texture: CpuTexture;
  readonly twin: GPUTexelCopyTextureInfo;
  readonly mipLevel: number;
  readonly origin: Size3;
  /** What Dawn's verdict on this side depends on. */
  readonly key: string;

  constructor(
    context: DeviceContext,
    { texture, mipLevel = 0, origin = {}, aspect }: GPUTexelCopyTextureInfo,
    readonly size: Size3,
  ) {
    this.texture = usable(context, CpuTexture, texture);
    this.mipLevel = unsigned(mipLevel);
    const [x = 0, y = 0, z = 0] = Symbol.iterator in origin ? origin : [origin.x, origin.y, origin.z];
    this.origin = [unsigned(x), unsigned(y), unsigned(z)];
    this.twin = { texture: this.texture.twin, aspect };
    const { format, usage, dimension } = this.texture.twin;
    this.key = `${format} ${usage} ${dimension} ${aspect}`;
    if (format.startsWith('depth')) refuse(`copies of depth textures, such as ${texture}`);
    const level = this.texture.levels[this.mipLevel];
    if (!level) throw new Invalid(`${texture} has no mip level ${this.mipLevel}.`);
    if (size.some((extent, axis) => this.origin[axis] + extent > level.size[axis])) {
      throw new Invalid(
        `The copy (origin: ${this.origin}, size: ${size}) is outside ${texture}, of size ${level.size}.`,
      );
    }
  }

  get rowBytes(): number {
    return this.size[0] * this.texture.texelBytes;
  }

  get rows(): Rows {
    const { texelBytes, levels } = this.texture;
    const { size, bytes } = levels[this.mipLevel];
    const [x, y, z] = this.origin;
    const rowStride = size[0] * texelBytes;
    const imageStride = rowStride * size[1];
    return { bytes, offset: x * texelBytes + y * rowStride + z * imageStride, rowStride, imageStride };
  }

  /** The same box in linear memory. */
  rowsIn(
    bytes: Uint8Array,
    byteLength: number,
    { offset = 0, bytesPerRow, rowsPerImage }: GPUTexelCopyBufferLayout,
  ): Rows {
    const [, height, depth] = this.size;
    if (bytesPerRow === undefined ? height > 1 || depth > 1 : bytesPerRow < this.rowBytes) {
      throw new Invalid(`bytesPerRow (${bytesPerRow}) must be at least ${this.rowBytes}.`);
    }
    if (rowsPerImage === undefined ? depth > 1 : rowsPerImage < height) {
      throw new Invalid(`rowsPerImage (${rowsPerImage}) must be at least ${height}.`);
    }
    const rowStride = unsigned(bytesPerRow ?? 0);
    const imageStride = rowStride * unsigned(rowsPerImage ?? 0);
    const lastImage = height > 0 ? rowStride * (height - 1) + this.rowBytes : 0;
    const end = unsigned(offset) + (depth > 0 ? imageStride * (depth - 1) + lastImage : 0);
    if (end > byteLength) throw new Invalid(`The copy needs ${end} bytes of linear data, but there are ${byteLength}.`);
    return { bytes, offset: unsigned(offset), rowStride, imageStride };
  }

  copy(from: Rows, to: Rows): void {
    const { rowBytes } = this;
    for (let z = 0; z < this.size[2]; z++) {
      for (let y = 0; y < this.size[1]; y++) {
        const start = from.offset + z * from.imageStride + y * from.rowStride;
        to.bytes.set(from.bytes.subarray(start, start + rowBytes), to.offset + z * to.imageStride + y * to.rowStride);
      }
    }
  }
}

export function bufferTextureCopy(
  context: DeviceContext,
  direction: 'toTexture' | 'toBuffer',
  linear: GPUTexelCopyBufferInfo,
  target: GPUTexelCopyTextureInfo,
  extent: GPUExtent3D,
): Copy {
  const buffer = usable(context, CpuBuffer, linear.buffer);
  const box = new Box(context, target, sizeOf(extent));
  const offset = unsigned(linear.offset ?? 0) % 256;
  const key = `${direction} ${box.key} ${buffer.flags} ${offset} ${linear.bytesPerRow}`;
  context.validator.askEncoderOnce(key, (encoder, dawn) => {
    const standIn = { buffer: buffer.standIn(dawn), offset, bytesPerRow: linear.bytesPerRow };
    if (direction === 'toTexture') encoder.copyBufferToTexture(standIn, box.twin, EMPTY);
    else encoder.copyTextureToBuffer(box.twin, standIn, EMPTY);
  });
  const rows = box.rowsIn(buffer.bytes, buffer.size, linear);
  return {
    resources: [buffer, box.texture],
    run: () => (direction === 'toTexture' ? box.copy(rows, box.rows) : box.copy(box.rows, rows)),
  };
}

export function textureCopy(
  context: DeviceContext,
  source: GPUTexelCopyTextureInfo,
  destination: GPUTexelCopyTextureInfo,
  extent: GPUExtent3D,
): Copy {
  const size = sizeOf(extent);
  const [from, to] = [new Box(context, source, size), new Box(context, destination, size)];
  const sameLevel = from.texture === to.texture && from.mipLevel === to.mipLevel;
  if (sameLevel && (from.texture.dimension !== '2d' || Math.abs(from.origin[2] - to.origin[2]) < size[2])) {
    throw new Invalid(`The source and the destination overlap in ${from.texture}.`);
  }
  context.validator.askEncoderOnce(`textures ${from.key} ${to.key}`, (encoder, dawn) => {
    const { label, format, usage, dimension } = to.texture.twin;
    const texture = dawn.createTexture({ label, format, usage, dimension, size: [1] });
    encoder.copyTextureToTexture(from.twin, { ...to.twin, texture }, EMPTY);
  });
  return { resources: [from.texture, to.texture], run: () => from.copy(from.rows, to.rows) };
}

export function writeTexture(
  context: DeviceContext,
  destination: GPUTexelCopyTextureInfo,
  bytes: Uint8Array,
  layout: GPUTexelCopyBufferLayout,
  extent: GPUExtent3D,
): void {
  const box = new Box(context, destination, sizeOf(extent));
  box.texture.checkAvailable();
  context.validator.askOnce(`write ${box.key}`, (dawn) =>
    dawn.queue.writeTexture(box.twin, new Uint8Array(4), {}, EMPTY),
  );
  box.copy(box.rowsIn(bytes, bytes.length, layout), box.rows);
}
