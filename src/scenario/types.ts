// What a scenario file exports, and what its `run` receives.
import type { Random } from '../base/random.js';
import type { Invariant } from '../compare/invariants.js';
import type { Tolerances } from '../compare/tolerances.js';
import type { FieldLayout } from '../numeric/field.js';
import type { Reducer, ReductionMode } from '../reduce/index.js';

export type ParamValue = number | string | boolean;

/** A parameter's default, alone or with the rules that `--set` must keep. */
export type ParamSpec =
  | ParamValue
  | {
      default: ParamValue;
      description?: string;
      choices?: readonly ParamValue[];
      min?: number;
      max?: number;
      integer?: boolean;
    };

export type ParamSpecs = Record<string, ParamSpec>;

type Widen<Value> = Value extends number ? number : Value extends string ? string : boolean;

type ValueOf<Spec> = Spec extends { choices: readonly (infer Choice)[] }
  ? Choice
  : Spec extends { default: infer Value }
    ? Widen<Value>
    : Widen<Spec>;

export type Params<Specs extends ParamSpecs = ParamSpecs> = { [Name in keyof Specs]: ValueOf<Specs[Name]> };

export type Output = GPUBuffer | ArrayBufferView | number;
export type Outputs = Record<string, Output>;

export interface OutputSpec extends Partial<FieldLayout> {
  /** By default a NaN in a float output gives the verdict `wrong`. */
  allowNaN?: boolean;
}

export interface HostContext<P> {
  params: P;
  /** The same stream in every repeat, and in the reference. */
  random: Random;
  /** Puts a figure in the report, such as a retry count or a wall time. Notes are not compared. */
  note(name: string, value: number | string): void;
}

export interface RunContext<P> extends HostContext<P> {
  /** Has every feature and limit that the adapter offers. */
  device: GPUDevice;
  /** Reductions in the mode under test. */
  reduce: Reducer;
  /** Ends a step. The values are compared like outputs, as they stand after all work submitted so far. */
  checkpoint(values?: Outputs): void;
}

export type ReferenceOutputs = Record<string, number | ArrayLike<number>>;

export interface Scenario<Specs extends ParamSpecs = ParamSpecs> {
  /** Defaults to the name of the file, or of the folder that holds `scenario.ts`. */
  name?: string;
  description?: string;
  params?: Specs;
  /** Layouts of outputs and checkpointed values, by name. */
  outputs?: Record<string, OutputSpec> | ((params: Params<Specs>) => Record<string, OutputSpec>);
  run(context: RunContext<Params<Specs>>): Outputs | Promise<Outputs>;
  /** Expected values of some outputs, computed on the host in f64. */
  reference?(context: HostContext<Params<Specs>>): ReferenceOutputs | Promise<ReferenceOutputs>;
  /** How far outputs may lie from the reference. `reduction` is null when `reduce` is not used. */
  tolerances?: Tolerances | ((params: Params<Specs>, reduction: ReductionMode | null) => Tolerances);
  invariants?: Invariant[] | ((params: Params<Specs>) => Invariant[]);
}

/** Adds types to a scenario, and nothing else. */
export function defineScenario<const Specs extends ParamSpecs>(scenario: Scenario<Specs>): Scenario<Specs> {
  return scenario;
}
