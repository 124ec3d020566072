// 32-bit hashes of commands. They only tell whether the host did the same in two runs; outputs get full digests.
import { createCipheriv } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { digestBytes } from '../numeric/digest.js';

const encoder = new TextEncoder();

/** From this size on, GMAC makes up for its slow start. */
const GMAC_BYTES = 2 ** 16;
const LARGEST_PIECE_BYTES = 2 ** 30;
/** Nothing is kept secret, so any fixed key serves. */
const KEY = new Uint8Array(16);
const NONCE = new Uint8Array(12);

export function mix(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, 0x9e3779b1);
  return ((mixed ^ (mixed >>> 15)) + 0x632be5ab) | 0;
}

export function mixDigest(hash: number, digest: string): number {
  return mix(hash, Number.parseInt(digest.slice(0, 8), 16));
}

/** For uploads, which are many and large. Of Node's hashes, only GMAC keeps up with a copy of the bytes. */
export function checksum(bytes: Uint8Array): string {
  if (bytes.length < GMAC_BYTES) return crc32(bytes).toString(16);
  const gmac = createCipheriv('aes-128-gcm', KEY, NONCE);
  for (let start = 0; start < bytes.length; start += LARGEST_PIECE_BYTES) {
    gmac.setAAD(bytes.subarray(start, start + LARGEST_PIECE_BYTES));
  }
  gmac.final();
  return gmac.getAuthTag().toString('hex');
}

/** Of the numbers in descriptors, such as the origin and size of a texel copy. The resources in them are left out. */
export function hashOfDescriptors(...descriptors: unknown[]): number {
  return crc32(JSON.stringify(descriptors, (key, value) => (/^(buffer|texture|label)$/.test(key) ? undefined : value)));
}

export function digestText(text: string): string {
  return digestBytes(encoder.encode(text));
}
