// The resolved tree of one compute entry point: typed, constant-folded, with overrides substituted.
// Loads are explicit, names point at their declarations, and no abstract type or `const` declaration is left.
// Operands are evaluated in the order in which they are listed.
import type { Size3 } from '../base/launch.js';
import type { Span } from '../base/source.js';
import type { Access, AddressSpace, Member, PointerType, Type } from './types.js';

export interface Program {
  file: string;
  code: string;
  entryPoint: FunctionDeclaration;
  workgroupSize: Size3;
  /** What `@subgroup_size` asks for. */
  subgroupSize?: number;
  /** All that the entry point reaches, callees before callers, so the entry point is last. */
  functions: FunctionDeclaration[];
  /** The statically used module variables: bindings, and immediate, workgroup and private variables. */
  variables: Variable[];
  /** Those of `variables` that have a group and a binding, in that order. */
  bindings: BoundVariable[];
  inputs: BuiltinInput[];
}

export const BUILTIN_INPUTS = [
  'local_invocation_id',
  'local_invocation_index',
  'global_invocation_id',
  'global_invocation_index',
  'workgroup_id',
  'workgroup_index',
  'num_workgroups',
  'subgroup_invocation_id',
  'subgroup_size',
  'subgroup_id',
  'num_subgroups',
] as const;
export type BuiltinInputName = (typeof BUILTIN_INPUTS)[number];

/** A parameter of the entry point, or one member of a struct parameter. In declaration order. */
export interface BuiltinInput {
  builtin: BuiltinInputName;
  parameter: NamedValue;
  member?: Member;
}

interface Declaration {
  name: string;
  /** Unique among the program's declarations, so generated code can be named by it. */
  id: number;
  /** The name where it is declared. */
  span: Span;
}

export interface Variable extends Declaration {
  kind: 'variable';
  space: AddressSpace;
  access: Access;
  /** The store type. */
  type: Type;
  /** Without one, the variable starts at zero. That of a private variable is a constant. */
  initializer?: Expression;
  group?: number;
  binding?: number;
}

export type BoundVariable = Variable & { group: number; binding: number };

/** A `let` or a parameter. It may hold a pointer, a texture or a sampler. */
export interface NamedValue extends Declaration {
  kind: 'let' | 'parameter';
  type: Type;
  /** Of a `let`. */
  initializer?: Expression;
}

export interface FunctionDeclaration extends Declaration {
  kind: 'function';
  parameters: NamedValue[];
  returnType: Type;
  body: Block;
}

export type AtomicName =
  | 'atomicLoad'
  | 'atomicStore'
  | 'atomicAdd'
  | 'atomicSub'
  | 'atomicMax'
  | 'atomicMin'
  | 'atomicAnd'
  | 'atomicOr'
  | 'atomicXor'
  | 'atomicExchange'
  | 'atomicCompareExchangeWeak';

export type BarrierName = 'workgroupBarrier' | 'storageBarrier' | 'textureBarrier';

export type SubgroupName =
  | `subgroup${'Add' | 'Mul' | 'Min' | 'Max' | 'And' | 'Or' | 'Xor' | 'All' | 'Any'}`
  | `subgroup${'Inclusive' | 'Exclusive'}${'Add' | 'Mul'}`
  | `subgroup${'Ballot' | 'Elect' | 'Broadcast' | 'BroadcastFirst'}`
  | `subgroupShuffle${'' | 'Up' | 'Down' | 'Xor'}`
  | `quad${'Broadcast' | 'SwapX' | 'SwapY' | 'SwapDiagonal'}`;

export type TextureFunctionName =
  | `texture${'Load' | 'Store' | 'Dimensions' | 'NumLayers' | 'NumLevels' | 'NumSamples'}`
  | `textureSample${'Level' | 'Grad' | 'CompareLevel' | 'BaseClampToEdge'}`
  | `textureGather${'' | 'Compare'}`;

