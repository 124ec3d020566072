// Float arithmetic that a dispatch can vary line by line, with no new compilation. With nothing varied, it gives the
// same bits as plain arithmetic.
import { deriveSeed } from '../../base/random.js';
import type { Primitive } from '../../wgsl/operations/algebra.js';
import { COMPARISONS } from '../../wgsl/operations/primitives.js';
import { isFloat, type ScalarType } from '../../wgsl/types.js';
import type { Code } from '../hooks.js';
import { type FloatSites, FREEDOMS, type Freedom, type Variation } from '../variation.js';
import type { Builder } from './builder.js';
import { type Scalar, ScalarCode } from './scalars.js';

const FORMATS = { f32: { digits: 24, minExponent: -126 }, f16: { digits: 11, minExponent: -14 } };
const SMALLEST_NORMAL = 2 ** FORMATS.f32.minExponent;
/** Takes a power of two into the binade below, whose steps are the smaller ones, and stirs all bits into the low word. */
const JUST_BELOW_ONE = 1 - 2 ** -40 / 3;
const NUDGE_ENTRIES = 2 ** 13;
const MAX_COMPARISONS = 2 ** 12;
const UNFUSED = 1 << FREEDOMS.length;

/** The error of built-ins, in halves of a last place. GPUs do about this well, which is far better than WGSL demands. */
const TRANSCENDENTAL_ERROR = 4;
const nearZero = (result: Code): Code => `4+4/abs(${result})`;
const BUILTIN_ERRORS: Partial<Record<Primitive, (result: Code, a: Code) => Code | number>> = {
  div: () => 3,
  sqrt: () => 3,
  exp: (_, a) => `4+2*abs(${a})`,
  pow: (result) => `4+2*abs(Math.log(abs(${result})))`,
  sin: nearZero,
  cos: nearZero,
  log: nearZero,
  log2: nearZero,
};
const CORRECTLY_ROUNDED = new Set<Primitive>(['add', 'sub', 'mul', 'fma', 'ldexp']);
const ALWAYS_EXACT = new Set<Primitive>(['round', 'rem']);

const nudgeTables = new Map<string, Float64Array>();

/**
 * By a double's sign and exponent and a random bit: just under half a last place, away from zero or towards it. Adding
 * that before rounding picks a neighbour, and leaves an exact result alone. The first entry, -0, changes nothing.
 */
function nudgeTable(scalar: 'f32' | 'f16'): Float64Array {
  const { digits, minExponent } = FORMATS[scalar];
  const entry = (_: unknown, index: number): number => {
    const biased = (index >> 1) & 0x7ff;
    if (biased === 0 || biased === 0x7ff) return -0;
    const sign = ((index >> 12) ^ index) & 1 ? -1 : 1;
    return sign * 2 ** (Math.max(biased - 1023, minExponent) - digits) * (1 - 2 ** -26);
  };
  if (!nudgeTables.has(scalar)) nudgeTables.set(scalar, Float64Array.from({ length: NUDGE_ENTRIES }, entry));
  return nudgeTables.get(scalar) as Float64Array;
}

export class VariedScalarCode extends ScalarCode {
  readonly sites: FloatSites = { lines: new Map(), comparisons: [] };
  private readonly trueCounts = new Float64Array(MAX_COMPARISONS);
  private readonly lineAt: Uint32Array;
  /** The key of the hash, and then for each line a bit for each freedom. */
  private readonly settings: Int32Array;
  private readonly double = new Float64Array(new ArrayBuffer(8));
  private readonly doubleWords = new Int32Array(this.double.buffer);
  /** The unrounded value of each product. */
  private readonly products = new Map<Code, Code>();
  private variation: Variation | undefined;

  constructor(builder: Builder, code: string) {
    super(builder);
    this.lineAt = new Uint32Array(code.length + 1);
    let [line, start] = [1, 0];
    for (const { index } of code.matchAll(/\r\n|\r|\n|$/g)) {
      this.lineAt.fill(line++, start, index + 1);
      start = index + 1;
    }
    this.settings = new Int32Array(new ArrayBuffer(4 * line));
  }

