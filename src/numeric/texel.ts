// Texture formats: the size of a texel, and its conversion to and from the four values that a shader sees.
import { getFloat16, setFloat16 } from '@petamoriken/float16';

/** WebGPU pads each row of a copy between a texture and a buffer to this. */
export const ROW_ALIGNMENT_BYTES = 256;

export type TexelKind = 'f32' | 'u32' | 'i32';

/** Red, green, blue and alpha. */
export type TexelValues = { [index: number]: number };

export interface TexelFormat {
  byteLength: number;
  /** The type of each value in a shader. */
  kind: TexelKind;
  /** Fills `rgba[0..3]`. Channels that the format lacks read as 0, and alpha as 1. */
  decode(bytes: Uint8Array, byteOffset: number, rgba: TexelValues): void;
  /** Values outside the format's range are clamped to it. */
  encode(bytes: Uint8Array, byteOffset: number, rgba: TexelValues): void;
}

/** A channel's conversion between its unsigned bits and a shader's value. */
interface Channel {
  bits: number;
  kind: TexelKind;
  decode(raw: number): number;
  encode(value: number): number;
}

const scratch = new DataView(new ArrayBuffer(4));

const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high);
const signed = (raw: number, bits: number): number => (raw << (32 - bits)) >> (32 - bits);

function uint(bits: number): Channel {
  return { bits, kind: 'u32', decode: (raw) => raw, encode: (value) => Math.min(value >>> 0, 2 ** bits - 1) };
}

function sint(bits: number): Channel {
  const limit = 2 ** (bits - 1);
  return { bits, kind: 'i32', decode: (raw) => signed(raw, bits), encode: (value) => clamp(value, -limit, limit - 1) };
}

function unorm(bits: number): Channel {
  const max = 2 ** bits - 1;
  return {
    bits,
    kind: 'f32',
    decode: (raw) => Math.fround(raw / max),
    encode: (value) => Math.round(clamp(value, 0, 1) * max),
  };
}

function snorm(bits: number): Channel {
  const max = 2 ** (bits - 1) - 1;
  return {
    bits,
    kind: 'f32',
    decode: (raw) => Math.fround(Math.max(signed(raw, bits) / max, -1)),
    encode: (value) => Math.round(clamp(value, -1, 1) * max),
  };
}

const SRGB: Channel = {
  bits: 8,
  kind: 'f32',
  decode: (raw) => Math.fround(raw / 255 <= 0.04045 ? raw / 255 / 12.92 : ((raw / 255 + 0.055) / 1.055) ** 2.4),
  encode: (value) =>
    Math.round(255 * clamp(value <= 0.0031308 ? value * 12.92 : 1.055 * value ** (1 / 2.4) - 0.055, 0, 1)),
};

const FLOAT32: Channel = {
  bits: 32,
  kind: 'f32',
  decode(raw) {
    scratch.setUint32(0, raw);
    return scratch.getFloat32(0);
  },
  encode(value) {
    scratch.setFloat32(0, value);
    return scratch.getUint32(0);
  },
};

const FLOAT16: Channel = {
  bits: 16,
  kind: 'f32',
  decode(raw) {
    scratch.setUint16(0, raw);
    return getFloat16(scratch, 0);
  },
  encode(value) {
    setFloat16(scratch, 0, value);
    return scratch.getUint16(0);
  },
};

/** An f16 without its sign and its lowest bits. */
function ufloat(bits: number): Channel {
  const dropped = 15 - bits;
  return {
    bits,
    kind: 'f32',
    decode: (raw) => FLOAT16.decode(raw << dropped),
    encode: (value) => FLOAT16.encode(Math.max(value, 0)) >> dropped,
  };
}

/** A format whose channels lie from the lowest bit up. `order` gives each one's place in red, green, blue, alpha. */
function packed(channels: Channel[], order = [0, 1, 2, 3]): TexelFormat {
  let bitCount = 0;
  const fields = channels.map((channel, index) => {
    const first = bitCount;
    bitCount += channel.bits;
    const mask = 2 ** channel.bits - 1;
    return { channel, mask, place: order[index], start: first >> 3, end: (bitCount + 7) >> 3, shift: first & 7 };
  });
  const byteLength = bitCount / 8;
  return {
    byteLength,
    kind: channels[0].kind,
    decode(bytes, byteOffset, rgba) {
      rgba[1] = 0;
      rgba[2] = 0;
      rgba[3] = 1;
      for (const { channel, mask, place, start, end, shift } of fields) {
        let word = 0;
        for (let at = end - 1; at >= start; at--) word = (word << 8) | bytes[byteOffset + at];
        rgba[place] = channel.decode(((word >>> shift) & mask) >>> 0);
      }
    },
    encode(bytes, byteOffset, rgba) {
      for (let at = 0; at < byteLength; at++) bytes[byteOffset + at] = 0;
      for (const { channel, mask, place, start, end, shift } of fields) {
        let word = (channel.encode(rgba[place]) & mask) << shift;
        for (let at = start; at < end; at++, word >>>= 8) bytes[byteOffset + at] |= word;
      }
    },
  };
}

const UNIFORM_CHANNELS: Record<string, Channel> = {
  '8unorm': unorm(8),
  '8snorm': snorm(8),
  '8uint': uint(8),
  '8sint': sint(8),
  '16unorm': unorm(16),
  '16snorm': snorm(16),
  '16uint': uint(16),
  '16sint': sint(16),
  '16float': FLOAT16,
  '32uint': uint(32),
  '32sint': sint(32),
  '32float': FLOAT32,
};

const BGRA = [2, 1, 0, 3];

const FORMATS = new Map<string, TexelFormat>([
  ...['r', 'rg', 'rgba'].flatMap((letters) =>
    Object.entries(UNIFORM_CHANNELS).map(
      ([suffix, channel]) => [letters + suffix, packed(Array(letters.length).fill(channel))] as const,
    ),
  ),
  ['rgba8unorm-srgb', packed([SRGB, SRGB, SRGB, unorm(8)])],
  ['bgra8unorm', packed(Array(4).fill(unorm(8)), BGRA)],
  ['bgra8unorm-srgb', packed([SRGB, SRGB, SRGB, unorm(8)], BGRA)],
  ['rgb10a2uint', packed([10, 10, 10, 2].map(uint))],
  ['rgb10a2unorm', packed([10, 10, 10, 2].map(unorm))],
  ['rg11b10ufloat', packed([11, 11, 10].map(ufloat))],
  ['depth16unorm', packed([unorm(16)])],
  ['depth32float', packed([FLOAT32])],
]);

/** Undefined for compressed, shared-exponent, stencil and 24-bit depth formats. */
export function texelFormat(format: string): TexelFormat | undefined {
  return FORMATS.get(format);
}
