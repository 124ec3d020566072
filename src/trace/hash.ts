// 32-bit hashes of commands. They only tell whether the host did the same in two runs; outputs get full digests.
import { crc32 } from 'node:zlib';
import { digestBytes } from '../numeric/digest.js';

const encoder = new TextEncoder();

export function mix(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, 0x9e3779b1);
  return ((mixed ^ (mixed >>> 15)) + 0x632be5ab) | 0;
}

export function mixDigest(hash: number, digest: string): number {
  return mix(hash, Number.parseInt(digest.slice(0, 8), 16));
}

/** For uploads, which are many and large: it is about twice as fast as a digest. */
export function checksum(bytes: Uint8Array): string {
  return crc32(bytes).toString(16);
}

export function digestText(text: string): string {
  return digestBytes(encoder.encode(text));
}
