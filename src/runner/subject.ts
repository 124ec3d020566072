// What diagnosis works on: anything that can be run again on request, be it a scenario or a whole program.
import type { Violation } from '../compare/invariants.js';
import type { Tolerances } from '../compare/tolerances.js';
import type { AdapterDescription } from '../device/open.js';
import { ELEMENT_BYTES, type Field, type FieldLayout, isFloat, layoutFits } from '../numeric/field.js';
import type { ReductionMode } from '../reduce/index.js';
import type { ParamValues } from '../scenario/params.js';
import type { BufferView } from '../trace/buffer-views.js';
import { digestText } from '../trace/hash.js';
import type { Digests, Trace, TraceOptions } from '../trace/types.js';

export interface RunRequest {
  /** Chooses the schedule on the CPU engine. */
  seed: number;
  reduction: ReductionMode;
  /** A survey also asks for `layouts` and `invariants`. */
  trace?: TraceOptions;
  /** Asks for the outputs' bytes, unless the run's digest is one of these, or there are more than `mostBytes`. */
  keepOutputs?: { unless: string[]; mostBytes?: number };
  /** Asks for the bytes of checkpointed values, at as many steps as fit a budget. */
  keepSteps?: boolean;
  /** Runs a scenario on the CPU engine, whatever its own is, and gives up after this many seconds. */
  cpuSeconds?: number;
}

/** For `keepOutputs`: whatever the digest and the size. */
export const ALL_OUTPUTS: RunRequest['keepOutputs'] = { unless: [] };

export type Notes = Record<string, number | string>;

/** Bytes by the name of the output. */
export type Values = Record<string, Uint8Array>;

export interface OutputLayout extends FieldLayout {
  /** True when `type` is only a guess, since nothing declares it. */
  untyped?: boolean;
  /** True when the scenario gives `type`. */
  declared?: boolean;
  allowNaN?: boolean;
  /** Of a buffer. */
  views?: BufferView[];
  /** When the buffer has no one type because it holds structures: the view that says where its floats are. */
  mixed?: BufferView;
}

export function forbidsNaN({ type, untyped, mixed, allowNaN }: OutputLayout): boolean {
  return !allowNaN && (mixed !== undefined || (isFloat(type) && !untyped));
}

export interface RunRecord extends Trace {
  /** Of every step and output: see `runDigest`. */
  digest: string;
  adapter: AdapterDescription;
  usedReduce: boolean;
  notes?: Notes;
  layouts?: Record<string, OutputLayout>;
  invariants?: { violations: Violation[]; stepsChecked: number };
  outputValues?: Values;
  /** From a survey: the floats that only checkpoints hold, as last checkpointed. One that has changed since is left out. */
  checkpointedFloats?: Values;
  stepValues?: { step: number; values: Values }[];
}

/** Values that the outputs should have. */
export interface Expectation {
  /** Names it in reports, as in "differs from the host reference". */
  source: string;
  load(reduction: ReductionMode | null): Promise<{ fields: Field[]; notes?: Notes; tolerances?: Tolerances }>;
}

export interface Subject {
  name: string;
  /** The scenario's file. */
  path?: string;
  params: ParamValues;
  /** How many runs may be under way at once. Diagnosis keeps to it. */
  concurrency: number;
  /** True for code that may reuse buffers: which one it takes, and bytes that no kernel reads, are then no difference. */
  poolsBuffers?: boolean;
  expectations: Expectation[];
  /** Rejects with a `DetcheckError` when the run does not finish. */
  run(request: RunRequest): Promise<RunRecord>;
}

/** Baselines store it, so it must never change. The order in which outputs are listed plays no part. */
export function runDigest({ steps, outputs }: Pick<Trace, 'steps' | 'outputs'>): string {
  const sorted = (digests: Digests): [string, string][] => Object.entries(digests).sort(([a], [b]) => (a < b ? -1 : 1));
  return digestText(JSON.stringify([steps.map(sorted), sorted(outputs)]));
}

/** Bytes that do not fit their layout, because another run returned more or fewer, are given as plain bytes. */
export function fieldsOf(values: Values, layouts: Record<string, OutputLayout> = {}): Field[] {
  return Object.entries(values).map(([name, bytes]) => {
    const { type, shape, components, planar } = layouts[name] ?? { type: 'u8' };
    const fits = layoutFits({ shape, components }, bytes.length / ELEMENT_BYTES[type]);
    return fits ? { name, type, shape, components, planar, bytes } : { name, type: 'u8', bytes };
  });
}
