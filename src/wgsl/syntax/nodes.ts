// A shader as it is written, before names and types are resolved. A type is written like a name.
import type { Span } from '../../base/source.js';

export interface Identifier {
  name: string;
  span: Span;
}

export interface NameNode extends Identifier {
  kind: 'name';
  template?: ExpressionNode[];
}

export interface CallNode {
  kind: 'call';
  span: Span;
  callee: NameNode;
  args: ExpressionNode[];
}

/** A span includes any parentheses around the expression. */
export type ExpressionNode =
  | NameNode
  | CallNode
  | { kind: 'literal'; span: Span; text: string }
  | { kind: 'unary'; span: Span; operator: string; operand: ExpressionNode }
  | { kind: 'binary'; span: Span; operator: string; left: ExpressionNode; right: ExpressionNode }
  | { kind: 'index'; span: Span; base: ExpressionNode; index: ExpressionNode }
  | { kind: 'member'; span: Span; base: ExpressionNode; name: string };

export interface Attribute extends Identifier {
  args: ExpressionNode[];
}

/** A struct member or a parameter. */
export interface FieldNode extends Identifier {
  attributes: Attribute[];
  type: NameNode;
}

export interface ValueNode {
  kind: 'var' | 'let' | 'const' | 'override';
  span: Span;
  identifier: Identifier;
  attributes: Attribute[];
  /** The address space and access mode of a `var`. */
  template?: ExpressionNode[];
  type?: NameNode;
  initializer?: ExpressionNode;
}

export interface BlockNode {
  kind: 'block';
  span: Span;
  statements: StatementNode[];
}

export interface AssignmentNode {
  kind: 'assign';
  span: Span;
  target: ExpressionNode;
  operator?: string;
  value: ExpressionNode;
}

export interface LoopNode {
  kind: 'loop';
  span: Span;
  body: BlockNode;
  continuing?: BlockNode;
  breakIf?: ExpressionNode;
}

/** Also a `while`. */
export interface ForNode {
  kind: 'for';
  span: Span;
  initializer?: StatementNode;
  condition?: ExpressionNode;
  update?: StatementNode;
  body: BlockNode;
}

export interface ClauseNode {
  selectors: ExpressionNode[];
  isDefault: boolean;
  body: BlockNode;
}

export type StatementNode =
  | BlockNode
  | ValueNode
  | AssignmentNode
  | LoopNode
  | ForNode
  | { kind: 'evaluate' | 'assert'; span: Span; expression: ExpressionNode }
  | { kind: 'if'; span: Span; condition: ExpressionNode; body: BlockNode; otherwise?: StatementNode }
  | { kind: 'switch'; span: Span; selector: ExpressionNode; clauses: ClauseNode[] }
  | { kind: 'return'; span: Span; value?: ExpressionNode }
  | { kind: 'break' | 'continue' | 'discard'; span: Span };

export interface FunctionNode {
  kind: 'fn';
  identifier: Identifier;
  attributes: Attribute[];
  parameters: FieldNode[];
  /** The list with its parentheses. */
  parameterSpan: Span;
  returnType?: NameNode;
  body: BlockNode;
}

export interface StructNode {
  kind: 'struct';
  identifier: Identifier;
  members: FieldNode[];
}

export type DeclarationNode =
  ValueNode | FunctionNode | StructNode | { kind: 'alias'; identifier: Identifier; type: NameNode };

export interface ModuleNode {
  /** What `enable` and `requires` name. */
  extensions: Identifier[];
  declarations: Map<string, DeclarationNode>;
}

export function attributeOf(node: { attributes: Attribute[] }, name: string): Attribute | undefined {
  return node.attributes.find((attribute) => attribute.name === name);
}
