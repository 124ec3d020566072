// Which variables the values in one variable can reach, through data or through control. It errs towards too many.
import type { Span } from '../../base/source.js';
import { rootFinder } from '../../wgsl/reflect.js';
import {
  type Expression,
  type FunctionDeclaration,
  type Loop,
  type Program,
  type Statement,
  someNode,
  type Variable,
  walk,
} from '../../wgsl/tree.js';

/** With `call`, only what that atomic on the source returns is followed, and never back through the source. */
export function influenceOf(program: Program, source: Variable, call?: Span): (variable: Variable) => boolean {
  const { moved } = new Influence(program, source, call);
  return (variable) => moved.has(variable);
}

/** Where a statement stands. */
interface Scope {
  within: FunctionDeclaration;
  /** Whether the source can decide if the statement runs. */
  steered: boolean;
}

class Influence {
  /** Declarations whose values the source can change, and functions whose results it can. */
  readonly moved = new Set<object>();
  /** Functions and loops for which it can decide whether or how often they run. */
  private readonly steered = new Set<FunctionDeclaration | Loop>();
  private readonly rootsOf: (expression: Expression) => Variable[];

  constructor(
    program: Program,
    private readonly source: Variable,
    private readonly call?: Span,
  ) {
    this.rootsOf = rootFinder(program);
    this.moved.add(call ?? source);
    const size = (): number => this.moved.size + this.steered.size;
    for (let known = 0; known < size(); ) {
      known = size();
      for (const within of program.functions) {
        this.follow(within.body, { within, steered: this.steered.has(within) });
      }
    }
  }

  /** Returns whether the source can make it jump past the statements that come next. */
  private follow(statement: Statement | undefined, scope: Scope): boolean {
    switch (statement?.kind) {
      case undefined:
        return false;
      case 'block':
        return statement.statements.reduce(
          (jumps, next) => this.follow(next, { ...scope, steered: scope.steered || jumps }) || jumps,
          false,
        );
      case 'if':
        return this.branch(statement.condition, [statement.body, statement.otherwise], scope);
      case 'switch':
        return this.branch(
          statement.selector,
          statement.clauses.map(({ body }) => body),
          scope,
        );
      case 'loop':
        return this.loop(statement, scope);
      case 'declare':
        if (this.evaluate([statement.declaration.initializer], scope)) this.moved.add(statement.declaration);
        return false;
      case 'assign':
        if (this.evaluate([statement.target, statement.value], scope)) this.write(statement.target);
        return false;
      case 'evaluate':
        this.evaluate([statement.expression], scope);
        return false;
      case 'return':
        if (this.evaluate([statement.value], scope)) this.moved.add(scope.within);
        return scope.steered;
      default:
        return scope.steered;
    }
  }

  private branch(selector: Expression, bodies: readonly (Statement | undefined)[], scope: Scope): boolean {
    const steered = this.evaluate([selector], scope);
    return bodies.map((body) => this.follow(body, { ...scope, steered })).includes(true);
  }

  /** What follows a loop runs however many rounds it took, unless it can return. */
  private loop(loop: Loop, outer: Scope): boolean {
    const scope = { ...outer, steered: outer.steered || this.steered.has(loop) };
    const jumps = [loop.body, loop.continuing].map((body) => this.follow(body, scope)).includes(true);
    if (this.evaluate([loop.condition, loop.breakIf], scope) || jumps) this.steered.add(loop);
    return this.steered.has(loop) && someNode(loop, ({ kind }) => kind === 'return');
  }

  /** Returns whether the source can change these expressions. If so, it is taken to change all their effects. */
  private evaluate(optional: readonly (Expression | undefined)[], { steered }: Scope): boolean {
    const expressions = optional.filter((expression) => expression !== undefined);
    if (!steered && !expressions.some((expression) => someNode(expression, (node) => this.isMoved(node)))) return false;
    for (const expression of expressions) walk(expression, (node) => this.spreadFrom(node));
    return true;
  }

  private isMoved(node: Expression | Statement): boolean {
    if (node.kind === 'call') return this.moved.has(node.callee);
    if (node.kind === 'atomic') return node.span.start === this.call?.start;
    if (node.kind !== 'value' && node.kind !== 'variable') return false;
    return [node.declaration, ...this.rootsOf(node)].some((declaration) => this.moved.has(declaration));
  }

  private spreadFrom(node: Expression | Statement): void {
    if (node.kind === 'call') {
      this.steered.add(node.callee);
      for (const parameter of node.callee.parameters) this.moved.add(parameter);
    }
    if (node.kind === 'atomic' && node.name !== 'atomicLoad') this.write(node.args[0]);
    if (node.kind === 'texture' && node.name === 'textureStore') this.write(node.args[0]);
  }

  private write(target: Expression): void {
    for (const variable of this.rootsOf(target)) if (variable !== this.source) this.moved.add(variable);
  }
}
