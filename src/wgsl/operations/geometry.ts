// The built-ins on whole vectors and matrices.
import type { MatrixType } from '../types.js';
import type { Formula, Operand, Operation } from './algebra.js';
import { type Calculator, calculatorFor, chunks, overLists, transposed } from './calculator.js';

function lengthOf<V>(c: Calculator<V>, v: readonly V[]): V {
  return v.length === 1 ? c.apply('abs', v[0]) : c.apply('sqrt', c.dot(v, v));
}

function columnsOf<V>(matrix: Operand<V>): V[][] {
  return chunks(matrix.scalars, (matrix.type as MatrixType).element.count);
}

/** Expands along the first column. */
function determinantOf<V>(c: Calculator<V>, [first, ...others]: V[][]): V {
  if (others.length === 0) return first[0];
  const terms = first.map((entry, row) => {
    const minor = others.map((column) => column.filter((_, i) => i !== row));
    return c.mul(entry, determinantOf(c, minor));
  });
  return terms.reduce((total, term, row) => c.apply(row % 2 === 0 ? 'add' : 'sub', total, term));
}

const determinant: Formula = (ops, [matrix]) => [determinantOf(calculatorFor(ops, matrix), columnsOf(matrix))];
const transpose: Formula = (_, [matrix]) => transposed(columnsOf(matrix)).flat();

const distance = overLists((c, a, b) => {
  const difference = a.map((x, i) => c.sub(x, b[i]));
  return [lengthOf(c, difference)];
});

const normalize = overLists((c, v) => {
  const length = lengthOf(c, v);
  return v.map((x) => c.div(x, length));
});

const cross = overLists((c, a, b) =>
  a.map((_, i) => {
    const [j, k] = [(i + 1) % 3, (i + 2) % 3];
    return c.sub(c.mul(a[j], b[k]), c.mul(a[k], b[j]));
  }),
);

const faceForward = overLists((c, v, incident, normal) => {
  const faces = c.apply('lt', c.dot(incident, normal), c.number(0));
  return v.map((x) => c.select(c.apply('neg', x), x, faces));
});

const reflect = overLists((c, incident, normal) => {
  const scale = c.mul(c.number(2), c.dot(normal, incident));
  return incident.map((x, i) => c.sub(x, c.mul(scale, normal[i])));
});

const refract = overLists((c, incident, normal, [ratio]) => {
  const [zero, one] = [c.number(0), c.number(1)];
  const cosine = c.dot(normal, incident);
  const k = c.sub(one, c.mul(c.mul(ratio, ratio), c.sub(one, c.mul(cosine, cosine))));
  const scale = c.add(c.mul(ratio, cosine), c.apply('sqrt', k));
  const isReflected = c.apply('lt', k, zero);
  return incident.map((x, i) => c.select(c.sub(c.mul(ratio, x), c.mul(scale, normal[i])), zero, isReflected));
});

function onFloats(overload: string, formula: Formula): Operation {
  return { domain: 'float', overloads: [overload], formula };
}

export const GEOMETRY: Record<string, Operation> = {
  dot: { domain: 'numeric', overloads: ['vecN vecN : S'], formula: overLists((c, a, b) => [c.dot(a, b)]) },
  length: { domain: 'float', overloads: ['T : S'], formula: overLists((c, v) => [lengthOf(c, v)]) },
  distance: onFloats('T T : S', distance),
  normalize: onFloats('vecN : vecN', normalize),
  cross: onFloats('vec3 vec3 : vec3', cross),
  faceForward: onFloats('vecN vecN vecN : vecN', faceForward),
  reflect: onFloats('vecN vecN : vecN', reflect),
  refract: onFloats('vecN vecN S : vecN', refract),
  determinant: onFloats('matNxN : S', determinant),
  transpose: onFloats('matCxR : matRxC', transpose),
};
