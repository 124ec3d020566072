// What a tracer can be asked to do during one run, and the plain data that it hands back.
import type { Binding, Launch, Size3 } from '../base/launch.js';
import type { CallSite } from '../base/source.js';
import type { DispatchRef, FindingBase } from '../base/verdict.js';
import type { FloatSites, Variation } from '../engine/variation.js';

export interface TraceOptions {
  /** Lists the kinds of launch, the shader files and the host-side warnings. */
  survey?: boolean;
  /** Digests what every command reads and writes. */
  events?: boolean;
  capture?: CaptureRequest;
  substitute?: Substitution;
  /** Submits each dispatch alone, so that on the CPU engine the trace ends at the one that fails. */
  stepwise?: boolean;
  perturb?: Perturbation;
  /** Runs every pipeline under stress. */
  stressSeed?: number;
}

/** Seeded changes to the last bits of a run's floats. */
export interface Perturbation {
  /** The seeds 2n and 2n + 1 choose opposite directions. */
  seed: number;
  /** Varies the arithmetic itself. Only the CPU engine can. */
  arithmetic?: Pick<Variation, 'freedoms' | 'tally'> & {
    /** The lines to vary, by the kernel's id. By default, all of every kernel. */
    lines?: Record<string, number[]>;
  };
  /** The names of the kernels whose f32 results move by one ULP. */
  nudged: string[];
  /** How far the results of reductions move instead. */
  reductionUlps?: number;
}

/** What a kernel's float operations did in all its dispatches. */
export interface FloatRecord extends FloatSites {
  tallies: Float64Array;
}

/** Which launches to copy out. Without `dispatches` or `firstOfKernels`, all of them. */
export interface CaptureRequest {
  dispatches?: number[];
  firstOfKernels?: string[];
  /** Capturing stops at the first launch that starts past this many bytes. */
  byteBudget: number;
  /** Also copies the writable bindings as they stand after the dispatch. */
  results?: boolean;
}

/** Replaces what one dispatch wrote. */
export interface Substitution {
  dispatch: number;
  results: Binding[];
  /** If given, only a dispatch with this history is meant. */
  history?: number;
}

/** Digests by the name of the output. */
export type Digests = Record<string, string>;

/** A compute pipeline's source. */
export interface KernelSource extends Pick<Launch, 'code' | 'file' | 'entryPoint' | 'constants'> {
  /** The same for the same shader, entry point and overrides, in any run. */
  id: string;
  /** The pipeline's label, or else its entry point. */
  name: string;
}

export interface CapturedLaunch {
  at: DispatchRef;
  /** A hash of the kernel, the buffers that it binds and the dispatch size. */
  command: number;
  /** A hash of all commands and uploads up to this one. */
  history: number;
  /** One object for all launches of a kernel, so that its code crosses to another thread once. */
  kernel: KernelSource;
  workgroups: Size3;
  /** `label` is the buffer's or texture's label, or else the WGSL variable's name. */
  bindings: (Binding & { label: string })[];
  immediates?: Uint8Array;
  results?: Binding[];
}

/** The launches of one kernel that have the same dispatch shape, bound ranges and integer uniforms. */
export interface LaunchClass {
  key: string;
  kernel: string;
  count: number;
  firstDispatch: number;
  lastDispatch: number;
  /** Of all the ranges that one launch binds. */
  byteLength: number;
  /** Why its launches run nothing. WebGPU skips an indirect dispatch that is too large, and raises no error. */
  idle?: 'empty' | 'too-large';
}

interface BufferUseFinding<Kind extends 'never-written' | 'overwritten-upload'> extends FindingBase<Kind> {
  buffer: string;
  variable: string;
  /** The first dispatch that reads the buffer. */
  at: DispatchRef;
  /** Where the buffer was created, or where the upload was replaced. */
  callSite?: CallSite;
}

export type UploadFinding = BufferUseFinding<'never-written'> | BufferUseFinding<'overwritten-upload'>;

export interface Survey {
  classes: LaunchClass[];
  findings: UploadFinding[];
  kernels: KernelSource[];
  /** Absolute paths of the `.wgsl` files that the program read. */
  shaderFiles: string[];
}

/** What the host sent to the device and what it got back, in order. */
export interface HostLog {
  /** A hash for each upload and each submit. */
  sent: number[];
  received: { digest: string; afterSends: number }[];
}

/** Stands for the host's own memory in a `Touch`. */
export const HOST = -1;

/** One command's use of one range. */
export interface Touch {
  /** Resources are numbered in order of first use. */
  resource: number;
  label: string;
  offset: number;
  /** Zero when the command writes an unknown part of the resource. */
  size: number;
  reads: boolean;
  /** Absent when the command replaces the whole range without reading it. */
  before?: string;
  /** Absent when the command does not write. */
  after?: string;
}

export interface TraceEvent {
  kind: 'dispatch' | 'copy' | 'upload' | 'readback' | 'output';
  /** A hash of the command without its data. */
  command: number;
  /** For a dispatch, the same without its choice of buffers, which a pool may make anew in each run. */
  unbound?: number;
  /** The kernel, the WebGPU call or the output. */
  name: string;
  /** For a dispatch. Names do not tell kernels apart, since most are called `main`. */
  kernelId?: string;
  step: number;
  /** For other kinds, the last dispatch before. */
  dispatch: number;
  callSite?: CallSite;
  touches: Touch[];
}

export interface Trace {
  dispatches: number;
  /** They run, but are neither race-checked nor digested. */
  renderPasses: number;
  /** The name of each kernel that was dispatched, by its id. */
  kernels: Record<string, string>;
  /** One entry for each checkpoint. */
  steps: Digests[];
  outputs: Digests;
  /** The step to which the outputs belong. */
  finalStep: number;
  host: HostLog;
  survey?: Survey;
  events?: TraceEvent[];
  launches?: CapturedLaunch[];
  /** By the kernel's id, when arithmetic is varied. */
  floats?: Record<string, FloatRecord>;
  /** The first dispatch that the capture's budget left out. */
  captureStoppedAt?: number;
  /** Why a kernel's launches could not be captured, by its id. */
  uncapturable?: Record<string, string>;
}

/** A value that arrives when the probe next settles. */
export interface Pending<Value> {
  readonly value: Value;
}
