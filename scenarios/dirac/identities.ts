// Two identities that a correct operator keeps, whatever the reference says.
import type { Random } from 'detcheck';
import { type Fields, noise } from './fields.ts';
import type { Operator } from './operator.ts';

const gamma5 = (field: Float32Array): Float32Array => field.map((value, index) => (index % 24 < 12 ? value : -value));

/** The sum of conj(a) b. */
function innerProduct(a: Float32Array, b: Float32Array): [re: number, im: number] {
  let [re, im] = [0, 0];
  for (let index = 0; index < a.length; index += 2) {
    re += a[index] * b[index] + a[index + 1] * b[index + 1];
    im += a[index] * b[index + 1] - a[index + 1] * b[index];
  }
  return [re, im];
}

const normSquared = (field: Float32Array): number => innerProduct(field, field)[0];

/**
 * How far <a, D(mu) s> lies from <g5 D(-mu) g5 a, s> for a random a, where `result` is D(mu) s. It is scaled so that
 * it comes out near the relative error of the result.
 */
export async function hermiticityDefect(
  dirac: Operator,
  fields: Fields,
  result: Float32Array,
  random: Random,
): Promise<number> {
  const probe = noise(result.length, random);
  const adjoint = await dirac('adjoint', gamma5(probe), -fields.twistedMass);
  const left = innerProduct(probe, result);
  const right = innerProduct(gamma5(adjoint.values), fields.spinors);
  return Math.hypot(left[0] - right[0], left[1] - right[1]) / Math.sqrt(normSquared(result));
}

/** |D s|^2 / |s|^2, which is known for a plane wave among unit links. */
export async function gain(dirac: Operator, { spinors, twistedMass }: Fields): Promise<number> {
  const { values } = await dirac('free field', spinors, twistedMass);
  return normSquared(values) / normSquared(spinors);
}
