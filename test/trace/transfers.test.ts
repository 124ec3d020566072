// Large transfers take shortcuts, which must never hide a change in the bytes.
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { digestBytes } from '../../src/numeric/digest.js';
import { checksum, mixDigest } from '../../src/trace/hash.js';
import { Tracer } from '../../src/trace/tracer.js';
import { dawnDevice, describeDawn, upload } from '../support/dawn.js';

const MIB = 2 ** 20;

test("any one flipped bit changes an upload's hash", () => {
  const lengths = fc.constantFrom(4, 2 ** 16 - 4, 2 ** 16, 2 ** 16 + 4, 3 * MIB);
  const hashOf = (bytes) => mixDigest(0, checksum(bytes));
  const property = fc.property(lengths, fc.nat(), fc.nat(7), (length, place, bit) => {
    const bytes = new Uint8Array(length);
    const before = hashOf(bytes);
    expect(hashOf(new Uint8Array(new SharedArrayBuffer(length)))).toBe(before);
    bytes[place % length] ^= 1 << bit;
    expect(hashOf(bytes)).not.toBe(before);
  });
  fc.assert(property, { seed: 9 });
});

describeDawn('digests of large read-backs', () => {
  async function start() {
    const tracer = new Tracer(await dawnDevice());
    const { device, timeline } = tracer;
    const source = upload(
      device,
      Uint32Array.from({ length: MIB }, (_, index) => index),
    );
    const staging = device.createBuffer({ size: 4 * MIB, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    const submit = (record) => {
      const encoder = device.createCommandEncoder();
      record(encoder);
      device.queue.submit([encoder.finish()]);
    };
    const actions = {
      copy: (offset, size, from = 0) => submit((each) => each.copyBufferToBuffer(source, from, staging, offset, size)),
      clear: (offset) => submit((each) => each.clearBuffer(staging, offset + 8, 4)),
      write: (offset) => device.queue.writeBuffer(staging, offset + 4, Uint32Array.of(7)),
      changeSource: (offset, size) => device.queue.writeBuffer(source, offset, Uint32Array.of(size)),
      async read(offset, size) {
        await staging.mapAsync(GPUMapMode.READ);
        const bytes = new Uint8Array(staging.getMappedRange(offset, size));
        expect(timeline.host.received.at(-1).digest).toBe(digestBytes(bytes));
        staging.unmap();
      },
    };
    // The device takes over only once enough has been copied.
    for (let round = 0; round < 8; round++) actions.copy(0, 4 * MIB);
    return { tracer, actions };
  }

  test('come from the device when one copy filled the range', async () => {
    const { tracer, actions } = await start();
    const staged = vi.spyOn(tracer.timeline.staged, 'of');
    actions.copy(MIB, MIB + 4, 12);
    await actions.read(MIB, MIB + 4);
    await actions.read(MIB, MIB);
    await tracer.close();
    expect(staged.mock.results.map(({ value }) => typeof value)).toEqual(['string', 'undefined']);
  });

  test('are those of the bytes that the program sees, whatever is written in between', async () => {
    const step = fc.tuple(
      fc.constantFrom('copy', 'copy', 'read', 'read', 'clear', 'write', 'changeSource'),
      fc.constantFrom(0, MIB),
      fc.constantFrom(MIB, 2 * MIB),
      fc.constantFrom(0, 4, 260),
    );
    const { tracer, actions } = await start();
    const property = fc.asyncProperty(fc.array(step, { maxLength: 4 }), async (steps) => {
      actions.copy(MIB, MIB);
      for (const [name, ...range] of steps) await actions[name](...range);
      await actions.read(MIB, MIB);
    });
    await fc.assert(property, { seed: 9, numRuns: 150 });
    await tracer.close();
  });
});