/** `type` is a reference type exactly when the expression names memory. */
export type Expression = { type: Type; span: Span } & (
  | /** The flat list of scalars; a bool is 0 or 1. Uses of one named `const` share one list. */
  { kind: 'constant'; values: readonly number[] }
  | { kind: 'value'; declaration: NamedValue }
  /** A reference. For a texture or a sampler it is the handle itself, with no `load` around it. */
  | { kind: 'variable'; declaration: Variable }
  | { kind: 'load'; reference: Expression }
  | { kind: 'addressOf'; reference: Expression }
  /** Also stands where `p.x` and `p[i]` leave it out. */
  | { kind: 'dereference'; pointer: Expression }
  /** Of a reference or of a value. */
  | { kind: 'member'; base: Expression; member: Member }
  /** Of a reference or of a value. `v.y` is `v[1]`. The index is an i32 or a u32; a constant one is in range. */
  | { kind: 'index'; base: Expression; index: Expression }
  /** Two to four components of a vector value. */
  | { kind: 'swizzle'; base: Expression; components: number[] }
  /** An operator, constructor, conversion or pure built-in: see `expandOperation`. */
  | { kind: 'operation'; name: string; args: Expression[] }
  | { kind: 'logical'; operator: '&&' | '||'; left: Expression; right: Expression }
  | { kind: 'call'; callee: FunctionDeclaration; args: Expression[] }
  /** The pointer comes first. A compare-exchange gives the struct `{ old_value, exchanged }`. */
  | { kind: 'atomic'; name: AtomicName; args: Expression[] }
  | { kind: 'barrier'; name: BarrierName }
  | { kind: 'uniformLoad'; pointer: Expression }
  | { kind: 'subgroup'; name: SubgroupName; args: Expression[] }
  /** The arguments are as in the source. */
  | { kind: 'texture'; name: TextureFunctionName; args: Expression[] }
  /** `arrayLength` in elements, or `bufferLength` in bytes if the pointer is to a `buffer`. */
  | { kind: 'length'; pointer: Expression }
  /** `bufferView`, or `bufferArrayView` if it has a size. Gives a pointer. */
  | { kind: 'view'; pointer: Expression; byteOffset: Expression; byteSize?: Expression }
);

export type ExpressionOf<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;

export interface Block {
  kind: 'block';
  span: Span;
  statements: Statement[];
}

export interface SwitchClause {
  values: number[];
  isDefault: boolean;
  body: Block;
}

/**
 * Stores `value` in the reference `target`, which is evaluated first and once.
 * With an operator (`+` for `+=` and `++`) it loads the target, then evaluates `value`, and stores the operation's result.
 */
export interface Assignment {
  kind: 'assign';
  span: Span;
  target: Expression;
  /** For `v.zx = …`: the target is the whole vector, which is loaded and stored with these components replaced. */
  components?: number[];
  operator?: string;
  value: Expression;
}

/** Every kind of loop. A `for` with an initialiser is a block that holds the initialiser and then the loop. */
export interface Loop {
  kind: 'loop';
  span: Span;
  /** Tested before each round. */
  condition?: Expression;
  body: Block;
  /** Runs after the body and on `continue`. It and `breakIf` see the body's declarations. */
  continuing?: Block;
  breakIf?: Expression;
}

export type Statement =
  | Block
  | Assignment
  | Loop
  | { kind: 'declare'; span: Span; declaration: Variable | NamedValue }
  /** A call, or `_ = …`. */
  | { kind: 'evaluate'; span: Span; expression: Expression }
  /** `otherwise` is a block or another `if`. */
  | { kind: 'if'; span: Span; condition: Expression; body: Block; otherwise?: Statement }
  | { kind: 'switch'; span: Span; selector: Expression; clauses: SwitchClause[] }
  | { kind: 'break'; span: Span }
  | { kind: 'continue'; span: Span }
  | { kind: 'return'; span: Span; value?: Expression };

export type StatementOf<Kind extends Statement['kind']> = Extract<Statement, { kind: Kind }>;

/** The memory that a reference or a pointer names. */
export function memoryOf(expression: Expression): PointerType {
  return expression.type as PointerType;
}

/** The expressions and statements directly inside a node, in order of evaluation. */
export function childrenOf(node: Expression | Statement): (Expression | Statement)[] {
  return optionalChildren(node).filter((child) => child !== undefined);
}

function optionalChildren(node: Expression | Statement): (Expression | Statement | undefined)[] {
  switch (node.kind) {
    case 'constant':
    case 'value':
    case 'variable':
    case 'barrier':
    case 'break':
    case 'continue':
      return [];
    case 'load':
    case 'addressOf':
      return [node.reference];
    case 'dereference':
    case 'uniformLoad':
    case 'length':
      return [node.pointer];
    case 'member':
    case 'swizzle':
      return [node.base];
    case 'index':
      return [node.base, node.index];
    case 'logical':
      return [node.left, node.right];
    case 'view':
      return [node.pointer, node.byteOffset, node.byteSize];
    case 'block':
      return node.statements;
    case 'assign':
      return [node.target, node.value];
    case 'loop':
      return [node.condition, node.body, node.continuing, node.breakIf];
    case 'declare':
      return [node.declaration.initializer];
    case 'evaluate':
      return [node.expression];
    case 'if':
      return [node.condition, node.body, node.otherwise];
    case 'switch':
      return [node.selector, ...node.clauses.map((clause) => clause.body)];
    case 'return':
      return [node.value];
    default:
      return node.args;
  }
}

/** Calls `visitor` on a node and on all that it holds, parents first. It does not follow calls. */
export function walk(node: Expression | Statement, visitor: (node: Expression | Statement) => void): void {
  visitor(node);
  for (const child of optionalChildren(node)) if (child) walk(child, visitor);
}

/** Whether the node, or any within it, passes `test`. */
export function someNode(root: Expression | Statement, test: (node: Expression | Statement) => boolean): boolean {
  return test(root) || childrenOf(root).some((child) => someNode(child, test));
}
