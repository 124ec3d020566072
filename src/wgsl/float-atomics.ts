// WGSL has no atomic float, so programs keep the bits of one in an atomic integer. This guesses which do.
import { rootFinder, soleScalar } from './reflect.js';
import { type Expression, type Program, type Variable, walk } from './tree.js';

const byProgram = new WeakMap<Program, Set<Variable>>();

function isFloatBits(value: Expression | undefined): boolean {
  if (value?.kind === 'value') return value.declaration.kind === 'let' && isFloatBits(value.declaration.initializer);
  return value?.kind === 'operation' && value.name === 'bitcast' && soleScalar(value.args[0].type) === 'f32';
}

/** Those that are compared and exchanged beside a cast to float, and those into which atomics put only floats. */
export function floatAtomics(program: Program): Set<Variable> {
  const known = byProgram.get(program);
  if (known) return known;
  const variables = new Set<Variable>();
  const onlyFloats = new Map<Variable, boolean>();
  const rootsOf = rootFinder(program);
  for (const { body } of program.functions) {
    const exchanged: Variable[] = [];
    let castsToFloat = false;
    walk(body, (node) => {
      if (node.kind === 'operation' && node.name === 'bitcast' && soleScalar(node.type) === 'f32') castsToFloat = true;
      if (node.kind !== 'atomic' || node.name === 'atomicLoad') return;
      for (const root of rootsOf(node.args[0])) {
        if (node.name === 'atomicCompareExchangeWeak') exchanged.push(root);
        onlyFloats.set(root, isFloatBits(node.args.at(-1)) && onlyFloats.get(root) !== false);
      }
    });
    if (castsToFloat) for (const variable of exchanged) variables.add(variable);
  }
  for (const [variable, only] of onlyFloats) if (only) variables.add(variable);
  byProgram.set(program, variables);
  return variables;
}
