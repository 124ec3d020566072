// Varies where an index that is out of bounds lands. WGSL allows any element of the same variable.
import { type Expression, type Program, walk } from '../wgsl/tree.js';
import { typeName } from '../wgsl/types.js';
import type { Edits } from './edits.js';

// By the seed, a stray index is left to Dawn's own policy, or sent to the first element, or cut to its low bits.
const REDIRECT = `
fn $index_u32(index: u32, count: u32) -> u32 {
  let mask = select(0xffffffffu, ($seed() >> 8u) & 3u, ($seed() & 64u) == 0u);
  return select(index & mask, index, index < count);
}

fn $index_i32(index: i32, count: u32) -> u32 { return $index_u32(u32(index), count); }`;

/** Text that names the same memory and has no effect, if there is any. */
function pathOf(expression: Expression): string | undefined {
  if (expression.kind === 'variable' || expression.kind === 'value') return expression.declaration.name;
  if (expression.kind === 'member') return pathOf(expression.base)?.concat('.', expression.member.name);
  const pointer = expression.kind === 'dereference' ? pathOf(expression.pointer) : undefined;
  return pointer && `(*${pointer})`;
}

/** Returns the declarations that the edits need. */
export function redirectStrayIndices(program: Program, edits: Edits): string {
  const canMeasure = !/\b(?:let|var|const|fn)\s+arrayLength\b|\barrayLength\s*:/.test(program.code);
  for (const { body } of program.functions) {
    walk(body, (node) => {
      if (node.kind !== 'index' || node.index.kind === 'constant' || node.base.type.kind !== 'reference') return;
      const { space, store } = node.base.type;
      if (store.kind !== 'array' || (space !== 'storage' && space !== 'workgroup')) return;
      const path = canMeasure ? pathOf(node.base) : undefined;
      const count = store.count ?? (path && `arrayLength(&${path})`);
      if (count) edits.wrap(node.index.span, `$index_${typeName(node.index.type)}(`, `, ${count})`);
    });
  }
  return REDIRECT;
}
