// `bitcast`, and the built-ins that pack several small values into one word.
import { F16, F32, I32, isFloat, leafOf, type ScalarType, U32 } from '../types.js';
import type { Formula, Operation } from './algebra.js';
import { type Calculator, calculatorFor, chunks, overLists } from './calculator.js';

/** Joins the low bits of each integer into a u32, the first one lowest. */
function join<V>(c: Calculator<V>, parts: readonly V[]): V {
  const u = c.as(U32);
  const width = 32 / parts.length;
  const fields = parts.map((part, i) => {
    const low = u.apply('and', u.from(c.type, part), u.number(2 ** width - 1));
    return u.apply('shl', low, u.number(i * width));
  });
  return u.reduce('or', fields);
}

/** Splits a u32 into `count` integers of the calculator's type, extending the sign of an i32. */
function split<V>(c: Calculator<V>, word: V, count: number): V[] {
  const u = c.as(U32);
  const width = 32 / count;
  const bits = c.from(U32, word);
  return Array.from({ length: count }, (_, i) => {
    const raised = c.apply('shl', bits, u.number(32 - (i + 1) * width));
    return c.apply('shr', raised, u.number(32 - width));
  });
}

function toWords<V>(c: Calculator<V>, values: readonly V[]): V[] {
  const u = c.as(U32);
  const bits = values.map((x) => (isFloat(c.type) ? c.ops.toBits(c.type, x) : u.from(c.type, x)));
  return c.type === F16 ? chunks(bits, 2).map((pair) => join(u, pair)) : bits;
}

function fromWords<V>(c: Calculator<V>, words: readonly V[]): V[] {
  const bits = c.type === F16 ? words.flatMap((word) => split(c.as(U32), word, 2)) : words;
  return bits.map((x) => (isFloat(c.type) ? c.ops.fromBits(c.type, x) : c.from(U32, x)));
}

export const bitcast: Formula = (ops, [source], type) => {
  const c = calculatorFor(ops, source);
  const target = leafOf(type) as ScalarType;
  return target === c.type ? [...source.scalars] : fromWords(c.as(target), toWords(c, source.scalars));
};

/** The range of each of `count` integers in a word. */
function rangeOf(integer: ScalarType, count: number): { low: number; high: number } {
  const values = 2 ** (32 / count);
  return integer === I32 ? { low: -values / 2, high: values / 2 - 1 } : { low: 0, high: values - 1 };
}

function builtin(overload: string, formula: Formula): Operation {
  return { domain: 'any', overloads: [overload], formula };
}

function normalized(count: number, integer: ScalarType): Record<string, Operation> {
  const { low, high } = rangeOf(integer, count);
  const pack = overLists((c, xs) => {
    const parts = xs.map((x) => {
      const scaled = c.mul(c.number(high), c.clamp(x, c.number(Math.sign(low)), c.number(1)));
      return c.as(integer).from(F32, c.apply('floor', c.add(c.number(0.5), scaled)));
    });
    return [join(c.as(integer), parts)];
  });
  const unpack = overLists((c, [word]) => {
    const f = c.as(F32);
    return split(c.as(integer), word, count).map((part) =>
      f.apply('max', f.div(f.from(integer, part), f.number(high)), f.number(-1)),
    );
  });
  const format = `${count}x${32 / count}${integer === I32 ? 's' : 'u'}norm`;
  return {
    [`pack${format}`]: builtin(`vec${count}<f32> : S<u32>`, pack),
    [`unpack${format}`]: builtin(`S<u32> : vec${count}<f32>`, unpack),
  };
}

function bytes(integer: ScalarType): Record<string, Operation> {
  const { low, high } = rangeOf(integer, 4);
  const pack = overLists((c, xs) => [join(c, xs)]);
  const packClamped = overLists((c, xs) => {
    const clamped = xs.map((x) => c.clamp(x, c.number(low), c.number(high)));
    return [join(c, clamped)];
  });
  const unpack = overLists((c, [word]) => split(c.as(integer), word, 4));
  const dot = overLists((u, [a], [b]) => {
    const c = u.as(integer);
    return [c.dot(split(c, a, 4), split(c, b, 4))];
  });
  const format = integer === I32 ? 'I8' : 'U8';
  const vector = `vec4<${integer.scalar}>`;
  return {
    [`pack4x${format}`]: builtin(`${vector} : S<u32>`, pack),
    [`pack4x${format}Clamp`]: builtin(`${vector} : S<u32>`, packClamped),
    [`unpack4x${format}`]: builtin(`S<u32> : ${vector}`, unpack),
    [`dot4${format}Packed`]: builtin(`S<u32> S<u32> : S<${integer.scalar}>`, dot),
  };
}

const packHalves = overLists((c, xs) => {
  const halves = xs.map((x) => c.as(F16).from(F32, x));
  return toWords(c.as(F16), halves);
});

const unpackHalves = overLists((c, words) => fromWords(c.as(F16), words).map((half) => c.as(F32).from(F16, half)));

export const PACKING: Record<string, Operation> = {
  ...normalized(4, I32),
  ...normalized(4, U32),
  ...normalized(2, I32),
  ...normalized(2, U32),
  ...bytes(I32),
  ...bytes(U32),
  pack2x16float: builtin('vec2<f32> : S<u32>', packHalves),
  unpack2x16float: builtin('S<u32> : vec2<f32>', unpackHalves),
};