  /** Call before each dispatch. Returns the counts that the dispatch will fill in. */
  prepare(variation: Variation | undefined): Float64Array {
    if (variation !== this.variation) {
      this.variation = variation;
      const freedoms = variation?.freedoms ?? [];
      const bits = FREEDOMS.reduce((sum, freedom, bit) => sum + (freedoms.includes(freedom) ? 1 << bit : 0), 0);
      const unfused = freedoms.includes('rounding') && !freedoms.includes('fusion') ? UNFUSED : 0;
      this.settings[0] = deriveSeed(variation?.seed ?? 0, 'rounding') | 1;
      for (const line of this.sites.lines.keys()) {
        this.settings[line] = variation?.lines?.has(line) === false ? 0 : bits | unfused;
      }
    }
    return this.trueCounts.subarray(0, this.sites.comparisons.length).fill(0);
  }

  override apply(primitive: Primitive, type: ScalarType, ...args: Scalar[]): Scalar {
    const result = super.apply(primitive, type, ...args);
    if (primitive in COMPARISONS && isFloat(type) && result.constant === undefined) this.count(result.code);
    return result;
  }

  protected override inexact(primitive: Primitive, type: ScalarType, args: Scalar[]): Scalar {
    if (ALWAYS_EXACT.has(primitive)) return super.inexact(primitive, type, args);
    const { builder } = this;
    const exact = builder.compute('f', this.unroundedResult(primitive, type, args));
    let nudge = this.nudge(type, this.chosen('rounding'));
    if (!CORRECTLY_ROUNDED.has(primitive)) {
      const error = BUILTIN_ERRORS[primitive]?.(exact, args[0].code) ?? TRANSCENDENTAL_ERROR;
      const isOff = `${this.chosen('builtins')}&&${this.rounded(type, exact)}!==${exact}&&${exact}-${exact}===0`;
      nudge = `(${isOff}?${this.nudge(type, 'true')}*(${error}):${nudge})`;
    }
    const stir = `${builder.import(this.double)}[0]=${exact}*${JUST_BELOW_ONE}`;
    const result = this.flushed(type, this.computed(type, `(${stir},${this.rounded(type, `${exact}+${nudge}`)})`));
    if (primitive === 'mul') this.products.set(result.code, exact);
    return result;
  }

  private unroundedResult(primitive: Primitive, type: ScalarType, args: Scalar[]): Code {
    if (primitive === 'fma') {
      const product = this.unrounded('mul', args);
      const isUnfused = this.setting(`(${this.lineSettings()}&${UNFUSED})!==0`);
      return `(${isUnfused}?${this.rounded(type, product)}:${product})+${args[2].code}`;
    }
    if (primitive !== 'add' && primitive !== 'sub') {
      const operands = args.map((arg) => (arg.bits ? this.flushed(type, arg) : arg));
      return this.unrounded(primitive, operands);
    }
    const fused = args.findLastIndex(({ code }) => this.products.has(code));
    const fuse = ({ code }: Scalar): Scalar => ({
      code: `(${this.chosen('fusion')}?${this.products.get(code)}:${code})`,
    });
    return this.unrounded(primitive, fused < 0 ? args : args.with(fused, fuse(args[fused])));
  }

  /** Reads the double that was stirred last. */
  private nudge(type: ScalarType, isOn: Code): Code {
    const { builder } = this;
    const words = builder.import(this.doubleWords);
    const key = this.setting(`${builder.import(this.settings)}[0]`);
    const mask = this.setting(`${isOn}?${NUDGE_ENTRIES - 1}:0`);
    const table = builder.import(nudgeTable(type.scalar as 'f32' | 'f16'));
    return `${table}[(${words}[1]>>20<<1|imul(${words}[0],${key})>>>31)&${mask}]`;
  }

  private flushed(type: ScalarType, value: Scalar): Scalar {
    if (type.scalar !== 'f32') return value;
    const { code } = value;
    const limit = this.setting(`${this.chosen('flush')}?${SMALLEST_NORMAL}:0`);
    return this.computed(type, `abs(${code})<${limit}?${code}*0:${code}`);
  }

  private chosen(freedom: Freedom): Code {
    return this.setting(`(${this.lineSettings()}&${1 << FREEDOMS.indexOf(freedom)})!==0`);
  }

  private lineSettings(): Code {
    const line = this.lineAt[this.span.start];
    this.sites.lines.set(line, this.span);
    return `${this.builder.import(this.settings)}[${line}]`;
  }

  private setting(code: Code): Code {
    return this.builder.derive('u', code);
  }

  private count(condition: Code): void {
    const { comparisons } = this.sites;
    if (!comparisons.includes(this.span) && comparisons.length < MAX_COMPARISONS) comparisons.push(this.span);
    const index = comparisons.indexOf(this.span);
    if (index >= 0) this.builder.effect(`if(${condition})${this.builder.import(this.trueCounts)}[${index}]++;`);
  }
}
