// The numeric built-ins that work on one component at a time.
import { F16, I32 } from '../types.js';
import type { Domain, Formula, Operation, Primitive } from './algebra.js';
import { componentwise, overLists, primitiveFormula } from './calculator.js';

/** An operation whose arguments and result all have one type. */
export function uniform(domain: Domain, arity: number, formula: Formula): Operation {
  return { domain, overloads: [`${'T '.repeat(arity)}: T`], formula };
}

export function primitives(domain: Domain, arity: number, names: Primitive[]): Record<string, Operation> {
  return Object.fromEntries(names.map((name) => [name, uniform(domain, arity, primitiveFormula(name))]));
}

const clamp = componentwise((c, x, low, high) => c.clamp(x, low, high));
const saturate = componentwise((c, x) => c.clamp(x, c.number(0), c.number(1)));
const degrees = componentwise((c, x) => c.mul(x, c.number(180 / Math.PI)));
const radians = componentwise((c, x) => c.mul(x, c.number(Math.PI / 180)));
const fract = componentwise((c, x) => c.sub(x, c.apply('floor', x)));
const step = componentwise((c, edge, x) => c.select(c.number(0), c.number(1), c.apply('le', edge, x)));
const mix = componentwise((c, x, y, t) => c.add(c.mul(x, c.sub(c.number(1), t)), c.mul(y, t)));
const quantizeToF16 = componentwise((c, x) => c.from(F16, c.as(F16).from(c.type, x)));

const sign = componentwise((c, x) => {
  const zero = c.number(0);
  return c.select(c.select(zero, c.number(-1), c.apply('lt', x, zero)), c.number(1), c.apply('gt', x, zero));
});

const smoothstep = componentwise((c, low, high, x) => {
  const t = c.clamp(c.div(c.sub(x, low), c.sub(high, low)), c.number(0), c.number(1));
  return c.mul(c.mul(t, t), c.sub(c.number(3), c.mul(c.number(2), t)));
});

const modf = overLists((c, xs) => {
  const wholes = xs.map((x) => c.apply('trunc', x));
  return [...xs.map((x, i) => c.sub(x, wholes[i])), ...wholes];
});

const frexp = overLists((c, xs) => {
  const exponents = xs.map((x) => c.apply('exponent', x));
  return [...xs.map((x, i) => c.apply('ldexp', x, c.as(I32).apply('neg', exponents[i]))), ...exponents];
});

export const NUMERIC: Record<string, Operation> = {
  ...primitives('numeric', 1, ['abs']),
  ...primitives('numeric', 2, ['min', 'max']),
  ...primitives('float', 1, ['floor', 'ceil', 'trunc', 'round', 'sqrt', 'inverseSqrt', 'exp', 'exp2', 'log', 'log2']),
  ...primitives('float', 1, ['sin', 'cos', 'tan', 'asin', 'acos', 'atan']),
  ...primitives('float', 1, ['sinh', 'cosh', 'tanh', 'asinh', 'acosh', 'atanh']),
  ...primitives('float', 2, ['pow', 'atan2']),
  ...primitives('float', 3, ['fma']),
  clamp: uniform('numeric', 3, clamp),
  sign: uniform('signed', 1, sign),
  saturate: uniform('float', 1, saturate),
  degrees: uniform('float', 1, degrees),
  radians: uniform('float', 1, radians),
  fract: uniform('float', 1, fract),
  step: uniform('float', 2, step),
  smoothstep: uniform('float', 3, smoothstep),
  mix: { domain: 'float', overloads: ['T T T : T', 'vecN vecN S : vecN'], formula: mix },
  ldexp: { domain: 'float', overloads: ['T T<i32> : T'], formula: primitiveFormula('ldexp') },
  quantizeToF16: { domain: 'float', overloads: ['T<f32> : T<f32>'], formula: quantizeToF16 },
  modf: { domain: 'float', overloads: ['T : fract=T whole=T'], formula: modf },
  frexp: { domain: 'float', overloads: ['T : fract=T exp=T<i32>'], formula: frexp },
};
