// What is known while one entry point is resolved: scopes, the declarations reached so far, and budgets.
import type { Span } from '../../base/source.js';
import { MAX_CONSTANT_BYTES, MAX_DEPTH } from '../limits.js';
import type { DeclarationNode, Identifier, ModuleNode } from '../syntax/nodes.js';
import { invalid, type Source, unsupported } from '../syntax/source.js';
import type { ExpressionOf, FunctionDeclaration, NamedValue, Variable } from '../tree.js';
import { type Type, VOID } from '../types.js';

export type Constant = ExpressionOf<'constant'>;

/** What a name can stand for. */
export type Meaning = Variable | NamedValue | FunctionDeclaration | Constant | { kind: 'type'; type: Type };

export class Context {
  /** Module-scope declarations, each after all that it uses. */
  readonly reached: Meaning[] = [];
  returnType: Type = VOID;
  /** Set in an operand that a constant `&&` or `||` skips, where WGSL forgives numbers that are out of range. */
  isSkipped = false;
  private readonly globals = new Map<string, Meaning | 'resolving'>();
  private scopes: Map<string, Meaning>[] = [];
  private declarationCount = 0;
  private depth = 0;
  private constantBytes = 0;

  constructor(
    readonly shader: Source & ModuleNode,
    private readonly resolveGlobal: (context: Context, node: DeclarationNode) => Meaning,
  ) {}

  /** Undefined for a predeclared or unknown name. Module-scope declarations are resolved when first named. */
  lookUp({ name, span }: Identifier): Meaning | undefined {
    for (let i = this.scopes.length - 1; i >= 0; i--) {
      const local = this.scopes[i].get(name);
      if (local) return local;
    }
    const known = this.globals.get(name);
    if (known === 'resolving') throw this.invalid(span, `"${name}" depends on itself.`);
    if (known) return known;
    const node = this.shader.declarations.get(name);
    if (!node) return undefined;
    const { scopes, returnType } = this;
    this.scopes = [];
    this.globals.set(name, 'resolving');
    this.descend(span);
    const meaning = this.resolveGlobal(this, node);
    this.ascend();
    this.globals.set(name, meaning);
    this.reached.push(meaning);
    this.scopes = scopes;
    this.returnType = returnType;
    return meaning;
  }

  inScope<Result>(resolve: () => Result): Result {
    this.scopes.push(new Map());
    const result = resolve();
    this.scopes.pop();
    return result;
  }

  declare(name: string, meaning: Meaning): void {
    this.scopes[this.scopes.length - 1].set(name, meaning);
  }

  nextId(): number {
    return this.declarationCount++;
  }

  /** Every recursion of the resolver lies between this and `ascend`, so that no input can overflow the stack. */
  descend(span: Span): void {
    if (++this.depth > MAX_DEPTH) {
      throw this.unsupported(span, `a chain of more than ${MAX_DEPTH} operations or declarations`);
    }
  }

  ascend(): void {
    this.depth--;
  }

  /** Called before a constant of this type is built. */
  reserveConstant(type: Type, span: Span): void {
    if (type.kind === 'array' || type.kind === 'struct') this.constantBytes += type.size;
    if (this.constantBytes > MAX_CONSTANT_BYTES) {
      throw this.unsupported(span, `more than ${MAX_CONSTANT_BYTES} bytes of constant arrays and structs`);
    }
  }

  invalid(span: Span, message: string): Error {
    return invalid(this.shader, span, message);
  }

  unsupported(span: Span, what: string): Error {
    return unsupported(this.shader, span, what);
  }
}
