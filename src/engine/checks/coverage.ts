// Counts how often each straight run of statements executes, which gives a launch's coverage and its cost.
import type { LaunchCoverage } from '../../base/launch-findings.js';
import type { Span } from '../../base/source.js';
import { childrenOf, type Expression, type Program, type Statement, walk } from '../../wgsl/tree.js';
import { type Code, HOST, type Hooks } from '../hooks.js';

type Node = Statement | Expression;
type LineCoverage = Omit<LaunchCoverage, 'workgroups' | 'invocations'>;

/** Checked code gets through about this many nodes of the tree in 10 ns. */
const NODES_PER_WORK_UNIT = 16;

const isJump = (node: Node): boolean => ['break', 'continue', 'return'].includes(node.kind);

function holds(root: Node, test: (node: Node) => boolean): boolean {
  let found = false;
  walk(root, (node) => {
    found ||= test(node);
  });
  return found;
}

/** The nodes of a statement that are not in a statement within it. */
function ownNodeCount(node: Node): number {
  const expressions = childrenOf(node).filter((child) => 'type' in child);
  return expressions.reduce((sum, child) => sum + ownNodeCount(child), 1);
}

export class Coverage {
  /** By counter. A kernel's host holds this array as `hits`. */
  readonly hits: Float64Array;
  /** The blocks and statements at which a counter is raised. */
  private readonly counterAt = new Map<Statement, number>();
  private readonly nodeCounts: number[] = [];
  private readonly countersByLine = new Map<number, Set<number>>();
  private readonly barrierLoops: { line: number; entries: number; rounds: number }[] = [];
  private readonly lineOf: (span: Span) => number;
  private readonly waitingFunctions = new Set<unknown>();

  constructor(program: Program, lineOf: (span: Span) => number) {
    this.lineOf = lineOf;
    for (const declaration of program.functions) {
      if (this.holdsBarrier(declaration.body)) this.waitingFunctions.add(declaration);
      this.visit(declaration.body, this.newCounter(declaration.body));
    }
    this.countersByLine = new Map([...this.countersByLine].sort(([a], [b]) => a - b));
    this.hits = new Float64Array(this.nodeCounts.length);
  }

  private holdsBarrier(root: Node): boolean {
    return holds(
      root,
      (node) =>
        node.kind === 'barrier' ||
        node.kind === 'uniformLoad' ||
        (node.kind === 'call' && this.waitingFunctions.has(node.callee)),
    );
  }

  private newCounter(at: Statement): number {
    this.counterAt.set(at, this.nodeCounts.length);
    return this.nodeCounts.push(0) - 1;
  }

  private visit(statement: Statement, counter: number): void {
    if (statement.kind === 'block') {
      let current = counter;
      for (const [index, inner] of statement.statements.entries()) {
        if (index > 0 && holds(statement.statements[index - 1], isJump)) current = this.newCounter(inner);
        this.visit(inner, current);
      }
      return;
    }
    const nodeCount = ownNodeCount(statement);
    this.nodeCounts[counter] += nodeCount;
    // A bare jump that never ran hides nothing, and most guards have one.
    if (!isJump(statement) || nodeCount > 1) {
      const line = this.lineOf(statement.span);
      this.countersByLine.set(line, (this.countersByLine.get(line) ?? new Set()).add(counter));
    }
    for (const child of childrenOf(statement)) {
      if ('type' in child) continue;
      const childCounter = this.newCounter(child);
      this.visit(child, childCounter);
      if (statement.kind === 'loop' && child === statement.body && this.holdsBarrier(statement)) {
        this.barrierLoops.push({ line: this.lineOf(statement.span), entries: counter, rounds: childCounter });
      }
    }
  }

  hooks(): Hooks {
    const count = (statement: Statement): Code | undefined =>
      this.counterAt.has(statement) ? `$hits[${this.counterAt.get(statement)}]++;` : undefined;
    return { declarations: () => `const $hits = ${HOST}.hits;`, block: count, statement: count };
  }

  /** The cost of all that has run since `hits` was cleared, in units of about 10 ns. */
  work(): number {
    return this.nodeCounts.reduce((sum, nodes, counter) => sum + nodes * this.hits[counter], 0) / NODES_PER_WORK_UNIT;
  }

  /** A line has executed if every statement that begins on it has. */
  lines(): LineCoverage {
    const { hits } = this;
    const lines: LineCoverage = {
      executedLines: [],
      unexecutedLines: [],
      repeatedBarrierLoops: [],
      unrepeatedBarrierLoops: [],
    };
    for (const [line, counters] of this.countersByLine) {
      lines[[...counters].every((counter) => hits[counter] > 0) ? 'executedLines' : 'unexecutedLines'].push(line);
    }
    for (const { line, entries, rounds } of this.barrierLoops) {
      lines[hits[rounds] > hits[entries] ? 'repeatedBarrierLoops' : 'unrepeatedBarrierLoops'].push(line);
    }
    return lines;
  }
}
