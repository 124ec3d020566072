// One run on one device: hands the program a traced device, digests its outputs, and gathers the trace.
import { InputError, RunError } from '../base/errors.js';
import type { BufferResource } from '../base/launch.js';
import type { CallSite } from '../base/source.js';
import { digestBytes } from '../numeric/digest.js';
import { callSite } from './call-site.js';
import { Capture, Substitute } from './capture.js';
import { type DeviceContext, tracedDevice } from './device.js';
import { ElementTypes, type SeenType } from './element-types.js';
import { EventLog } from './events.js';
import { LaunchClasses } from './launch-classes.js';
import { Pipelines } from './pipelines.js';
import { isReadable, Probe } from './probe.js';
import { type Region, Resources } from './resources.js';
import { shaderFilesRead } from './shader-files.js';
import { Stream } from './stream.js';
import { Timeline } from './timeline.js';
import type { Digests, Pending, Survey, Trace, TraceOptions } from './types.js';
import { UploadChecks } from './upload-checks.js';

/** A buffer of the traced device, or bytes on the host. */
export type Value = GPUBuffer | Uint8Array;

type PendingDigests = [string, Pending<string>][];

const ERROR_FILTERS: GPUErrorFilter[] = ['validation', 'out-of-memory', 'internal'];

export class Tracer {
  /** For the program under test. Its `destroy` does nothing: the real device serves the next run too. */
  readonly device: GPUDevice;
  readonly timeline: Timeline;
  readonly probe: Probe;
  private readonly context: DeviceContext;
  private readonly events?: EventLog;
  private readonly survey?: { classes: LaunchClasses; uploads: UploadChecks; types: ElementTypes };
  private readonly steps: PendingDigests[] = [];
  private outputs: PendingDigests = [];
  private dispatchesAtCheckpoint = -1;
  private failure?: unknown;

  constructor(
    private readonly real: GPUDevice,
    options: TraceOptions = {},
  ) {
    const resources = new Resources();
    const stream = new Stream(real);
    this.probe = new Probe(real, stream);
    this.timeline = new Timeline(resources, stream, this.probe);
    const { observers, position } = this.timeline;
    if (options.survey)
      this.survey = { classes: new LaunchClasses(), uploads: new UploadChecks(), types: new ElementTypes() };
    if (options.events) this.events = new EventLog(this.probe, resources, position);
    // A substitution comes first, so that the others see its result.
    if (options.substitute) observers.push(new Substitute(options.substitute, this.probe));
    if (options.capture) observers.push(new Capture(options.capture, this.probe));
    if (options.stepwise) observers.push({ afterDispatch: () => stream.flush() });
    observers.push(...Object.values(this.survey ?? {}), ...(this.events ? [this.events] : []));

    this.context = {
      resources,
      stream,
      timeline: this.timeline,
      pipelines: Pipelines.forNewRun(real),
      alive: new Set(),
      openScopes: 0,
      callSite: observers.length > 0 ? callSite : () => undefined,
      recorded: (dispatch) => this.survey?.uploads.recorded(dispatch),
      fail: (error) => this.fail(error),
      invalid: (message) => this.fail(gpuFailure(message, callSite())),
      caught: ({ message }) => this.fail(gpuFailure(message)),
      destroyed: () => {},
    };
    this.device = tracedDevice(real, this.context);
    for (const filter of ERROR_FILTERS) real.pushErrorScope(filter);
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
  }

  owns(object: object): boolean {
    return this.context.resources.has(object);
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

  /** The trace so far. The run may go on afterwards. */
  async collect(): Promise<Trace> {
    await this.probe.settle();
    const { position, observers, kernels, host, renderPasses } = this.timeline;
    const settled = (digests: PendingDigests): Digests =>
      Object.fromEntries(digests.map(([name, { value }]) => [name, value]));
    const trace: Trace = {
      dispatches: position.dispatch,
      renderPasses,
      kernels: Object.fromEntries([...kernels].map(({ id, name }) => [id, name])),
      steps: this.steps.map(settled),
      outputs: settled(this.outputs),
      finalStep: position.step,
      host,
      survey: this.surveyed(),
    };
    return Object.assign(trace, ...observers.map((observer) => observer.collect?.()));
  }

  /** Ends the run and frees its memory. Throws its first failure, which is the cause of any later one. */
  async close(): Promise<void> {
    const { context, real } = this;
    try {
      for (const object of context.alive) object.destroy();
    } catch (error) {
      this.fail(error);
    }
    const scopes = Array.from({ length: context.openScopes + ERROR_FILTERS.length }, () => real.popErrorScope());
    for (const error of await Promise.all(scopes)) if (error) context.caught(error);
    if (this.failure === undefined) return;
    context.pipelines.forget();
    throw this.failure;
  }

  private fail(error: unknown): void {
    this.failure ??= error;
  }

  private surveyed(): Survey | undefined {
    const { survey } = this;
    if (!survey) return undefined;
    const kernels = [...this.timeline.kernels].map(({ source }) => source);
    return { kernels, classes: survey.classes.all, findings: survey.uploads.findings, shaderFiles: shaderFilesRead() };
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
    if (!this.context.alive.has(buffer)) throw refuse('the buffer has been destroyed');
    if (!isReadable(region)) throw refuse('it is a MAP_READ buffer; give the buffer that it was copied from');
    if (buffer.mapState !== 'unmapped') throw refuse('the buffer is still mapped');
    return region;
  }
}

function gpuFailure(message: string, at?: CallSite): RunError {
  return new RunError(`WebGPU error${at ? ` at ${at.file}:${at.line}` : ''}: ${message.trim()}`);
}
