// The results that WGSL allows for each float operation, as intervals composed from its accuracy table.
// A scalar is `[low, high]`, a vector a list of those, and a matrix a list of columns.

const FORMATS = {
  f32: { digits: 24, leastNormal: 2 ** -126, trig: 2 ** -11, log: 2 ** -21, atan: 4096, exp: 3, inverseTrig: 6.81e-5 },
  f16: { digits: 11, leastNormal: 2 ** -14, trig: 2 ** -7, log: 2 ** -7, atan: 5, exp: 1, inverseTrig: 3.91e-3 },
};

export const point = (x) => [x, x];
const hull = (...values) => [Math.min(...values.flat()), Math.max(...values.flat())];

/** For each expression in `a`, `b` and `c`: the ranges of its operands, and its interval as a function of theirs. */
export function floatBounds(scalar) {
  const format = FORMATS[scalar];
  const ulp = (x) => 2 ** (Math.floor(Math.log2(Math.max(Math.abs(x), format.leastNormal))) + 1 - format.digits);
  const flushed = ([low, high]) =>
    hull(low, high, ...[low, high].map((x) => (Math.abs(x) < format.leastNormal ? 0 : x)));
  const rounded = ([low, high]) =>
    flushed([Math.floor(low / ulp(low)) * ulp(low), Math.ceil(high / ulp(high)) * ulp(high)]);
  const within = (error, [low, high]) => rounded([low - error(low), high + error(high)]);
  const ulps = (count, interval) => within((x) => count * ulp(x), interval);
  const absolute = (error, interval) => within(() => error, interval);
  const corners = (f, a, b) => hull(...a.flatMap((x) => b.map((y) => f(x, y))));
  const image = (f, a) => hull(...a.map((x) => f(x)));
  const number = (x) => rounded(point(x));

  const neg = ([low, high]) => [-high, -low];
  const add = (a, b) => rounded(corners((x, y) => x + y, a, b));
  const sub = (a, b) => add(a, neg(b));
  const mul = (a, b) => rounded(corners((x, y) => x * y, a, b));
  const div = (a, b) =>
    ulps(
      2.5,
      corners((x, y) => x / y, a, b),
    );
  const exact = (f) => (a) => image(f, a);
  const [one, half] = [point(1), point(0.5)];
  const inverseSqrt = (a) =>
    ulps(
      2,
      image((x) => x ** -0.5, a),
    );
  const sqrt = (a) => div(one, inverseSqrt(a));
  const exponential = (f) => (a) => ulps(format.exp + 2 * Math.max(...a.map(Math.abs)), image(f, a));
  const [exp, exp2] = [exponential(Math.exp), exponential((x) => 2 ** x)];
  const logarithm = (f) => (a) => (a[0] >= 0.5 && a[1] <= 2 ? absolute(format.log, image(f, a)) : ulps(3, image(f, a)));
  const [log, log2] = [logarithm(Math.log), logarithm(Math.log2)];
  const [sin, cos] = [Math.sin, Math.cos].map((f) => (a) => absolute(format.trig, image(f, a)));
  const atan2 = (y, x) => ulps(format.atan, corners(Math.atan2, y, x));
  const otherSide = (a) => sqrt(sub(one, mul(a, a)));
  const sinh = (a) => mul(sub(exp(a), exp(neg(a))), half);
  const cosh = (a) => mul(add(exp(a), exp(neg(a))), half);
  const clamp = (a, low, high) => image((x) => Math.min(Math.max(x, low), high), a);
  const roundToEven = (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
  const exponent = (x) => Math.floor(Math.log2(Math.abs(x))) + 1;
  const smoothstep = (a, b, c) => {
    const t = clamp(div(sub(c, a), sub(b, a)), 0, 1);
    return mul(t, mul(t, sub(point(3), mul(point(2), t))));
  };
  const sum = (terms) => hull(...terms.map((_, i) => [...terms.slice(i), ...terms.slice(0, i)].reduce(add)));
  const dot = (a, b) => sum(a.map((x, i) => mul(x, b[i])));
  const length = (a) => sqrt(dot(a, a));
  const rows = (columns) => columns[0].map((_, i) => columns.map((column) => column[i]));
  const cross = (a, b) => [1, 2, 0].map((j) => sub(mul(a[j], b[(j + 1) % 3]), mul(a[(j + 1) % 3], b[j])));
  const refract = (incident, normal, [ratio]) => {
    const cosine = dot(normal, incident);
    const k = sub(one, mul(mul(ratio, ratio), sub(one, mul(cosine, cosine))));
    const scale = add(mul(ratio, cosine), sqrt(k));
    return incident.map((x, i) => sub(mul(ratio, x), mul(scale, normal[i])));
  };

  const [any, unit, positive, turn] = [
    [-8, 8],
    [-0.9, 0.9],
    [0.1, 9],
    [-3.14, 3.14],
  ];
  const componentwise = {
    'a + b': [any, any, add],
    'a - b': [any, any, sub],
    'a * b': [any, any, mul],
    'a / b': [any, positive, div],
    'a % b': [any, positive, (a, b) => sub(a, mul(b, image(Math.trunc, div(a, b))))],
    '-a': [any, neg],
    ...Object.fromEntries(['abs', 'ceil', 'floor', 'trunc', 'sign'].map((f) => [`${f}(a)`, [any, exact(Math[f])]])),
    'round(trunc(a * 2) / 2)': [any, exact((x) => roundToEven(Math.trunc(x * 2) / 2))],
    'min(a, b)': [any, any, (a, b) => corners(Math.min, a, b)],
    'max(a, b)': [any, any, (a, b) => corners(Math.max, a, b)],
    'step(a, b)': [any, any, (a, b) => corners((edge, x) => +(edge <= x), a, b)],
    'clamp(a, b, c)': [any, [-4, 0], [0, 4], (a, [low], [high]) => clamp(a, low, high)],
    'saturate(a)': [[-1, 2], (a) => clamp(a, 0, 1)],
    'fract(a)': [any, (a) => sub(a, image(Math.floor, a))],
    'modf(a).fract': [any, exact((x) => x % 1)],
    'modf(a).whole': [any, exact(Math.trunc)],
    'frexp(a).fract': [any, exact((x) => x / 2 ** exponent(x))],
    'T(frexp(a).exp)': [any, exact(exponent)],
    'ldexp(a, I(b))': [any, any, (a, [b]) => mul(a, point(2 ** Math.trunc(b)))],
    'fma(a, b, c)': [any, any, any, (a, b, c) => add(mul(a, b), c)],
    'mix(a, b, c)': [any, any, unit, (a, b, c) => hull(add(mul(a, sub(one, c)), mul(b, c)), add(a, mul(sub(b, a), c)))],
    'smoothstep(a, b, c)': [[-4, -1], [1, 4], [-5, 5], smoothstep],
    'degrees(a)': [any, (a) => mul(a, number(180 / Math.PI))],
    'radians(a)': [any, (a) => mul(a, number(Math.PI / 180))],
    'sqrt(a)': [positive, sqrt],
    'inverseSqrt(a)': [positive, inverseSqrt],
    'exp(a)': [any, exp],
    'exp2(a)': [any, exp2],
    'log(a)': [positive, log],
    'log2(a)': [positive, log2],
    'pow(a, b)': [positive, turn, (a, b) => exp2(mul(b, log2(a)))],
    'sin(a)': [turn, sin],
    'cos(a)': [turn, cos],
    'tan(a)': [[-1.4, 1.4], (a) => div(sin(a), cos(a))],
    'atan(a)': [any, (a) => atan2(a, one)],
    'atan2(a, b)': [any, any, atan2],
    'asin(a)': [unit, (a) => hull(absolute(format.inverseTrig, image(Math.asin, a)), atan2(a, otherSide(a)))],
    'acos(a)': [unit, (a) => hull(absolute(format.inverseTrig, image(Math.acos, a)), atan2(otherSide(a), a))],
    'sinh(a)': [any, sinh],
    'cosh(a)': [any, cosh],
    'tanh(a)': [turn, (a) => hull(absolute(1e-5, image(Math.tanh, a)), div(sinh(a), cosh(a)))],
    'asinh(a)': [turn, (a) => log(add(a, sqrt(add(mul(a, a), one))))],
    'acosh(a)': [[1.1, 9], (a) => log(add(a, sqrt(sub(mul(a, a), one))))],
    'atanh(a)': [unit, (a) => mul(log(div(add(one, a), sub(one, a))), half)],
  };
  if (scalar === 'f32') componentwise['quantizeToF16(a)'] = [any, floatBounds('f16').rounded];

  const splat = (x) => [x, x, x];
  const geometric = {
    'T(dot(a, b))': [any, any, (a, b) => splat(dot(a, b))],
    'T(length(a))': [any, (a) => splat(length(a))],
    'T(distance(a, b))': [any, any, (a, b) => splat(length(a.map((x, i) => sub(x, b[i]))))],
    'normalize(a)': [any, (a) => a.map((x) => div(x, length(a)))],
    'cross(a, b)': [any, any, cross],
    'faceForward(a, b, c)': [
      any,
      any,
      any,
      (a, b, c) => a.map((x) => hull(...dot(b, c).map((d) => (d < 0 ? x : neg(x))))),
    ],
    'reflect(a, b)': [any, unit, (a, b) => a.map((x, i) => sub(x, mul(mul(point(2), dot(b, a)), b[i])))],
    'refract(a, b, c.x)': [unit, unit, [0.1, 0.9], refract],
    'refract(a, b, c.y)': [[0, 0.1], unit, [2, 3], () => splat(point(0))],
    'mat2x3(a, b) * c.xy': [any, any, any, (a, b, c) => rows([a, b]).map((row) => dot(row, c))],
    'c.xy * transpose(mat2x3(a, b))': [any, any, any, (a, b, c) => rows([a, b]).map((row) => dot(row, c))],
    '(mat2x3(a, b) * mat2x2(c.zz, c.xy))[1]': [any, any, any, (a, b, c) => rows([a, b]).map((row) => dot(row, c))],
    '(mat2x3(a, b) * c.x - mat2x3(b, a))[0]': [any, any, any, (a, b, [c]) => a.map((x, i) => sub(mul(x, c), b[i]))],
    // WGSL gives no bound, but small whole numbers leave nothing to round.
    'T(determinant(mat3x3(trunc(a), trunc(b), trunc(c))))': [
      turn,
      turn,
      turn,
      (...columns) => {
        const [a, b, c] = columns.map((column) => column.map(exact(Math.trunc)));
        return splat(dot(a, cross(b, c)));
      },
    ],
  };
  return { componentwise, geometric, rounded };
}
