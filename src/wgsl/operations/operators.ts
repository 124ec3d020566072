// WGSL's operators, other than the two that short-circuit, and the built-ins on bools.
import type { MatrixType } from '../types.js';
import type { Domain, Formula, Operand, Operation, Primitive, ScalarOps } from './algebra.js';
import { calculatorFor, chunks, componentwise, overLists, primitiveFormula, transposed } from './calculator.js';

const MIXED = ['T T : T', 'vecN S : vecN', 'S vecN : vecN'];
const MATRIX_SUM = 'matCxR matCxR : matCxR';
const MATRIX_PRODUCTS = [
  'matCxR S : matCxR',
  'S matCxR : matCxR',
  'matCxR vecC : vecR',
  'vecR matCxR : vecC',
  'matNxR matCxN : matCxR',
];

function operator(primitive: Primitive, domain: Domain, ...overloads: string[]): Operation {
  return { domain, overloads, formula: primitiveFormula(primitive) };
}

const multiplyComponents = primitiveFormula('mul');

const multiply: Formula = <V>(ops: ScalarOps<V>, args: Operand<V>[], type: Operand<V>['type']): V[] => {
  const [left, right] = args;
  const hasMatrix = left.type.kind === 'matrix' || right.type.kind === 'matrix';
  if (!hasMatrix || left.type.kind === 'scalar' || right.type.kind === 'scalar') {
    return multiplyComponents(ops, args, type);
  }
  // A vector is one row on the left, and one column on the right.
  const inner = (left.type as MatrixType).count;
  const rows = transposed(chunks(left.scalars, left.scalars.length / inner));
  const c = calculatorFor(ops, left);
  return chunks(right.scalars, inner).flatMap((column) => rows.map((row) => c.dot(row, column)));
};

export const OPERATORS: Record<string, Operation> = {
  '+': operator('add', 'numeric', ...MIXED, MATRIX_SUM),
  '-': operator('sub', 'numeric', ...MIXED, MATRIX_SUM),
  '*': { domain: 'numeric', overloads: [...MIXED, ...MATRIX_PRODUCTS], formula: multiply },
  '/': operator('div', 'numeric', ...MIXED),
  '%': operator('rem', 'numeric', ...MIXED),
  'unary -': operator('neg', 'signed', 'T : T'),
  'unary ~': operator('not', 'integer', 'T : T'),
  'unary !': operator('not', 'any', 'T<bool> : T<bool>'),
  '&': operator('and', 'logical', 'T T : T'),
  '|': operator('or', 'logical', 'T T : T'),
  '^': operator('xor', 'integer', 'T T : T'),
  '<<': operator('shl', 'integer', 'T T<u32> : T'),
  '>>': operator('shr', 'integer', 'T T<u32> : T'),
  '==': operator('eq', 'any', 'T T : T<bool>'),
  '!=': operator('ne', 'any', 'T T : T<bool>'),
  '<': operator('lt', 'numeric', 'T T : T<bool>'),
  '<=': operator('le', 'numeric', 'T T : T<bool>'),
  '>': operator('gt', 'numeric', 'T T : T<bool>'),
  '>=': operator('ge', 'numeric', 'T T : T<bool>'),
  all: { domain: 'any', overloads: ['T<bool> : S<bool>'], formula: overLists((c, x) => [c.reduce('and', x)]) },
  any: { domain: 'any', overloads: ['T<bool> : S<bool>'], formula: overLists((c, x) => [c.reduce('or', x)]) },
  select: {
    domain: 'any',
    overloads: ['T T S<bool> : T', 'T T T<bool> : T'],
    formula: componentwise((c, whenFalse, whenTrue, condition) => c.select(whenFalse, whenTrue, condition)),
  },
};
