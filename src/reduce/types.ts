// The reductions' public types.

export const REDUCTION_MODES = ['naive', 'tree', 'exact'] as const;
export type ReductionMode = (typeof REDUCTION_MODES)[number];

export type Triple = readonly [number, number, number];

/** `count` consecutive f32 values from element `start`; by default from the first, and to the end. */
export interface RangeInput {
  buffer: GPUBuffer;
  start?: number;
  count?: number;
}

/** A box inside a 3D array of f32 values, first index fastest. */
export interface BoxInput {
  buffer: GPUBuffer;
  /** The whole array's extents, ghost cells included. */
  shape: Triple;
  /** Layers left out on every side. Give either this, or `origin` and `extent`. */
  ghost?: number | Triple;
  origin?: Triple;
  extent?: Triple;
  /** The element at which the array starts. */
  start?: number;
}

export type BufferInput = GPUBuffer | RangeInput | BoxInput;

/** Values that the user's WGSL computes. */
export interface ExpressionInput {
  /** Declares its resources in `@group(0)`, and `fn term(index: u32) -> f32`. Names that start `reduce_` are taken. */
  wgsl: string;
  /** The function is called once for each index below this. */
  count: number;
  /** Entry `i` is bound to `@group(0) @binding(i)`. The function must use each one. */
  bindings?: readonly (GPUBuffer | GPUBindingResource)[];
}

/** Several values for each index: `wgsl` declares `fn terms(index: u32) -> array<f32, N>`, where N is `terms`. */
export interface TermsInput extends ExpressionInput {
  terms: number;
}

export type ReduceInput = BufferInput | ExpressionInput;

export type UnaryOperation = 'sum' | 'min' | 'max' | 'maxAbs' | 'norm1' | 'norm2' | 'sumMax';

export type Reduction = (
  | { operation: UnaryOperation; input: ReduceInput }
  | { operation: 'dot'; input: BufferInput; other: BufferInput }
  | { operation: 'sums'; input: TermsInput }
) & {
  /** Names the buffers that the reduction creates. */
  label?: string;
  /** A STORAGE buffer for the f32 results, in place of a new one. An offset is a multiple of 256 bytes. */
  result?: GPUBuffer | { buffer: GPUBuffer; byteOffset: number };
};

export type Operation = Reduction['operation'];

/** A sum before rounding. */
export interface ExactTotal {
  /** The finite terms, in units of 2^-149, or 2^-298 for `dot` and `norm2`. */
  units: bigint;
  /** The sum of the infinite and NaN terms, or 0 if there are none. */
  notFinite: number;
}

/** The unrounded result of an `exact` reduction. It is plain data, which `structuredClone` and `postMessage` copy. */
export interface PartialResult {
  operation: Operation;
  sums: ExactTotal[];
  /** The minimum or maximum, if the operation has one. */
  peaks: number[];
}

/** A reduction whose pipelines, scratch memory and bind groups are ready. */
export interface PreparedReduction {
  /** Holds one f32 for each result. One that the reduction creates has STORAGE, UNIFORM and COPY_SRC usage. */
  readonly result: GPUBuffer;
  /** Adds the work to an encoder or an open pass. In a pass it replaces the pipeline and bind group 0. */
  record(target: GPUCommandEncoder | GPUComputePassEncoder): void;
  /** The results of the last submitted recording; in `exact` mode, rounded once to f64. */
  read(): Promise<number[]>;
  /** The same before rounding; `exact` mode only. */
  readPartial(): Promise<PartialResult>;
  destroy(): void;
}

/** Reductions of f32 values in one mode. The awaited forms see all work submitted before the call. */
export interface Reducer {
  readonly mode: ReductionMode;
  sum(input: ReduceInput): Promise<number>;
  dot(input: BufferInput, other: BufferInput): Promise<number>;
  min(input: ReduceInput): Promise<number>;
  max(input: ReduceInput): Promise<number>;
  maxAbs(input: ReduceInput): Promise<number>;
  /** The sum of magnitudes. */
  norm1(input: ReduceInput): Promise<number>;
  /** The square root of the sum of squares. */
  norm2(input: ReduceInput): Promise<number>;
  sumMax(input: ReduceInput): Promise<{ sum: number; max: number }>;
  /** One sum for each term, in one pass over the indices. */
  sums(input: TermsInput): Promise<number[]>;
  /** For `mergePartials`; `exact` mode only. */
  partial(reduction: Reduction): Promise<PartialResult>;
  prepare(reduction: Reduction): PreparedReduction;
}
