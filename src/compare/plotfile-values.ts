// Compares the values of variables on one level, holding one slab of each plotfile in memory per thread.
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { errorFrom } from '../base/errors.js';
import { ownFile } from '../base/version.js';
import { type Box, type Overlap, offsetIn, shapeOf } from '../formats/plotfile/boxes.js';
import type { Patches } from '../formats/plotfile/header.js';
import { readableParts, withReaders } from '../formats/plotfile/reader.js';
import { cellIndices, product } from '../numeric/field.js';
import { Comparator, type Locate } from './comparator.js';
import type { FieldComparison } from './comparison.js';
import { type Tolerances, toleranceFor } from './tolerances.js';

/** Less than this is compared before another thread has started. */
const BYTES_PER_THREAD = 2 ** 27;
/** Each costs about 35 MB. */
const MAX_THREADS = 3;

/** Variables that lie on one set of boxes in A and on one in B. */
export interface Pairing {
  a: Patches;
  b: Patches;
  variables: { name: string; inA: number; inB: number }[];
}

export interface ValuesTask extends Pairing {
  /** For each box of A, where B holds its cells. */
  overlaps: Overlap[][];
  spacing: number[];
  tolerances?: Tolerances;
}

/** Threads take whole variables, so the result does not depend on how many there are. */
export async function compareValues(task: ValuesTask): Promise<FieldComparison[]> {
  const { a, variables } = task;
  const bytes = a.fabs.reduce((sum, { byteLength }) => sum + byteLength, 0);
  const threads = Math.min(availableParallelism(), MAX_THREADS, Math.floor(bytes / BYTES_PER_THREAD), variables.length);
  if (threads < 2) return compareVariables(task);
  const firstOf = (thread: number): number => Math.ceil((thread * variables.length) / threads);
  const [own, ...others] = Array.from({ length: threads }, (_, thread) => ({
    ...task,
    variables: variables.slice(firstOf(thread), firstOf(thread + 1)),
  }));
  const workers = others.map((workerData) => new Worker(ownFile('compare/plotfile-worker'), { workerData }));
  try {
    const replies = workers.map(async (worker): Promise<FieldComparison[]> => {
      const [{ fields, error }] = await once(worker, 'message');
      if (error) throw errorFrom(error);
      return fields;
    });
    // As a promise, so that the replies are awaited even if this thread's share throws.
    const ownShare = Promise.resolve(own).then(compareVariables);
    return (await Promise.all([ownShare, ...replies])).flat();
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}

export function compareVariables({ a, b, variables, overlaps, spacing, tolerances }: ValuesTask): FieldComparison[] {
  const comparators = variables.map(({ name }) => new Comparator(name, b.type, a.type, toleranceFor(tolerances, name)));
  withReaders((readerOfA, readerOfB) => {
    for (const [index, fab] of a.fabs.entries()) {
      for (const { region, other } of overlaps[index]) {
        const parts = [...readableParts(region, fab, b.fabs[other])];
        for (const [variable, { name, inA, inB }] of variables.entries()) {
          for (const part of parts) {
            const [expected, actual] = [readerOfA.read(fab, inA, part), readerOfB.read(b.fabs[other], inB, part)];
            comparators[variable].add(actual.bytes, expected.bytes, locator(name, fab.box, part, spacing.length));
          }
        }
      }
    }
  });
  return comparators.map((comparator) => comparator.result(product(spacing)));
}

function locator(name: string, box: Box, part: Box, dimensions: number): Locate {
  return (offset) => {
    const indices = cellIndices(shapeOf(part), offset).map((index, axis) => index + part.lo[axis]);
    const cell = indices.slice(0, dimensions);
    return { index: offsetIn(box, indices), label: `${name}[${cell.join(', ')}]`, cell };
  };
}
