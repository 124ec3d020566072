// One device of the program: traces it, and keeps its journal up to date.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { DetcheckError, errorData, RunError } from '../../base/errors.js';
import type { ElementType } from '../../numeric/field.js';
import type { Transfer } from '../../trace/commands.js';
import { type TraceListener, Tracer } from '../../trace/tracer.js';
import type { Header, JournalWriter, ReadBack } from '../journal.js';
import type { Order } from '../order.js';
import { inSource } from './source-maps.js';

/** Later read-backs are still compared, by their digests. */
const KEPT_VALUE_BYTES = 2 ** 28;

/** A piece has to fit in a string. */
const PIECE_DISPATCHES = 4096;

const unsavedSessions = new Set<DeviceSession>();
process.on('exit', () => {
  for (const session of unsavedSessions) session.save();
});

/** The last promise that any device of this thread has handed out. */
let lastInLine: Promise<unknown> = Promise.resolve();

export class DeviceSession implements TraceListener {
  readonly device: GPUDevice;
  readonly inSource = inSource;
  private readonly id: number;
  private readonly tracer: Tracer;
  private readBacks: ReadBack[] = [];
  private keptBytes = 0;
  private pieceCount = 0;
  private savedDispatches = 0;
  private hasFailed = false;
  private delivered: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly real: GPUDevice,
    private readonly order: Order,
    private readonly journal: JournalWriter,
    header: Header,
  ) {
    this.id = journal.begin({ header });
    this.tracer = new Tracer(real, order.trace, this);
    this.device = this.tracer.device;
    real.lost.then(({ reason, message }) => {
      if (reason !== 'destroyed') this.failed(new RunError(`The device was lost: ${message}`));
    });
  }

  /** Work that no read-back follows matters only to the race check, so a plain run saves it at exit. */
  sent(): void {
    const { survey, capture } = this.order.trace ?? {};
    if (!unsavedSessions.has(this) && (survey || capture)) nextTurn().then(() => this.save());
    unsavedSessions.add(this);
    if (this.tracer.timeline.position.dispatch >= this.savedDispatches + PIECE_DISPATCHES) this.save();
  }

  readBack({ digest, bytes }: Transfer, type: ElementType | undefined): void {
    this.keptBytes += bytes.length;
    const wanted = this.keptBytes <= KEPT_VALUE_BYTES ? this.order.keepValues : undefined;
    const isHeld = wanted?.except.has(digest);
    const keeps = wanted && !isHeld;
    // The program may change or unmap the bytes.
    if (keeps) this.journal.store(bytes);
    this.readBacks.push({ digest, type, isHeld, bytes: keeps ? bytes : undefined });
    unsavedSessions.add(this);
    this.save();
  }

  /**
   * Promises settle in the order in which they were asked for, so that the device's timing cannot reorder what the
   * program does next. And they wait for the journal, since the program may exit as soon as they settle.
   */
  paced<Value>(promise: Promise<Value>): Promise<Value> {
    if (this.tracer.probe.awaitsDevice) this.save();
    promise.catch((error) => {
      if (error instanceof DetcheckError) this.failed(error);
      if (error instanceof GPUPipelineError) this.failed(new RunError(`WebGPU error: ${error.message}`));
    });
    lastInLine = Promise.allSettled([lastInLine, promise, this.delivered]).then(() => nextTurn());
    return lastInLine.then(() => promise);
  }

  failed(error: unknown): void {
    if (!this.hasFailed) this.journal.append(this.id, { failure: errorData(error) });
    this.hasFailed = true;
  }

  destroyed(): void {
    this.save();
    if (this.tracer.probe.awaitsDevice) this.delivered.then(() => this.real.destroy());
    else this.real.destroy();
  }

  save(): void {
    if (!unsavedSessions.delete(this)) return;
    this.savedDispatches = this.tracer.timeline.position.dispatch;
    const { readBacks, tracer } = this;
    this.readBacks = [];
    const number = this.pieceCount++;
    const deliversLate = tracer.probe.awaitsDevice;
    const settling = tracer.probe.settle();
    const trace = tracer.take();
    const write = (): void => this.journal.append(this.id, { piece: { number, trace: trace(), readBacks } });
    write();
    this.delivered = Promise.all([this.delivered, settling])
      .then(() => deliversLate && write())
      .catch((error) => this.failed(error));
  }
}
