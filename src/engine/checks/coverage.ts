// Notes which straight runs of statements execute, which gives a launch's coverage and its cost.
import type { LaunchCoverage } from '../../base/launch-findings.js';
import type { Span } from '../../base/source.js';
import { childrenOf, type Expression, type Program, type Statement, someNode } from '../../wgsl/tree.js';
import { type Code, HOST, type Hooks, LANE } from '../hooks.js';

type Node = Statement | Expression;
type LineCoverage = Omit<LaunchCoverage, 'workgroups' | 'invocations'>;

/** Statements that all execute if the first does. `word` is its index into `hits`. */
interface Run {
  word: number;
  nodeCount: number;
}

/** Checked code gets through about this many nodes of the tree in 10 ns. */
const NODES_PER_WORK_UNIT = 48;
/** The word of `hits` that counts the nodes executed. */
const NODES = 0;

const isJump = (node: Node): boolean => ['break', 'continue', 'return'].includes(node.kind);

/** The nodes of a statement that are not in a statement within it. */
function ownNodeCount(node: Node): number {
  const expressions = childrenOf(node).filter((child) => 'type' in child);
  return expressions.reduce((sum, child) => sum + ownNodeCount(child), 1);
}

export class Coverage {
  /** Flags and counters. A kernel's host holds this array as `hits`. */
  readonly hits: Float64Array;
  /** By the block or statement that starts each. */
  private readonly runs = new Map<Statement, Run>();
  private readonly runsByLine = new Map<number, Set<Run>>();
  /** The words that count how often a loop with a barrier, or its body, is entered. */
  private readonly counters = new Map<Statement, number>();
  private readonly barrierLoops: { line: number; entries: number; rounds: number }[] = [];
  private readonly waitingFunctions = new Set<unknown>();
  private readonly lineOf: (span: Span) => number;
  private wordCount = NODES + 1;

  constructor(program: Program, lineOf: (span: Span) => number) {
    this.lineOf = lineOf;
    for (const declaration of program.functions) {
      if (this.holdsBarrier(declaration.body)) this.waitingFunctions.add(declaration);
      this.visit(declaration.body, this.startRun(declaration.body));
    }
    this.runsByLine = new Map([...this.runsByLine].sort(([a], [b]) => a - b));
    // V8 embeds the address of a typed array only if it has a buffer of its own.
    this.hits = new Float64Array(new ArrayBuffer(8 * this.wordCount));
  }

  private holdsBarrier(root: Node): boolean {
    return someNode(
      root,
      (node) =>
        node.kind === 'barrier' ||
        node.kind === 'uniformLoad' ||
        (node.kind === 'call' && this.waitingFunctions.has(node.callee)),
    );
  }

  private startRun(at: Statement): Run {
    const run = { word: this.wordCount++, nodeCount: 1 };
    this.runs.set(at, run);
    return run;
  }

  private visit(statement: Statement, run: Run): void {
    if (statement.kind === 'block') {
      let current = run;
      for (const [index, inner] of statement.statements.entries()) {
        if (index > 0 && someNode(statement.statements[index - 1], isJump)) current = this.startRun(inner);
        this.visit(inner, current);
      }
      return;
    }
    const line = this.lineOf(statement.span);
    const nodeCount = ownNodeCount(statement);
    run.nodeCount += nodeCount;
    // A bare jump that never ran hides nothing, and most guards have one.
    if (!isJump(statement) || nodeCount > 1) {
      this.runsByLine.set(line, (this.runsByLine.get(line) ?? new Set()).add(run));
    }
    for (const child of childrenOf(statement)) {
      if ('type' in child) continue;
      const followsBody =
        statement.kind === 'loop' && child === statement.continuing && !someNode(statement.body, isJump);
      this.visit(child, (followsBody && this.runs.get(statement.body)) || this.startRun(child));
    }
    if (statement.kind === 'loop' && this.holdsBarrier(statement)) {
      const [entries, rounds] = [this.wordCount++, this.wordCount++];
      this.counters.set(statement, entries).set(statement.body, rounds);
      this.barrierLoops.push({ line, entries, rounds });
    }
  }

  // A count kept in memory by every invocation would take longer than the check itself.
  hooks(workgroupSize: number): Hooks {
    const note = (statement: Statement): Code => {
      const run = this.runs.get(statement);
      const counter = this.counters.get(statement);
      const ran = (times: number): Code => (run ? `$hits[${run.word}] = 1; $nodes += ${times * run.nodeCount};` : '');
      // A loop with a barrier is in uniform control flow, so one invocation can speak for all.
      return counter === undefined ? ran(1) : `if (${LANE} === 0) { $hits[${counter}]++; ${ran(workgroupSize)} }`;
    };
    return {
      declarations: () => `const $hits = ${HOST}.hits;`,
      sweepStart: () => 'let $nodes = 0;',
      sweepEnd: () => `$hits[${NODES}] += $nodes;`,
      block: note,
      statement: note,
    };
  }

  /** The cost of all that has run since `hits` was cleared, in units of about 10 ns. */
  work(): number {
    return this.hits[NODES] / NODES_PER_WORK_UNIT;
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
    for (const [line, runs] of this.runsByLine) {
      let executed = true;
      for (const { word } of runs) executed &&= hits[word] > 0;
      lines[executed ? 'executedLines' : 'unexecutedLines'].push(line);
    }
    for (const { line, entries, rounds } of this.barrierLoops) {
      lines[hits[rounds] > hits[entries] ? 'repeatedBarrierLoops' : 'unrepeatedBarrierLoops'].push(line);
    }
    return lines;
  }
}
