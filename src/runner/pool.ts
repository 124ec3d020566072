// A pool of worker threads whose tasks end in a result or in one clear error, within a time limit.
import { Piscina } from 'piscina';
import { errorFrom, RunError } from '../base/errors.js';
import { GRACE_SECONDS, timerDelayMs } from '../base/time.js';
import { userError } from '../scenario/user-error.js';
import type { Outcome } from './task.js';

const MOST_THREADS = 256;

export class Pool<Task, Result> {
  private readonly piscina: Piscina<Task, Outcome<Result>>;
  /** Set when a thread dies between tasks, as when a scenario leaves a timer behind that throws. */
  private death?: unknown;

  /** `threads` start at once, and more as tasks need them. */
  constructor(worker: string, threads: number, workerData?: unknown) {
    // Waiting on atomics would stop the event loop, which Dawn and console output both need.
    this.piscina = new Piscina({
      filename: worker,
      minThreads: threads,
      maxThreads: MOST_THREADS,
      idleTimeout: Infinity,
      atomics: 'disabled',
      workerData,
    });
    this.piscina.on('error', (error) => {
      this.death ??= error;
    });
  }

  /** Each task gets a thread at once, so the caller limits how many there are. */
  async run(task: Task, timeoutSeconds: number): Promise<Result> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, reject) => {
      const message = `A run did not finish within ${timeoutSeconds} s. If it only needs longer, raise --timeout.`;
      timer = setTimeout(() => reject(new RunError(message)), timerDelayMs(timeoutSeconds + GRACE_SECONDS));
    });
    const outcome = await Promise.race([this.piscina.run(task), late])
      .catch((error) => Promise.reject(userError('A worker thread died', error)))
      .finally(() => clearTimeout(timer));
    if (this.death) throw userError('A worker thread died', this.death);
    if ('error' in outcome) throw errorFrom(outcome.error);
    return outcome.result;
  }

  /** Not for threads that hold a Dawn device: ending several at once can crash the driver. End the process instead. */
  close(): Promise<void> {
    return this.piscina.destroy();
  }
}
