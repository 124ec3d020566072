// One run on one device: hands the program a traced device, digests its outputs, and gathers the trace.
import { InputError, RunError } from '../base/errors.js';
import type { BufferResource } from '../base/launch.js';
import { displayPath } from '../base/paths.js';
import type { CallSite } from '../base/source.js';
import { cpuControls } from '../device/cpu/controls.js';
import { digestBytes } from '../numeric/digest.js';
import type { ElementType } from '../numeric/field.js';
import { Stress } from '../stress/stress.js';
import { BindGroups } from './bind-groups.js';
import { type BufferView, BufferViews } from './buffer-views.js';
import { callSite } from './call-site.js';
import { Capture, Substitute } from './capture.js';
import type { Dispatch, Transfer } from './commands.js';
import { type DeviceContext, tracedDevice } from './device.js';
import { ElementTypes, type SeenType } from './element-types.js';
import { EventLog } from './events.js';
import type { Kernel } from './kernel.js';
import { LaunchClasses } from './launch-classes.js';
import { Nudges } from './nudges.js';
import { Pipelines } from './pipelines.js';
import { isReadable, Probe } from './probe.js';
import { type Region, Resources } from './resources.js';
import { shaderFilesRead } from './shader-files.js';
import { StagedDigests } from './staged-digests.js';
import { Stream } from './stream.js';
import { Timeline } from './timeline.js';
import type { Digests, Pending, Survey, Trace, TraceOptions } from './types.js';
import { UploadChecks } from './upload-checks.js';
import { VariedArithmetic } from './varied-arithmetic.js';

/** A buffer of the traced device, or bytes on the host. */
export type Value = GPUBuffer | Uint8Array;

type PendingDigests = [string, Pending<string>][];

/** For a program that owns its device, and whose outputs are what it reads back. */
export interface TraceListener {
  /** After each submit. */
  sent(): void;
  /** The type is known only in a survey. */
  readBack(readback: Transfer, type: ElementType | undefined): void;
  paced<Value>(promise: Promise<Value>): Promise<Value>;
  failed(error: unknown): void;
  destroyed(): void;
  inSource(site: CallSite): CallSite;
}

export class Tracer {
  /** For the program under test. Without a listener its `destroy` does nothing: the real device serves the next run too. */
  readonly device: GPUDevice;
  readonly timeline: Timeline;
  readonly probe: Probe;
  private readonly context: DeviceContext;
  private readonly events?: EventLog;
  private readonly survey?: { classes: LaunchClasses; uploads: UploadChecks; types: ElementTypes };
  private readonly views?: BufferViews;
  private readonly steps: PendingDigests[] = [];
  private outputs: PendingDigests = [];
  private dispatchesAtCheckpoint = -1;
  private hasOutputs = false;
  private failure?: unknown;
  /** How much of the timeline's lists `take` has given out. */
  private taken = { sent: 0, received: 0, kernels: 0 };

