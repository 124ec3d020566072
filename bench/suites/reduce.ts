// The three modes beside CUB, from input to rounded result on the device.
import { type BoxInput, createReducer, exactSum, REDUCTION_MODES, type Reducer, type Reduction } from 'detcheck';
import { printTable, type Row } from '../measure.ts';
import { type CubMicroseconds, timeCub } from '../reduce/cub.ts';
import { momentTerms, scatter } from '../reduce/forms.ts';
import { gigabytesPerSecond, openRig, type Rig } from '../reduce/rig.ts';

const RANGES = ['uniform', 'wide'] as const;
const NO_CUB: CubMicroseconds = { plain: NaN, reproducible: NaN };

/** Microseconds in `naive`, `tree` and `exact` mode. */
type TimeModes = (reduction: Reduction) => Promise<number[]>;

function modeTimer(rig: Rig, reducers: Reducer[]): TimeModes {
  return async (reduction) => {
    const times: number[] = [];
    for (const reducer of reducers) {
      const prepared = reducer.prepare(reduction);
      times.push(await rig.microseconds(prepared));
      prepared.destroy();
    }
    return times;
  };
}

function countLabel(count: number): string {
  return Number.isInteger(Math.log2(count)) ? `2^${Math.log2(count)}` : String(count);
}

function print(title: string, header: string[], rows: Row[]): void {
  console.log(`${title}\n`);
  printTable(
    header,
    rows.map((row) => row.map((cell) => (Number.isNaN(cell) ? '-' : cell))),
  );
}

/** Each of the other operations on the largest input, with the bytes that it must read. */
function operations(a: GPUBuffer, b: GPUBuffer, count: number): [string, number, Reduction][] {
  const side = Math.floor(Math.cbrt(count) / 4) * 4;
  const box = (buffer: GPUBuffer, length: number): BoxInput => ({ buffer, shape: [length, length, length], ghost: 2 });
  const boxBytes = (length: number): number => 4 * (length - 4) ** 3;
  const wgsl = '@group(0) @binding(0) var<storage> a: array<f32>; fn term(i: u32) -> f32 { return 0.5 * a[i] * a[i]; }';
  const unary = (['max', 'sumMax', 'norm1', 'norm2'] as const).map((operation): [string, number, Reduction] => {
    return [operation, 4 * count, { operation, input: a }];
  });
  return [
    ['dot', 8 * count, { operation: 'dot', input: a, other: b }],
    [`sum, box in ${side}³`, boxBytes(side), { operation: 'sum', input: box(a, side) }],
    [`sum, box in ${side - 1}³`, boxBytes(side - 1), { operation: 'sum', input: box(a, side - 1) }],
    [`dot, box in ${side}³`, 2 * boxBytes(side), { operation: 'dot', input: box(a, side), other: box(b, side) }],
    ['sum from element 1', 4 * count, { operation: 'sum', input: { buffer: a, start: 1 } }],
    ['sum of an expression', 4 * count, { operation: 'sum', input: { wgsl, count, bindings: [a] } }],
    ...unary,
  ];
}

async function manySumRows(rig: Rig, timeModes: TimeModes, masses: GPUBuffer): Promise<Row[]> {
  const rows: Row[] = [];
  for (const side of [16, 128, 256].filter((length) => length ** 3 <= rig.largest)) {
    for (const order of [3, 5, 9]) {
      const [naive, tree, exact] = await timeModes({ operation: 'sums', input: momentTerms(masses, side, order) });
      rows.push([`${side}³`, order ** 2, naive, tree, exact, exact / naive]);
    }
  }
  return rows;
}

async function scatterRows({ kit, largest, microseconds }: Rig, values: GPUBuffer): Promise<Row[]> {
  const count = Math.min(largest / 4, 2 ** 22);
  const rows: Row[] = [];
  for (const cells of [2 ** 10, 2 ** 16, count]) {
    const naive = await microseconds(scatter(kit, values, count, cells));
    const full = await microseconds(scatter(kit, values, count, cells, {}));
    const narrow = await microseconds(scatter(kit, values, count, cells, { resolution: 2 ** -30, limit: 2 }));
    rows.push([countLabel(count), countLabel(cells), naive, full, narrow, full / naive, narrow / naive]);
  }
  return rows;
}

export default async function (): Promise<void> {
  const rig = await openRig();
  if (!rig) return;
  const { device, largest } = rig;
  const counts = [2 ** 10, 2 ** 16, 1_000_003, 2 ** 22, 100_000_007].filter((count) => count < largest).concat(largest);
  const blocks = RANGES.map(rig.block);
  const cub = await (rig.isNvidia ? timeCub(blocks, counts) : Promise.reject(new Error('this is no NVIDIA GPU'))).catch(
    (error: Error) => console.log(`CUB was not run: ${error.message}\n`),
  );
  const reducers = REDUCTION_MODES.map((mode) => createReducer(device, { mode }));
  const timeModes = modeTimer(rig, reducers);
  const sumRows: Row[] = [];
  const operationRows: Row[] = [];

  for (const [rangeIndex, range] of RANGES.entries()) {
    const block = blocks[rangeIndex];
    const [buffer, other] = [rig.fill(block), rig.fill(block.toReversed())];
    if ((await createReducer(device).sum(buffer)) !== (exactSum(block) * largest) / block.length) {
      throw new Error(`The exact sum of the ${range} values differs from the host's.`);
    }
    const cubTimes = cub?.[rangeIndex] ?? counts.map(() => NO_CUB);
    for (const [index, count] of counts.entries()) {
      const { plain, reproducible } = cubTimes[index];
      const [naive, tree, exact] = await timeModes({ operation: 'sum', input: { buffer, count } });
      const speeds = [gigabytesPerSecond(4 * count, exact), plain / tree, plain / exact, reproducible / exact];
      sumRows.push([countLabel(count), range, plain, reproducible, naive, tree, exact, ...speeds]);
    }
    const plainRate = gigabytesPerSecond(4 * largest, cubTimes[counts.length - 1].plain);
    for (const [name, bytes, reduction] of operations(buffer, other, largest)) {
      const rates = (await timeModes(reduction)).map((time) => gigabytesPerSecond(bytes, time));
      operationRows.push([name, range, ...rates, rates[2] / plainRate]);
    }
    buffer.destroy();
    other.destroy();
  }

  const speedHeader = ['exact GB/s', 'tree ÷ CUB', 'exact ÷ CUB', 'exact ÷ gpu_to_gpu'];
  print(
    'Sums, in µs; ratios are of speeds',
    ['values', 'data', 'CUB', 'gpu_to_gpu', ...REDUCTION_MODES, ...speedHeader],
    sumRows,
  );
  print(
    `Other operations on ${countLabel(largest)} values, in GB/s`,
    ['', 'data', ...REDUCTION_MODES, "exact ÷ CUB's sum"],
    operationRows,
  );

  const values = rig.fill(blocks[0]);
  print(
    'Many sums in one pass, in µs',
    ['cells', 'terms', ...REDUCTION_MODES, 'exact ÷ naive time'],
    await manySumRows(rig, timeModes, values),
  );
  const scatterHeader = [
    'compare-exchange',
    '40-byte cells',
    '12-byte cells',
    '40-byte ÷ naive time',
    '12-byte ÷ naive time',
  ];
  print('Scatter, in µs', ['values', 'cells', ...scatterHeader], await scatterRows(rig, values));
  device.destroy();
}
