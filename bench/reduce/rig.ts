// The device, the data and the timer that the reduction and digest suites share.
import { createKit, createReducer, type Kit, openDevice, type Recordable } from 'detcheck';
import seedrandom from 'seedrandom';
import { throwOnErrors } from '../device.ts';
import { median } from '../measure.ts';

export interface Rig {
  device: GPUDevice;
  kit: Kit;
  isNvidia: boolean;
  /** The length of the longest input: 2^28 on hardware, less on a software adapter. */
  largest: number;
  /** A block of values from -1 to 1, or of either sign with exponents from -60 to 60. */
  block(range: 'uniform' | 'wide'): Float32Array;
  /** A buffer of `largest` values that repeats the block. */
  fill(block: Float32Array): GPUBuffer;
  /** The median device time of one recording of `work`, among many that run back to back. */
  microseconds(work: Recordable): Promise<number>;
}

const SAMPLE_MICROSECONDS = 8000;
const MAX_HEATING_MS = 3000;

export function gigabytesPerSecond(bytes: number, microseconds: number): number {
  return bytes / microseconds / 1000;
}

/** Undefined, after a line saying why, where nothing can be timed. */
export async function openRig(): Promise<Rig | undefined> {
  const opened = await openDevice({ engine: 'gpu' }).catch((error: Error) => console.log(`Skipped: ${error.message}`));
  if (!opened) return undefined;
  const { device, description } = opened;
  if (!device.features.has('timestamp-query')) {
    console.log(`Skipped: ${description.name} has no timestamp queries.`);
    return undefined;
  }
  console.log(`${description.name}, ${description.driver}\n`);
  throwOnErrors(device);

  const kit = createKit(device);
  const largest = description.software
    ? 2 ** 20
    : Math.min(2 ** 28, 2 ** Math.floor(Math.log2(device.limits.maxBufferSize / 4)));
  const querySet = device.createQuerySet({ type: 'timestamp', count: 2 });
  const stamps = device.createBuffer({ size: 16, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC });

  async function sample(work: Recordable, calls: number): Promise<number> {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass({
      timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 },
    });
    for (let call = 0; call < calls; call++) work.record(pass);
    pass.end();
    encoder.resolveQuerySet(querySet, 0, 2, stamps, 0);
    device.queue.submit([encoder.finish()]);
    const [start, end] = new BigUint64Array(await kit.read(stamps));
    return Number(end - start) / 1000 / calls;
  }

  const heater = createReducer(device).prepare({ operation: 'sum', input: kit.buffer('heater', largest / 4) });
  let lastBusy = -Infinity;

  /** An idle GPU lowers its clocks, and takes seconds to raise them. This keeps it busy for as long as it was idle. */
  async function heat(): Promise<void> {
    const until = performance.now() + Math.min(performance.now() - lastBusy, MAX_HEATING_MS);
    while (!description.software && performance.now() < until) await sample(heater, 100);
  }

  return {
    device,
    kit,
    largest,
    isNvidia: description.vendor === 'nvidia',
    block(range) {
      const random = seedrandom.alea(range);
      const scale = (): number => (range === 'wide' ? 2 ** Math.round(120 * random() - 60) : 1);
      return new Float32Array(Math.min(largest, 2 ** 22)).map(() => (2 * random() - 1) * scale());
    },
    fill(block) {
      const buffer = kit.buffer('values', largest);
      for (let start = 0; start < largest; start += block.length) {
        device.queue.writeBuffer(buffer, 4 * start, block.buffer);
      }
      return buffer;
    },
    async microseconds(work) {
      await sample(work, 1);
      await heat();
      const calls = Math.min(200, Math.ceil(SAMPLE_MICROSECONDS / (await sample(work, 1))));
      const samples: number[] = [];
      while (samples.length < (calls === 1 ? 3 : 7)) samples.push(await sample(work, calls));
      lastBusy = performance.now();
      return median(samples);
    },
  };
}