  constructor(
    private readonly real: GPUDevice,
    options: TraceOptions = {},
    private readonly listener?: TraceListener,
  ) {
    const resources = new Resources();
    const stream = new Stream(real);
    this.probe = new Probe(real, stream);
    const stress = options.stressSeed === undefined ? undefined : new Stress(real, options.stressSeed);
    const staged = cpuControls(real) ? undefined : new StagedDigests(real, stream);
    this.timeline = new Timeline(resources, stream, this.probe, stress, staged);
    const { observers, position } = this.timeline;
    if (options.survey) {
      this.survey = {
        classes: new LaunchClasses(this.probe, real.limits.maxComputeWorkgroupsPerDimension),
        uploads: new UploadChecks(),
        types: new ElementTypes(),
      };
      // Only a scenario's outputs are judged by their types.
      if (!listener) this.views = new BufferViews();
    }
    if (options.events) this.events = new EventLog(this.probe, resources, position);
    // A substitution comes first, so that the others see its result.
    if (options.substitute) observers.push(new Substitute(options.substitute, this.probe));
    if (options.capture) observers.push(new Capture(options.capture, this.probe));
    if (options.stepwise) observers.push({ afterDispatch: () => stream.flush() });
    observers.push(
      ...Object.values(this.survey ?? {}),
      ...[this.views, this.events].filter((each) => each !== undefined),
    );

    const pipelines = Pipelines.forNewRun(real, stress);
    this.context = {
      resources,
      stream,
      timeline: this.timeline,
      pipelines,
      groups: new BindGroups(real, resources, pipelines),
      // A program may leave its buffers to the garbage collector.
      alive: listener ? undefined : new Set(),
      scopes: [],
      callSite: observers.length > 0 ? () => callSite(listener?.inSource) : () => undefined,
      eventSite: () => (this.events ? this.context.callSite() : undefined),
      recorded: (dispatch) => this.recorded(dispatch),
      fail: (error) => this.fail(error),
      invalid: (message) => this.fail(gpuFailure(message, callSite(listener?.inSource))),
      sent: () => this.sent(),
      readBack: (mapped) => this.readBack(mapped),
      paced: (promise) => listener?.paced(promise) ?? promise,
      destroyed: () => listener?.destroyed(),
    };
    // These need no call sites. Nudges dispatch too, so the variation is asked for after them.
    if (options.perturb) {
      observers.unshift(new Nudges(options.perturb, real, stream), new VariedArithmetic(options.perturb, real, stream));
    }
    this.device = tracedDevice(real, this.context);
    real.addEventListener('uncapturederror', this.onError);
  }

  /** Ends a step. */
  checkpoint(values: Record<string, Value>): void {
    this.steps.push(this.digestAll(values));
    this.timeline.position.step++;
    this.dispatchesAtCheckpoint = this.timeline.position.dispatch;
  }

  /** Outputs that follow a checkpoint with no dispatch between belong to its step. */
  setOutputs(values: Record<string, Value>): void {
    const { position } = this.timeline;
    if (position.dispatch === this.dispatchesAtCheckpoint) position.step--;
    this.outputs = this.digestAll(values);
    this.hasOutputs = true;
  }

  owns(object: object): boolean {
    return this.context.resources.has(object);
  }

  /** False for a buffer that has been destroyed or is mapped. */
  canSnapshot(value: Value): boolean {
    return value instanceof Uint8Array || (this.context.alive?.has(value) === true && value.mapState === 'unmapped');
  }

  /** A copy of the value as it stands now. */
  snapshot(value: Value): Pending<Uint8Array> {
    if (value instanceof Uint8Array) return { value: value.slice() };
    const contents = this.probe.snapshot(this.context.resources.whole(value));
    return {
      get value(): Uint8Array {
        return (contents.value as BufferResource).bytes;
      },
    };
  }

  /** What the shaders say the buffer holds. Known only in a survey. */
  elementType(buffer: GPUBuffer): SeenType | undefined {
    return this.survey?.types.of(this.context.resources.whole(buffer).resource);
  }

  /** Known only in a survey. */
  viewsOf(buffer: GPUBuffer): BufferView[] {
    return this.views?.of(this.context.resources.whole(buffer).resource) ?? [];
  }

  async collect(): Promise<Trace> {
    await this.probe.settle();
    return this.take()();
  }

  /**
   * What has happened since the last call; only the counts run on. Until the probe has settled, the result lacks the
   * digests and the launches that the device has yet to deliver.
   */
  take(): () => Trace {
    const { position, observers, kernels, host, renderPasses } = this.timeline;
    const { taken, outputs } = this;
    this.taken = { sent: host.sent.length, received: host.received.length, kernels: kernels.size };
    const newKernels = kernels.size > taken.kernels ? [...kernels].slice(taken.kernels) : [];
    const known = {
      dispatches: position.dispatch,
      renderPasses,
      kernels: Object.fromEntries(newKernels.map(({ id, name }) => [id, name])),
      finalStep: position.step,
      host: { sent: host.sent.slice(taken.sent), received: host.received.slice(taken.received) },
    };
    const survey = this.surveyed(newKernels);
    const steps = this.steps.splice(0);
    const parts = observers.map((observer) => observer.take?.());
    const settled = (digests: PendingDigests): Digests =>
      Object.fromEntries(digests.map(([name, { value }]) => [name, value]));
    return () =>
      Object.assign(
        { ...known, survey: survey?.(), steps: steps.map(settled), outputs: settled(outputs) },
        ...parts.map((part) => part?.()),
      );
  }

