// How a check attaches to a kernel. Each hook is called while code is generated and returns JavaScript statements to
// inline, or nothing, so a check pays for no call or lookup, and a kernel without it pays for nothing.
//
// - A field of type `Code` is an expression without side effects. Integers, u32 included, are signed 32-bit numbers.
// - Every name that a hook declares starts with `$`, as none of the engine's does.
// - Functions are inlined, so a hook may be called many times for one span, and its text may be copied.
// - The text must not jump out of itself, except by throwing, and must hold no text from the shader.
import type { Span } from '../base/source.js';
import type { AtomicName, BarrierName, Block, Statement, Variable } from '../wgsl/tree.js';
import type { ScalarType, Type } from '../wgsl/types.js';

/** JavaScript text. */
export type Code = string;

/** The running invocation's `local_invocation_index`. In scope from `invocation` down. */
export const LANE: Code = 'lane';
/** The running workgroup's flat index, x fastest. In scope everywhere but in `declarations`. */
export const WORKGROUP: Code = 'workgroup';
/** Tells apart the workgroups that have started and not ended: a small number, reused. In scope like `WORKGROUP`. */
export const SLOT: Code = 'slot';
/** `Hooks.host`. In scope everywhere. */
export const HOST: Code = '$host';

/** An access to one scalar or to the neighbouring components of one vector. Larger values come as several of these. */
export interface MemoryAccess {
  /** In the storage, workgroup, uniform or immediate address space. */
  variable: Variable;
  /** The reference that is read or written, or the whole call of an atomic. */
  span: Span;
  kind: 'load' | 'store' | 'atomic';
  scalar: ScalarType;
  byteLength: number;
  /** From the start of the variable, in units of `unitBytes`, rounded down. */
  offset(unitBytes: 1 | 2 | 4): Code;
  /** For a store to one component: the vector that holds it. */
  vector?: Pick<MemoryAccess, 'byteLength' | 'offset'>;
  /** The bits of each scalar after the access. */
  bits: Code[];
  /** The bits of each scalar before it. */
  oldBits: Code[];
  atomic?: {
    name: AtomicName;
    resultUsed: boolean;
    /** Truthy if it wrote: false for a load and for a failed exchange. */
    wrote: Code;
  };
}

export interface TextureAccess {
  variable: Variable;
  span: Span;
  kind: 'load' | 'store';
  /** The mip level within the bound view. */
  level: Code;
  /** Within the level, x fastest, then y, then depth or layer. */
  texelIndex: Code;
  /** For a store: truthy if it changed the texel's bytes. */
  changed?: Code;
}

export interface BoundsViolation {
  /** In any address space. Undefined when a value is indexed, not memory. */
  variable: Variable | undefined;
  /** The index expression with its base, or the call of a texture function. */
  span: Span;
  /** An atomic other than `atomicLoad` is a store. */
  kind: 'load' | 'store';
  /** What was indexed: an array, a matrix, a vector, a texture, or a buffer that a view does not fit in. */
  container: Type;
  /** The true value: negative only for an i32. For a texture, the first coordinate or level that is outside. */
  index: Code;
  length: Code;
}

export interface Hooks {
  /** Any value. Refill it between runs to give the hooks their state for the next one. */
  host?: unknown;
  /** Runs once, when the kernel is compiled. Its names are in scope in every other hook. */
  declarations?(): Code;
  /** Runs once for each workgroup, before any of its invocations. */
  workgroupStart?(): Code;
  /**
   * Opens each sweep: one call of a function that takes invocations of one workgroup, one after another, to their next
   * barrier or switch. Its names are local to that function, so copy here what the hooks below read often.
   */
  sweepStart?(): Code;
  /** Closes each sweep, unless it threw. */
  sweepEnd?(): Code;
  /** Runs once for the workgroup when all have reached a barrier, before the next sweep's `sweepStart`. */
  barrier?(barrier: { name: BarrierName | 'workgroupUniformLoad'; span: Span }): Code;
  /** Runs whenever an invocation starts or resumes. Its names are in scope until the next switch. */
  invocation?(): Code;
  /** Runs after the access. An access out of bounds gets here only under the `clamp` policy. */
  access?(access: MemoryAccess): Code | undefined;
  /** Runs after an access inside the texture. */
  texture?(access: TextureAccess): Code | undefined;
  /** Runs before the access, only if the index is out of bounds. */
  outOfBounds?(violation: BoundsViolation): Code | undefined;
  /** Runs on entry to a block: the body of a function, a branch, a clause or a loop. */
  block?(block: Block): Code | undefined;
  /** Runs before a statement that is not a block. */
  statement?(statement: Statement): Code | undefined;
}
