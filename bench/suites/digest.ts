// Digests on the device beside a plain sum, and beside reading the buffer back to hash it.
import { createHash } from 'node:crypto';
import { createDigestBatch, createReducer, digestBytes, type Recordable } from 'detcheck';
import { printTable, type Row, timeMs } from '../measure.ts';
import { gigabytesPerSecond, openRig, type Rig } from '../reduce/rig.ts';

const SMALL_CALLS = 10_000;

/** The host's time to record, submit and read many digests of one small buffer. */
async function hostMicrosecondsPerDigest({ device, kit }: Rig): Promise<number> {
  const buffer = kit.buffer('small', 1024);
  const milliseconds = await timeMs(
    async () => {
      const batch = createDigestBatch(device);
      kit.submit(
        ...Array.from({ length: SMALL_CALLS }, () => ({
          record: (pass: GPUComputePassEncoder) => batch.add(pass, buffer, 0, buffer.size),
        })),
      );
      await batch.read();
      batch.destroy();
    },
    { samples: 3 },
  );
  return (1000 * milliseconds) / SMALL_CALLS;
}

export default async function (): Promise<void> {
  const rig = await openRig();
  if (!rig) return;
  const { device, kit, largest } = rig;
  const block = rig.block('uniform');
  const blockBytes = new Uint8Array(block.buffer);
  const buffer = rig.fill(block);
  const batch = createDigestBatch(device);
  const tree = createReducer(device, { mode: 'tree' });
  const digestOf = (offset: number, bytes: number): Recordable => ({
    record: (pass: GPUComputePassEncoder) => batch.add(pass, buffer, offset, bytes),
  });

  kit.submit(digestOf(0, block.byteLength));
  if ((await batch.read())[0] !== digestBytes(blockBytes)) {
    throw new Error("The device's digest differs from the host's.");
  }

  const rows: Row[] = [];
  for (const [start, count] of [
    [0, largest / 4096],
    [0, largest / 64],
    [0, largest],
    [1, largest - 1],
  ]) {
    const sum = await rig.microseconds(tree.prepare({ operation: 'sum', input: { buffer, start, count } }));
    const digest = await rig.microseconds(digestOf(4 * start, 4 * count));
    rows.push([
      String(4 * count),
      4 * start,
      gigabytesPerSecond(4 * count, sum),
      gigabytesPerSecond(4 * count, digest),
      sum / digest,
    ]);
  }
  printTable(['bytes', 'offset', 'plain sum GB/s', 'digest GB/s', 'digest ÷ sum'], rows);

  const blockBuffer = kit.buffer('block', block);
  const sha256 = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');
  const rate = async (work: () => unknown): Promise<number> =>
    gigabytesPerSecond(block.byteLength, 1000 * (await timeMs(work)));
  printTable(
    ['on the host', 'GB/s'],
    [
      ['read back, then SHA-256', await rate(async () => sha256(new Uint8Array(await kit.read(blockBuffer))))],
      ['SHA-256 alone', await rate(() => sha256(blockBytes))],
      ['digestBytes alone', await rate(() => digestBytes(blockBytes))],
    ],
  );
  console.log(
    `One of ${SMALL_CALLS} digests of 4 KiB, from recording to text: ${(await hostMicrosecondsPerDigest(rig)).toFixed(1)} µs`,
  );
  device.destroy();
}