  /** Ends the run and frees its memory. Throws its first failure, which is the cause of any later one. */
  async close(): Promise<void> {
    const { context, real } = this;
    try {
      for (const object of context.alive ?? []) object.destroy();
      this.timeline.staged?.close();
    } catch (error) {
      this.fail(error);
    }
    real.removeEventListener('uncapturederror', this.onError);
    if (this.failure === undefined) return;
    context.pipelines.forget();
    throw this.failure;
  }

  private recorded(dispatch: Dispatch): void {
    let needsCallSite = false;
    for (const observer of this.timeline.observers) {
      observer.recorded?.(dispatch);
      if (observer.needsCallSite?.(dispatch)) needsCallSite = true;
    }
    if (needsCallSite) dispatch.callSite = this.context.callSite();
  }

  private sent(): void {
    this.listener?.sent();
    if (!this.hasOutputs) return;
    this.fail(
      new InputError('Work was submitted after `run` had returned, so the outputs lack it. Is an `await` missing?'),
    );
  }

  private fail(error: unknown): void {
    this.failure ??= error;
    this.listener?.failed(error);
  }

  /** Both Dawn and the CPU engine raise this before the faulty call returns. */
  private readonly onError = (event: GPUUncapturedErrorEvent): void => {
    const { scopes } = this.context;
    event.preventDefault();
    if (scopes.length > 0) scopes[scopes.length - 1] ??= event.error;
    this.context.invalid(event.error.message);
  };

  private readBack(mapped: Omit<Transfer, 'digest'>): void {
    const readback = this.timeline.readBack(mapped);
    if (!readback || !this.listener) return;
    this.events?.output(readback.name, { value: readback.digest }, readback.region);
    this.listener.readBack(readback, this.survey?.types.lastIn(readback.region)?.type);
  }

  private surveyed(kernels: readonly Kernel[]): (() => Survey) | undefined {
    const { survey } = this;
    if (!survey) return undefined;
    const classes = survey.classes.takeClasses();
    const known = {
      kernels: kernels.map(({ source }) => source),
      findings: survey.uploads.findings.splice(0),
      shaderFiles: shaderFilesRead(),
    };
    return () => ({ ...known, classes: classes() });
  }

  private digestAll(values: Record<string, Value>): PendingDigests {
    return Object.entries(values).map(([name, value]) => {
      const region = value instanceof Uint8Array ? undefined : this.outputRegion(name, value);
      const digest = region ? this.probe.digest(region) : { value: digestBytes(value as Uint8Array) };
      this.events?.output(name, digest, region);
      return [name, digest];
    });
  }

  private outputRegion(name: string, buffer: GPUBuffer): Region {
    const region = this.context.resources.whole(buffer);
    const refuse = (why: string): InputError => new InputError(`"${name}" cannot be compared: ${why}.`);
    if (region.resource.kind !== 'buffer') throw refuse('it is a texture; copy it to a buffer');
    if (!this.context.alive?.has(buffer)) throw refuse('the buffer has been destroyed');
    if (!isReadable(region)) throw refuse('it is a MAP_READ buffer; give the buffer that it was copied from');
    if (buffer.mapState !== 'unmapped') throw refuse('the buffer is still mapped');
    return region;
  }
}

function gpuFailure(message: string, at?: CallSite): RunError {
  // Dawn quotes the shader's line, and a generated shader may be all one line.
  const clipped = message.trim().replace(/^(.{400}).+$/gm, '$1…');
  return new RunError(`WebGPU error${at ? ` at ${displayPath(at.file)}:${at.line}` : ''}: ${clipped}`);
}
