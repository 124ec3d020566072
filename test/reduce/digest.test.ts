import fc from 'fast-check';
import { expect, test } from 'vitest';
import { randomStream } from '../../src/base/random.js';
import { createDigestBatch, digestBytes, NUMERICS_VERSION } from '../../src/reduce/index.js';
import { upload, validated } from '../support/dawn.js';
import { describeEngines, submit, withBindingLimit } from './support.js';

function noise(length, seed = 1) {
  const random = randomStream(seed);
  return new Uint8Array(length).map(() => 256 * random());
}

function flipped(bytes, ...bits) {
  const copy = bytes.slice();
  for (const bit of bits) copy[bit >> 3] ^= 1 << (bit & 7);
  return copy;
}

const upTo = (count) => [...Array(count).keys()];
const pairsOf = (items) => items.flatMap((a, index) => items.slice(0, index).map((b) => [a, b]));

/** Each half must tell the inputs apart on its own, so a weak word cannot hide behind the others. */
function expectDistinct(inputs) {
  const digests = inputs.map(digestBytes);
  for (const start of [0, 16])
    expect(new Set(digests.map((digest) => digest.slice(start, start + 16))).size).toBe(inputs.length);
}

const BASES = {
  zeros: (length) => new Uint8Array(length),
  ones: (length) => new Uint8Array(new Float32Array(length / 4).fill(1).buffer),
  noise,
};

test.each(Object.keys(BASES))('single and paired bit flips in %s all give different digests', (name) => {
  const base = BASES[name](48);
  const bits = upTo(8 * base.length);
  expectDistinct([
    base,
    ...bits.map((bit) => flipped(base, bit)),
    ...pairsOf(bits).map((pair) => flipped(base, ...pair)),
  ]);
});

test.each(Object.keys(BASES))('sign flips of any two words in %s give different digests', (name) => {
  const base = BASES[name](1024);
  expectDistinct([base, ...pairsOf(upTo(256).map((word) => 32 * word + 31)).map((pair) => flipped(base, ...pair))]);
});

test.each([4, 16])('swapping any two runs of %i bytes gives a different digest', (size) => {
  const base = new Uint8Array(Uint32Array.from(upTo(32 * size)).buffer);
  const swaps = pairsOf(upTo(128).map((run) => run * size)).map(([a, b]) => {
    const copy = base.slice();
    copy.set(base.subarray(a, a + size), b);
    copy.set(base.subarray(b, b + size), a);
    return copy;
  });
  expectDistinct([base, ...swaps]);
});

test('shifts and zeros of different lengths give different digests', () => {
  const shifts = upTo(1000).map((shift) => {
    const bytes = new Uint8Array(1024);
    bytes.set([1, 2, 3], shift);
    return bytes;
  });
  expectDistinct([...shifts, ...upTo(2000).map((length) => new Uint8Array(length))]);
});

test('any input bit flips any output bit about half the time', () => {
  const samples = upTo(256).map((seed) => noise(16, seed));
  const value = (bytes) => BigInt(`0x${digestBytes(bytes)}`);
  for (const bit of upTo(128)) {
    const changes = samples.map((bytes) => (value(bytes) ^ value(flipped(bytes, bit))).toString(2).padStart(128, '0'));
    const counts = upTo(128).map((place) => changes.filter((change) => change[place] === '1').length);
    // Five standard deviations.
    expect(Math.max(...counts.map((count) => Math.abs(count - 128)))).toBeLessThanOrEqual(40);
  }
});

test('the alignment of the bytes does not matter', () => {
  const bytes = noise(70_003);
  for (const offset of [1, 2, 3, 4]) expect(digestBytes(bytes.subarray(offset))).toBe(digestBytes(bytes.slice(offset)));
});

test('stored digests stay valid until NUMERICS_VERSION changes', () => {
  const digests = [0, 1, 16, 21, 70_003].map((length) => digestBytes(Uint8Array.from(upTo(length))));
  expect([NUMERICS_VERSION, ...digests]).toMatchInlineSnapshot(`
    [
      1,
      "652da0f2f43455aa612ee06e040f5582",
      "3b41c5800c506791c8e514363b69582e",
      "f7bd18151411b7cad99daab920c97871",
      "7da7618f778561cc419c33e8b59bf786",
      "c2037750467a5ab8cbde104a48408927",
    ]
  `);
});

describeEngines('a digest batch', (open) => {
  async function expectHostDigests(device, bytes, ranges) {
    const buffer = upload(device, bytes);
    const batch = createDigestBatch(device);
    const digests = await validated(device, () => {
      submit(device, (encoder) => {
        const pass = encoder.beginComputePass();
        expect(ranges.map((range) => batch.add(pass, buffer, ...range))).toEqual(upTo(ranges.length));
        pass.end();
      });
      return batch.read();
    });
    batch.destroy();
    expect(digests).toEqual(ranges.map(([offset, length]) => digestBytes(bytes.subarray(offset, offset + length))));
  }

  test.each([2 ** 27, 20_480])("gives the host's digests, with bindings of %i bytes", async (limit) => {
    const lengths = fc.oneof(fc.nat(9), fc.nat(30_000));
    const ranges = fc
      .sample(fc.tuple(fc.nat(200), lengths), { seed: 4, numRuns: 60 })
      .map((words) => words.map((each) => 4 * each));
    await expectHostDigests(withBindingLimit(await open(), limit), noise(131_072), [[0, 131_072], [0, 0], ...ranges]);
  });

  test('has any number of slots', async () => {
    await expectHostDigests(
      await open(),
      noise(64),
      upTo(4200).map((slot) => [4 * (slot % 7), slot % 50 < 3 ? 20 : 0]),
    );
    await expectHostDigests(await open(), noise(64), []);
  });

  test('refuses a range that is unaligned or outside the buffer', async () => {
    for (const range of [
      [2, 4],
      [0, 6],
      [60, 8],
      [-4, 4],
    ]) {
      await expect(expectHostDigests(await open(), noise(64), [range])).rejects.toThrow(
        'multiples of 4 that lie within',
      );
    }
  });
});
