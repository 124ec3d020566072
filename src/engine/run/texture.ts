// A bound texture, as generated code uses it.
import { UnsupportedError } from '../../base/errors.js';
import type { TextureLevel, TextureResource } from '../../base/launch.js';
import { type TexelFormat, texelFormat } from '../../numeric/texel.js';

/** The bits of the four values that were just loaded, or are about to be stored. */
export const TEXEL_WORDS = new Int32Array(new ArrayBuffer(16));
const TEXEL_VIEWS = {
  i32: TEXEL_WORDS,
  u32: new Uint32Array(TEXEL_WORDS.buffer),
  f32: new Float32Array(TEXEL_WORDS.buffer),
};
const encoded = new Uint8Array(16);

export class BoundTexture {
  readonly levelCount: number;
  /** Three for each level. */
  readonly sizes: Int32Array;
  /** Whether the last store changed the texel. */
  changed = false;
  private readonly levels: TextureLevel[];
  private readonly format: TexelFormat;
  private readonly lacksFloatAlpha: boolean;

  constructor({ format, levels }: TextureResource) {
    // 32-bit floats move as integers, so that their bit patterns survive.
    const raw = format.replace(/^(r|rg|rgba)32float$/, '$132uint') as GPUTextureFormat;
    const known = texelFormat(raw);
    if (!known) throw new UnsupportedError(`The CPU engine does not support the texture format ${format}.`);
    this.format = known;
    this.lacksFloatAlpha = raw !== format && known.byteLength < 16;
    this.levels = levels;
    this.levelCount = levels.length;
    this.sizes = Int32Array.from(levels.flatMap(({ size }) => size));
  }

  load(level: number, texelIndex: number): void {
    const { format } = this;
    format.decode(this.levels[level].bytes, texelIndex * format.byteLength, TEXEL_VIEWS[format.kind]);
    if (this.lacksFloatAlpha) TEXEL_VIEWS.f32[3] = 1;
  }

  store(texelIndex: number): void {
    const { format } = this;
    const { bytes } = this.levels[0];
    const start = texelIndex * format.byteLength;
    format.encode(encoded, 0, TEXEL_VIEWS[format.kind]);
    this.changed = false;
    for (let byte = 0; byte < format.byteLength; byte++) {
      this.changed ||= bytes[start + byte] !== encoded[byte];
      bytes[start + byte] = encoded[byte];
    }
  }
}
