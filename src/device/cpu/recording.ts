// A list of commands, while it is recorded and once it is finished.
import { type DeviceContext, describeFailure } from './context.js';
import { CpuObject, type CpuResource, type Members } from './object.js';
import { Invalid } from './validator.js';

export class Recording {
  readonly commands: (() => void)[] = [];
  /** Checked at submit. */
  readonly resources = new Set<CpuResource>();
  /** The first broken rule. It is reported when the encoder finishes. */
  failure: string | undefined;
  /** The encoder or the pass that may record now; none once the encoder has finished. */
  writer: Recorder | undefined;
}

/** What a command encoder and a compute pass have in common. */
export abstract class Recorder extends CpuObject {
  protected ended = false;
  private debugGroupDepth = 0;

  constructor(
    context: DeviceContext,
    descriptor: GPUObjectDescriptorBase | undefined,
    protected readonly recording: Recording,
  ) {
    super(context, descriptor);
  }

  pushDebugGroup(): void {
    this.record('pushDebugGroup', () => this.debugGroupDepth++);
  }

  popDebugGroup(): void {
    this.record('popDebugGroup', () => {
      if (this.debugGroupDepth-- === 0) throw new Invalid('No debug group is open.');
    });
  }

  insertDebugMarker(): void {
    this.record('insertDebugMarker', () => {});
  }

  recordCallback(callback: () => void): void {
    this.record('a host callback', () => this.recording.commands.push(callback));
  }

  protected record(call: string, work: () => unknown): void {
    const { recording } = this;
    try {
      if (recording.writer !== this) {
        throw new Invalid(`${this} cannot record: it has ended, or another pass of its encoder is open.`);
      }
      work();
    } catch (thrown) {
      if (this.ended || !recording.writer) {
        this.context.report(`${call} on ${this}`, thrown);
      } else {
        const failure = describeFailure(`${call} on ${this}`, thrown);
        recording.failure ??= failure;
      }
    }
  }

  protected checkDebugGroupsClosed(): void {
    if (this.debugGroupDepth > 0) throw new Invalid('A debug group is still open.');
  }
}

export class CpuCommandBuffer extends CpuObject implements Members<GPUCommandBuffer> {
  /** Undefined once submitted. */
  recording: Recording | undefined;

  take(): Recording | undefined {
    const { recording } = this;
    this.recording = undefined;
    return recording;
  }
}
