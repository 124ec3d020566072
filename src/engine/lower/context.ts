// What the parts of lowering share.

import type { Span } from '../../base/source.js';
import type { FunctionDeclaration, NamedValue, Program, Variable } from '../../wgsl/tree.js';
import type { Code, Hooks } from '../hooks.js';
import type { Pause, Register } from '../steps.js';
import type { PolicyChooser } from '../types.js';
import type { Builder } from './builder.js';
import type { MemoryPlace, Place } from './places.js';
import type { Scalar, ScalarCode } from './scalars.js';

export interface TextureHandle {
  kind: 'texture';
  variable: Variable;
  /** Holds the `BoundTexture`. */
  code: Code;
}

/** A pointer is the place that it names. A value that holds an array is a place in memory that stays as it is. */
export type Value = readonly Scalar[] | Place | TextureHandle;

export interface Context {
  program: Program;
  builder: Builder;
  ops: ScalarCode;
  hooks: Hooks;
  policyAt: PolicyChooser;
  switchAt: readonly Span[];
  invocations: number;
  subgroupSize: number;
  /** The invocation's index, and the word of the state at which its own memory starts. */
  lane: Register;
  own: Register;
  /** The words of the state at which these tables start. */
  tables: { repeats: number; exchange?: number };
  /** WGSL has no recursion, so a declaration has one meaning at a time. */
  meanings: Map<Variable | NamedValue, Value>;
  constants: Map<readonly number[], MemoryPlace>;
  /** By the number that generated code gives to `refuel`. Rounds that all pass a `barrier` are paid for a sweep at a time. */
  loops: { span: Span; depth: number; barrier?: Pause }[];
  loopDepth: number;
  inline(callee: FunctionDeclaration, args: Value[]): Value;
}
