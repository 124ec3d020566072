// What tracing and reports need to know about a shader: how it uses its bindings, and what lies at a byte offset.

import { roundUp } from '../numeric/multiples.js';
import { tokenize } from './syntax/lexer.js';
import { type Expression, type NamedValue, type Program, type Variable, walk } from './tree.js';
import { isInteger, type ScalarKind, type Type } from './types.js';

export interface BindingUse {
  reads: boolean;
  writes: boolean;
}

/** Gives the variables that a reference, a pointer or a texture may stand for. Through a parameter there can be several. */
export function rootFinder(program: Program): (expression: Expression) => Variable[] {
  const passed = new Map<NamedValue, Variable[]>();
  const rootsOf = (expression: Expression): Variable[] => {
    if (expression.kind === 'variable') return [expression.declaration];
    if (expression.kind === 'value') return passed.get(expression.declaration) ?? [];
    if (expression.kind === 'addressOf') return rootsOf(expression.reference);
    if (expression.kind === 'dereference' || expression.kind === 'view') return rootsOf(expression.pointer);
    return expression.kind === 'member' || expression.kind === 'index' ? rootsOf(expression.base) : [];
  };
  const pass = (to: NamedValue, from: Expression): void => {
    if (to.type.kind !== 'pointer' && to.type.kind !== 'texture') return;
    passed.set(to, [...new Set([...(passed.get(to) ?? []), ...rootsOf(from)])]);
  };
  for (const { body } of program.functions.toReversed()) {
    walk(body, (node) => {
      if (node.kind === 'call') for (const [i, arg] of node.args.entries()) pass(node.callee.parameters[i], arg);
      else if (node.kind === 'declare' && node.declaration.kind === 'let') {
        pass(node.declaration, node.declaration.initializer as Expression);
      }
    });
  }
  return rootsOf;
}

/** Whether any code that the entry point reaches reads or writes each binding. Asking for a size is neither. */
export function bindingUses(program: Program): Map<Variable, BindingUse> {
  const uses = new Map<Variable, BindingUse>(
    program.bindings.map((binding) => [binding, { reads: false, writes: false }]),
  );
  const rootsOf = rootFinder(program);
  const note = (memory: Expression, reads: boolean, writes: boolean): void => {
    for (const root of rootsOf(memory)) {
      const use = uses.get(root);
      if (use) uses.set(root, { reads: use.reads || reads, writes: use.writes || writes });
    }
  };
  for (const { body } of program.functions) {
    walk(body, (node) => {
      if (node.kind === 'load') note(node.reference, true, false);
      else if (node.kind === 'assign') note(node.target, node.operator !== undefined, true);
      else if (node.kind === 'atomic') note(node.args[0], node.name !== 'atomicStore', node.name !== 'atomicLoad');
      else if (node.kind === 'texture' && !/Dimensions|Num/.test(node.name)) {
        const writes = node.name === 'textureStore';
        for (const arg of node.args) if (arg.type.kind === 'texture') note(arg, !writes, writes);
      }
    });
  }
  return uses;
}

/** Names the scalar at a byte offset, as in `cells[12].velocity.y`. In padding there is no scalar, and the path stops short. */
export function describeOffset(name: string, type: Type, byteOffset: number): { path: string; scalar?: ScalarKind } {
  if (type.kind === 'struct') {
    const member = type.members.findLast(({ offset }) => offset <= byteOffset);
    if (member) return describeOffset(`${name}.${member.name}`, member.type, byteOffset - member.offset);
  } else if ('stride' in type) {
    const index = Math.floor(byteOffset / type.stride);
    if (index < (type.count ?? Number.POSITIVE_INFINITY)) {
      const step = type.kind === 'vector' ? `.${'xyzw'[index]}` : `[${index}]`;
      return describeOffset(name + step, type.element, byteOffset - index * type.stride);
    }
  } else if (type.kind === 'buffer') return { path: `${name} at byte ${byteOffset}` };
  else if (byteOffset < type.size) return { path: name, scalar: soleScalar(type) };
  return { path: name };
}

/** The type that all the scalars in a type have, if they have one. */
export function soleScalar(type: Type): ScalarKind | undefined {
  if (type.kind === 'scalar') return type.scalar;
  if (type.kind !== 'struct') return 'element' in type ? soleScalar(type.element) : undefined;
  const [first, ...others] = type.members.map((member) => soleScalar(member.type));
  return others.every((other) => other === first) ? first : undefined;
}

/** The byte offsets of the i32 and u32 scalars that lie within the first `byteLength` bytes. */
export function integerOffsets(type: Type, byteLength: number): number[] {
  const offsets: number[] = [];
  const visit = (part: Type, offset: number): void => {
    if (part.kind === 'struct') for (const member of part.members) visit(member.type, offset + member.offset);
    else if ('stride' in part) {
      const end = part.count === undefined ? byteLength : Math.min(byteLength, offset + part.count * part.stride);
      for (let at = offset; at < end; at += part.stride) visit(part.element, at);
    } else if (part.kind === 'atomic' || (part.kind === 'scalar' && isInteger(part))) {
      if (offset + part.size <= byteLength) offsets.push(offset);
    }
  };
  visit(type, 0);
  return offsets;
}

/**
 * Equal for shaders that differ only in comments, spacing or the numbers in the names that they declare.
 * Such names are numbered afresh in order of appearance, so swapping two of them still makes a difference.
 */
export function shaderIdentity(code: string): string {
  const tokens = tokenize({ file: 'shader', code });
  const renamed = new Map<string, string>();
  for (const [i, { kind, text }] of tokens.entries()) {
    if (kind !== 'name' || !/\d/.test(text) || renamed.has(text)) continue;
    const before = tokens[i - 1]?.kind;
    const isTyped = tokens[i + 1].kind === ':' || (before === 'template>' && tokens[i + 1].kind === '=');
    if (isTyped || /^(?:var|let|const|override|fn|struct|alias)$/.test(before)) {
      renamed.set(text, `${text.replace(/\d+/g, '')}#${renamed.size}`);
    }
  }
  return tokens.map(({ text }) => renamed.get(text) ?? text).join(' ');
}

/** The workgroup memory that a program takes, as WebGPU counts it against the device's limit. */
export function workgroupBytes({ variables }: Program): number {
  return variables.reduce((sum, { space, type }) => sum + (space === 'workgroup' ? roundUp(type.size, 16) : 0), 0);
}
