// Two identities that a correct operator keeps, whatever the reference says.
import type { Fields } from './fields.ts';
import type { Operator } from './operator.ts';

const gamma5 = (field: Float32Array): Float32Array => field.map((value, index) => (index % 24 < 12 ? value : -value));

/** The real part of the sum of conj(a) b. */
function innerProduct(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
}

/** <g5 D(-mu) g5 r, s> / <r, r> for the result r = D(mu) s. It is 1 if g5 D(-mu) g5 is the adjoint of D(mu). */
export async function hermiticityRatio(dirac: Operator, fields: Fields, result: Float32Array): Promise<number> {
  const adjoint = await dirac('adjoint', gamma5(result), -fields.twistedMass);
  return innerProduct(gamma5(adjoint.values), fields.spinors) / innerProduct(result, result);
}

/** |D s|^2 / |s|^2, which is known for a plane wave among unit links. */
export async function gain(dirac: Operator, { spinors, twistedMass }: Fields): Promise<number> {
  const { values } = await dirac('free field', spinors, twistedMass);
  return innerProduct(values, values) / innerProduct(spinors, spinors);
}
