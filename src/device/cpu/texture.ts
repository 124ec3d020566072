// Textures, their views, and samplers. The null backend gives textures no memory, so each has a full-size twin there.
import type { Size3, TextureLevel, TextureResource } from '../../base/launch.js';
import { texelFormat } from '../../numeric/texel.js';
import type { DeviceContext } from './context.js';
import { CpuObject, CpuResource, type Members, refuse } from './object.js';
import { Invalid } from './validator.js';

export class CpuTexture extends CpuResource implements Members<GPUTexture> {
  readonly twin: GPUTexture;
  readonly width: number;
  readonly height: number;
  readonly depthOrArrayLayers: number;
  readonly mipLevelCount: number;
  readonly sampleCount: number;
  readonly dimension: GPUTextureDimension;
  readonly format: GPUTextureFormat;
  readonly usage: number;
  readonly textureBindingViewDimension = undefined;
  private allocated: TextureLevel[] | undefined;

  constructor(context: DeviceContext, descriptor: GPUTextureDescriptor) {
    super(context, descriptor);
    const [twin, refusal] = context.validator.attempt((dawn) => dawn.createTexture(descriptor));
    this.twin = twin;
    this.width = twin.width;
    this.height = twin.height;
    this.depthOrArrayLayers = twin.depthOrArrayLayers;
    this.mipLevelCount = twin.mipLevelCount;
    this.sampleCount = twin.sampleCount;
    this.dimension = twin.dimension;
    this.format = twin.format;
    this.usage = twin.usage;
    this.create(() => {
      if (refusal) throw refusal;
    });
  }

  /** A texture that the engine cannot hold may be created, but not used. */
  get texelBytes(): number {
    const format = texelFormat(this.format);
    if (format && this.sampleCount === 1) return format.byteLength;
    return refuse(`${format ? 'multisampling' : `the format ${this.format}`}, which ${this} needs`);
  }

  get levels(): TextureLevel[] {
    this.allocated ??= Array.from({ length: this.mipLevelCount }, (_, level) => {
      const halved = (extent: number): number => Math.max(1, extent >> level);
      const depth = this.dimension === '3d' ? halved(this.depthOrArrayLayers) : this.depthOrArrayLayers;
      const size: Size3 = [halved(this.width), halved(this.height), depth];
      return { size, bytes: new Uint8Array(size[0] * size[1] * depth * this.texelBytes) };
    });
    return this.allocated;
  }

  createView(descriptor?: GPUTextureViewDescriptor): CpuTextureView {
    return new CpuTextureView(this, descriptor ?? {});
  }

  destroy(): void {
    this.destroyed = true;
    this.allocated = undefined;
  }
}

export class CpuTextureView extends CpuObject implements Members<GPUTextureView> {
  readonly twin: GPUTextureView | undefined;
  /** Half-open ranges. */
  private readonly mips: [number, number];
  private readonly layers: [number, number];

  constructor(
    readonly texture: CpuTexture,
    private readonly descriptor: GPUTextureViewDescriptor,
  ) {
    super(texture.context, descriptor);
    const { baseMipLevel = 0, mipLevelCount, baseArrayLayer = 0, arrayLayerCount, dimension } = descriptor;
    const allLayers = texture.dimension === '2d' ? texture.depthOrArrayLayers : 1;
    const impliedLayers = { '2d': 1, cube: 6 }[dimension as string] ?? allLayers - baseArrayLayer;
    this.mips = [baseMipLevel, mipLevelCount === undefined ? texture.mipLevelCount : baseMipLevel + mipLevelCount];
    this.layers = [baseArrayLayer, baseArrayLayer + (arrayLayerCount ?? impliedLayers)];
    this.twin = this.create(() => {
      if (!texture.valid) throw new Invalid(`${texture} is invalid due to a previous error.`);
      return this.context.validator.ask(() => texture.twin.createView(descriptor));
    });
  }

  get resource(): TextureResource {
    const { texture } = this;
    const [first, end] = this.layers;
    const levels = texture.levels.slice(...this.mips).map((level): TextureLevel => {
      if (texture.dimension !== '2d') return level;
      const [width, height, layerCount] = level.size;
      const layerBytes = level.bytes.length / layerCount;
      return { size: [width, height, end - first], bytes: level.bytes.subarray(first * layerBytes, end * layerBytes) };
    });
    return { kind: 'texture', format: this.descriptor.format ?? texture.format, levels };
  }

  overlaps(other: CpuTextureView): boolean {
    const meet = (a: [number, number], b: [number, number]): boolean => a[0] < b[1] && b[0] < a[1];
    return this.texture === other.texture && meet(this.mips, other.mips) && meet(this.layers, other.layers);
  }
}

/** It can be created and bound. The engine refuses the shaders that would sample with it. */
export class CpuSampler extends CpuObject implements Members<GPUSampler> {
  readonly twin: GPUSampler | undefined;

  constructor(context: DeviceContext, descriptor?: GPUSamplerDescriptor) {
    super(context, descriptor);
    this.twin = this.create(() => context.validator.ask((dawn) => dawn.createSampler(descriptor)));
  }
}
