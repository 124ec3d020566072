// The 128-bit digest of a run of bytes. kernels/digest.wgsl computes the same sums on a device.
//
// Each 16-byte block goes through a permutation keyed by its position, and the results are added, so any partition of
// the work gives one answer, and a change within one block always shows. It is not proof against a forger.

/** Baselines store digests and `tree` results. Raise this whenever the same input would give other bits. */
export const NUMERICS_VERSION = 1;

export const DIGEST_BLOCK_BYTES = 16;

const POSITION_STEP = 0x9e3779b1 | 0;
const FACTOR_A = 0x85ebca6b | 0;
const FACTOR_B = 0xc2b2ae35 | 0;
const FACTOR_C = 0x27d4eb2f | 0;
const FACTOR_D = 0x7feb352d | 0;

/** Bounds one call, so that it is optimised as a whole function and its offsets stay small integers. */
const SLICE_BYTES = 1 << 16;

function stir(word: number, neighbour: number, factor: number, key: number): number {
  return (Math.imul(word ^ ((neighbour << 15) | (neighbour >>> 17)), factor) + key) | 0;
}

function addBlocks(sums: Int32Array, blocks: DataView, firstBlock: number): void {
  let sumA = sums[0];
  let sumB = sums[1];
  let sumC = sums[2];
  let sumD = sums[3];
  let key = Math.imul(firstBlock, POSITION_STEP);
  for (let offset = 0, end = blocks.byteLength; offset < end; offset += DIGEST_BLOCK_BYTES) {
    key = (key + POSITION_STEP) | 0;
    let a = blocks.getInt32(offset, true);
    let b = blocks.getInt32(offset + 4, true);
    let c = blocks.getInt32(offset + 8, true);
    let d = blocks.getInt32(offset + 12, true);
    for (let round = 0; round < 3; round++) {
      a = stir(a, d, FACTOR_A, key);
      b = stir(b, a, FACTOR_B, key);
      c = stir(c, b, FACTOR_C, key);
      d = stir(d, c, FACTOR_D, key);
    }
    sumA = (sumA + a) | 0;
    sumB = (sumB + b) | 0;
    sumC = (sumC + c) | 0;
    sumD = (sumD + d) | 0;
  }
  sums[0] = sumA;
  sums[1] = sumB;
  sums[2] = sumC;
  sums[3] = sumD;
}

const spareBytes = new Uint8Array(DIGEST_BLOCK_BYTES);
const spareBlock = new DataView(spareBytes.buffer);
const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

/** The digest of `byteLength` bytes whose blocks add up to the four words of `sums`, which are overwritten. */
export function finishDigest(sums: Int32Array, byteLength: number): string {
  // The length goes in as a block of its own, at a position that no data has.
  spareBytes.fill(0);
  spareBlock.setFloat64(0, byteLength, true);
  addBlocks(sums, spareBlock, -2);
  let text = '';
  for (const word of sums) {
    text += HEX[word >>> 24] + HEX[(word >>> 16) & 255] + HEX[(word >>> 8) & 255] + HEX[word & 255];
  }
  return text;
}

/** 32 hexadecimal digits. */
export function digestBytes(bytes: Uint8Array): string {
  const sums = new Int32Array(4);
  const wholeBytes = bytes.length - (bytes.length % DIGEST_BLOCK_BYTES);
  for (let start = 0; start < wholeBytes; start += SLICE_BYTES) {
    const slice = new DataView(bytes.buffer, bytes.byteOffset + start, Math.min(SLICE_BYTES, wholeBytes - start));
    addBlocks(sums, slice, start / DIGEST_BLOCK_BYTES);
  }
  if (wholeBytes < bytes.length) {
    spareBytes.fill(0).set(bytes.subarray(wholeBytes));
    addBlocks(sums, spareBlock, wholeBytes / DIGEST_BLOCK_BYTES);
  }
  return finishDigest(sums, bytes.length);
}
