// Spreading launches over worker threads that check them, beside the threads that run the repeats.
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { CheckOptions } from '../base/launch-findings.js';
import { ownFile } from '../base/version.js';
import { product } from '../numeric/field.js';
import type { CapturedLaunch } from '../trace/types.js';
import type { CheckOutcome, CheckTask } from './check-worker.js';
import { Pool } from './pool.js';

const MOST_THREADS = 16;

/** A message to a thread costs far more than checking a small launch. */
const BATCH_LAUNCHES = 128;
const BATCH_WORKGROUPS = 4096;

export class LaunchChecker {
  private readonly threads = Math.min(availableParallelism(), MOST_THREADS);
  private readonly limit = pLimit(this.threads);
  private pool?: Pool<CheckTask, CheckOutcome[]>;

  constructor(private readonly timeoutSeconds: number) {}

  /** Lets the threads load while the first run is under way. */
  start(): Pool<CheckTask, CheckOutcome[]> {
    this.pool ??= new Pool(ownFile('runner/check-worker'), 1);
    return this.pool;
  }

  /** One outcome for each launch, in the same order. */
  async check(launches: readonly CapturedLaunch[], options: CheckOptions): Promise<CheckOutcome[]> {
    const outcomes = new Map<CapturedLaunch, CheckOutcome>();
    const checkBatch = async (batch: CapturedLaunch[]): Promise<void> => {
      const deadline = Date.now() + this.timeoutSeconds * 1000;
      const results = await this.start().run(
        { launches: batch, options: { ...options, deadline } },
        this.timeoutSeconds,
      );
      for (const [index, launch] of batch.entries()) outcomes.set(launch, results[index]);
    };
    await Promise.all(batchesOf(launches).map((batch) => this.limit(checkBatch, batch)));
    return launches.map((launch) => outcomes.get(launch) as CheckOutcome);
  }

  async close(): Promise<void> {
    await this.pool?.close();
  }
}

/** A batch holds one kernel, so that few threads have to compile it. */
function batchesOf(launches: readonly CapturedLaunch[]): CapturedLaunch[][] {
  const batches: CapturedLaunch[][] = [];
  const open = new Map<string, { launches: CapturedLaunch[]; workgroups: number }>();
  for (const launch of launches) {
    let batch = open.get(launch.kernel.id);
    if (!batch || batch.launches.length >= BATCH_LAUNCHES || batch.workgroups >= BATCH_WORKGROUPS) {
      batch = { launches: [], workgroups: 0 };
      open.set(launch.kernel.id, batch);
      batches.push(batch.launches);
    }
    batch.launches.push(launch);
    batch.workgroups += product(launch.workgroups);
  }
  return batches;
}
