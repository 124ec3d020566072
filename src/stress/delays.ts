// Puts pauses before reads of shared memory, and between computing a value and storing it there.
import { type Block, childrenOf, type Expression, type Program, type Statement, walk } from '../wgsl/tree.js';
import { typeName } from '../wgsl/types.js';
import type { Edits } from './edits.js';
import type { Sharing } from './sharing.js';

/** The workgroup memory that a stall takes, as WebGPU counts it. */
export const STALL_BYTES = 16;

// A pause only counts down, and an invocation that is never to stall counts down from 2^32. With a flag instead, a
// driver could compile a loop twice, with and without stalls, and fuse the floats of each in its own way.
// A stall is a chain of hashes, which has no shortcut, and ends in an atomic, so that a driver cannot drop it.
const PAUSE = `
var<private> $state: u32;
var<private> $countdown: u32;
var<private> $stalls: u32;
var<workgroup> $sink: atomic<u32>;

fn $arm(key: u32, stalls: u32) {
  $state = $hash(key);
  $stalls = stalls;
  // Each dispatch has its own mean distance between stalls, so that some reach the late rounds of long loops.
  let period = 1u << ((0xb7432100u >> (4u * ($seed() & 7u))) & 15u);
  $countdown = select(0u, 1u + (($state >> 8u) & (period - 1u)), stalls > 0u);
}

fn $stall(rounds: u32) {
  var noise = $state;
  for (var round = 0u; round < rounds; round++) { noise = $hash(noise); }
  atomicXor(&$sink, noise);
}

fn $pause() {
  $countdown--;
  if ($countdown == 0u) {
    $stall($state & 63u);
    $arm($state, $stalls - 1u);
  }
}`;

/** Returns the declarations that the edits need. */
export function addDelays(program: Program, sharing: Sharing, edits: Edits): string {
  const { code } = program;
  const heldTypes: string[] = [];

  const hold = (value: Expression): void => {
    const type = typeName(value.type);
    if (!heldTypes.includes(type)) heldTypes.push(type);
    const call = `$hold${heldTypes.indexOf(type)}(`;
    const text = code.slice(value.span.start, value.span.end);
    if (text === '++' || text === '--') edits.replace(value.span, `${text[0]}= ${call}1)`);
    else edits.wrap(value.span, call, ')');
  };

  // The head of a `for` is a block in the tree but has no braces, so no statement can be added to it.
  const isBraced = (node: Expression | Statement): node is Block =>
    node.kind === 'block' && code[node.span.start] === '{';

  /** A loop that only reads shared memory gets one pause before it: a pause inside would slow the hottest code. */
  const isQuiet = (node: Expression | Statement): boolean => node.kind === 'loop' && !sharing.interacts(node);

  const readsAtOnce = (node: Expression | Statement): boolean => {
    if (isQuiet(node)) return sharing.reads(node);
    return !isBraced(node) && (sharing.isRead(node) || childrenOf(node).some(readsAtOnce));
  };

  const addPauses = (node: Expression | Statement): void => {
    if (isQuiet(node)) return;
    for (const child of childrenOf(node)) {
      if (isBraced(node) && readsAtOnce(child)) edits.insert(child.span.start, '$pause(); ');
      addPauses(child);
    }
  };

  for (const { body } of program.functions) {
    addPauses(body);
    walk(body, (node) => {
      const value = sharing.storedBy(node);
      if (value) hold(value);
    });
  }
  const holders = heldTypes.map((type, i) => `fn $hold${i}($value: ${type}) -> ${type} { $pause(); return $value; }`);
  return [PAUSE, ...holders].join('\n');
}
