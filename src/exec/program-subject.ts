// A Node program as a subject: each run is a fresh process, whose devices write journals into a folder.
import { setMaxListeners } from 'node:events';
import { rmSync } from 'node:fs';
import { errorFrom } from '../base/errors.js';
import { GRACE_SECONDS } from '../base/time.js';
import type { OpenOptions } from '../device/open.js';
import { makeTemporaryFolder } from '../formats/folders.js';
import type { RunRecord, RunRequest, Subject } from '../runner/subject.js';
import { programError, runChild } from './child.js';
import { type DeviceTrace, deviceTrace } from './device-trace.js';
import { type ReadBack, readJournals } from './journal.js';
import { Lineup } from './lineup.js';
import { guestEnvironment, writeOrder } from './order.js';

export interface ProgramOptions extends OpenOptions {
  /** How many runs may be under way at once. */
  workers: number;
  timeoutSeconds: number;
}

export class ProgramSubject implements Subject {
  readonly name: string;
  readonly params = {};
  readonly expectations = [];
  readonly poolsBuffers = true;
  readonly concurrency: number;
  private readonly lineup = new Lineup();
  /** What the first run read back, by digest. Later runs pass on only what differs from it. */
  private readonly held = new Map<string, Uint8Array>();
  private readonly closing = new AbortController();
  private readonly underWay = new Set<Promise<RunRecord>>();

  constructor(
    private readonly command: readonly string[],
    private readonly options: ProgramOptions,
    signal?: AbortSignal,
  ) {
    this.name = command.join(' ');
    this.concurrency = options.workers;
    setMaxListeners(options.workers, this.closing.signal);
    signal?.addEventListener('abort', () => this.closing.abort());
  }

  async run(request: RunRequest): Promise<RunRecord> {
    const folder = makeTemporaryFolder();
    const running = this.runIn(folder, request).finally(() => {
      this.underWay.delete(running);
      rmSync(folder, { recursive: true, force: true });
    });
    this.underWay.add(running);
    return running;
  }

  /** Stops the runs that are still under way, as after another has failed. */
  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled(this.underWay);
  }

  private async runIn(folder: string, { seed, trace, keepOutputs }: RunRequest): Promise<RunRecord> {
    const { command, lineup } = this;
    const { engine, adapter, timeoutSeconds } = this.options;
    writeOrder(folder, {
      open: { engine, adapter },
      cpu: { seed, deadline: Date.now() + timeoutSeconds * 1000 },
      trace: lineup.localised(trace),
      keepValues: keepOutputs && { except: new Set(this.held.keys()) },
    });
    const env = guestEnvironment(folder, process.env);
    const { failure, tail } = await runChild({
      command,
      env,
      timeoutSeconds,
      graceSeconds: GRACE_SECONDS,
      signal: this.closing.signal,
    });

    // What went wrong on a device is the cause of the program's own failure, and counts even if it was caught.
    const journals = readJournals(folder);
    const failed = journals.find((journal) => journal.failure);
    if (failed?.failure?.name === 'HangError' && trace?.stepwise) {
      return new Lineup().record([deviceTrace(failed)], trace);
    }
    if (failed?.failure) throw errorFrom(failed.failure);
    if (failure) throw programError(command, failure, tail);

    const devices = journals.map(deviceTrace);
    const lack = lackOf(devices);
    if (lack) throw programError(command, lack, tail);
    this.shareValues(devices.flatMap(({ readBacks }) => readBacks));
    const record = lineup.record(devices, trace);
    return keepOutputs && !keepOutputs.unless.includes(record.digest) ? record : { ...record, outputValues: undefined };
  }

  private shareValues(readBacks: readonly ReadBack[]): void {
    const isFirst = this.held.size === 0;
    for (const readBack of readBacks) {
      if (readBack.isHeld) readBack.bytes = this.held.get(readBack.digest);
      else if (isFirst && readBack.bytes) this.held.set(readBack.digest, readBack.bytes);
    }
  }
}

/** Two runs that did nothing always agree. */
function lackOf(devices: readonly DeviceTrace[]): string | undefined {
  if (devices.length === 0) {
    return 'opened no WebGPU device in Node. To compare the files that a program writes, name them with --outputs';
  }
  if (devices.every(({ trace }) => trace.dispatches === 0)) {
    return 'submitted no dispatch, so there is nothing to check';
  }
  if (devices.every(({ readBacks }) => readBacks.length === 0)) {
    return 'read nothing back, so there is nothing to compare';
  }
  return undefined;
}
