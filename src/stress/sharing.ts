// Which parts of a program touch memory that another invocation may write, or depend on how invocations are placed.
import { bindingUses, rootFinder } from '../wgsl/reflect.js';
import { type Expression, type FunctionDeclaration, type Program, type Statement, someNode } from '../wgsl/tree.js';

type Node = Expression | Statement;

export class Sharing {
  /** True if a loop looks at an atomic. It may be waiting for an invocation that the device starts earlier. */
  readonly mayWait: boolean;
  readonly usesSubgroups: boolean;
  /** Whether a reference, a pointer or a texture names workgroup memory, or a binding that the program writes. */
  readonly isShared: (memory: Expression) => boolean;
  /** Whether a node, or what it calls, writes shared memory, uses an atomic or meets a barrier. */
  readonly interacts: (node: Node) => boolean;
  /** Whether a node, or what it calls, reads shared memory. */
  readonly reads: (node: Node) => boolean;

  constructor(program: Program) {
    const uses = bindingUses(program);
    const rootsOf = rootFinder(program);
    this.isShared = (memory) => rootsOf(memory).some((root) => root.space === 'workgroup' || uses.get(root)?.writes);
    this.interacts = searchFor(
      program,
      (node) => this.storedBy(node) !== undefined || ['atomic', 'barrier', 'uniformLoad'].includes(node.kind),
    );
    this.reads = searchFor(program, (node) => this.isRead(node));

    const discarded = new Set<Node>();
    const polls = searchFor(program, (node) => {
      if (node.kind === 'evaluate') discarded.add(node.expression);
      return node.kind === 'atomic' && !discarded.has(node);
    });
    const { body } = program.entryPoint;
    this.mayWait = searchFor(program, (node) => node.kind === 'loop' && polls(node))(body);
    this.usesSubgroups =
      program.inputs.some(({ builtin }) => builtin.includes('subgroup')) ||
      searchFor(program, (node) => node.kind === 'subgroup')(body);
  }

  /** The value that this very node puts into shared memory. */
  storedBy(node: Node): Expression | undefined {
    if (node.kind === 'assign') return this.isShared(node.target) ? node.value : undefined;
    const isStore =
      node.kind === 'atomic' ? node.name !== 'atomicLoad' : 'name' in node && node.name === 'textureStore';
    return isStore && 'args' in node ? node.args.at(-1) : undefined;
  }

  /** Whether this very node reads shared memory, other than as one step with a store. */
  isRead(node: Node): boolean {
    if (node.kind === 'load') return this.isShared(node.reference);
    if (node.kind === 'assign') return node.operator !== undefined && this.isShared(node.target);
    if (node.kind === 'texture') return node.name === 'textureLoad' && this.isShared(node.args[0]);
    return node.kind === 'atomic' && node.name === 'atomicLoad';
  }
}

/** Makes a function that tells whether a node holds, or calls a function that holds, one that passes `test`. */
function searchFor(program: Program, test: (node: Node) => boolean): (node: Node) => boolean {
  const holders = new Set<FunctionDeclaration>();
  const holds = (root: Node): boolean =>
    someNode(root, (node) => test(node) || (node.kind === 'call' && holders.has(node.callee)));
  for (const declaration of program.functions) if (holds(declaration.body)) holders.add(declaration);
  return holds;
}
