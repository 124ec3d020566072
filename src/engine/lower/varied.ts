// Float arithmetic that a dispatch can vary line by line, with no new compilation. With nothing varied, it gives the
// same bits as plain arithmetic.
import { deriveSeed } from '../../base/random.js';
import type { Primitive } from '../../wgsl/operations/algebra.js';
import { COMPARISONS } from '../../wgsl/operations/primitives.js';
import { isFloat, type ScalarType } from '../../wgsl/types.js';
import type { Code } from '../hooks.js';
import { type FloatSites, FREEDOMS, type Freedom, type TalliedSite, type Variation } from '../variation.js';
import type { Builder } from './builder.js';
import { type Scalar, ScalarCode } from './scalars.js';

const FORMATS = { f32: { digits: 24, minExponent: -126 }, f16: { digits: 11, minExponent: -14 } };
const SMALLEST_NORMAL = 2 ** FORMATS.f32.minExponent;
const NUDGE_ENTRIES = 2 ** 13;
const MAX_TALLIED = 2 ** 15;
const UNFUSED = 1 << FREEDOMS.length;
const SETTING = { key: 0, tally: 1, lines: 2 } as const;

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

const isPowerOfTwo = ({ constant }: Scalar): boolean =>
  constant !== undefined && Number.isInteger(Math.log2(Math.abs(constant)));

const nudgeTables = new Map<string, Float64Array>();

/**
 * By a double's sign and exponent and a random bit: just under half a last place, away from zero or towards it. Adding
 * that before rounding picks a neighbour, and leaves an exact result alone. The first two entries, -0, change nothing.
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
  readonly sites: FloatSites = { lines: new Map(), tallied: [] };
  private readonly tallies = new Float64Array(2 * MAX_TALLIED);
  private readonly tallySlots = new Map<string, number>();
  private readonly lineAt: Uint32Array;
  /** See `SETTING`. Each line's word has a bit for each freedom. */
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
    this.settings = new Int32Array(new ArrayBuffer(4 * (SETTING.lines + line)));
  }

  /** Call before each dispatch. Returns the tallies that the dispatch will fill in. */
  prepare(variation: Variation | undefined): Float64Array {
    if (variation !== this.variation) {
      this.variation = variation;
      const freedoms = variation?.freedoms ?? [];
      const bits = FREEDOMS.reduce((sum, freedom, bit) => sum + (freedoms.includes(freedom) ? 1 << bit : 0), 0);
      const unfused = freedoms.includes('rounding') && !freedoms.includes('fusion') ? UNFUSED : 0;
      const seed = variation?.seed ?? 0;
      // Negating the key turns over the top bit of every hash.
      this.settings[SETTING.key] = (deriveSeed(Math.floor(seed / 2), 'rounding') | 1) * (seed % 2 === 0 ? 1 : -1);
      this.settings[SETTING.tally] = variation?.tally ? 1 : 0;
      for (const line of this.sites.lines.keys()) {
        this.settings[SETTING.lines + line] = variation?.lines?.has(line) === false ? 0 : bits | unfused;
      }
    }
    return this.tallies.subarray(0, 2 * this.sites.tallied.length).fill(0);
  }

  override apply(primitive: Primitive, type: ScalarType, ...args: Scalar[]): Scalar {
    const result = super.apply(primitive, type, ...args);
    if (!isFloat(type) || result.constant !== undefined) return result;
    if (primitive in COMPARISONS) this.tally('comparison', 'true', '1', `${result.code}?1:0`);
    if (['add', 'sub', 'fma'].includes(primitive) && !args.some(({ isZero }) => isZero)) {
      const { code } = result;
      this.tally('sum', `${code}-${code}===0`, `abs(${args[args.length - 1].code})`, `abs(${code})`);
    }
    return result;
  }

  protected override inexact(primitive: Primitive, type: ScalarType, args: Scalar[]): Scalar {
    if (ALWAYS_EXACT.has(primitive)) return super.inexact(primitive, type, args);
    const { builder } = this;
    const exact = builder.compute('d', this.unroundedResult(primitive, type, args));
    if (primitive === 'mul' && args.some(isPowerOfTwo)) {
      return this.flushed(type, this.computed(type, this.rounded(type, exact)));
    }
    // V8 throws away optimised code when it first reaches an operation, so settings choose only between values.
    let nudge = this.nudge(type, this.chosen('rounding'));
    if (!CORRECTLY_ROUNDED.has(primitive)) {
      const error = builder.compute('d', `${BUILTIN_ERRORS[primitive]?.(exact, args[0].code) ?? TRANSCENDENTAL_ERROR}`);
      const isOff = `${this.rounded(type, exact)}!==${exact}&&${this.chosen('builtins')}`;
      nudge = `${this.nudge(type, `(${this.chosen('rounding')}||${this.chosen('builtins')})`)}*(${isOff}?${error}:1)`;
    }
    const stored = `${builder.import(this.double)}[0]=${exact}`;
    const rounded = this.computed(type, `(${stored},${this.rounded(type, `${exact}+${nudge}`)})`);
    const result = primitive === 'add' || primitive === 'sub' ? rounded : this.flushed(type, rounded);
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

  /** Reads the double that was stored last. */
  private nudge(type: ScalarType, isOn: Code): Code {
    const { builder } = this;
    const words = builder.import(this.doubleWords);
    const key = this.setting(this.settingAt(SETTING.key));
    const mask = this.setting(`${isOn}?${NUDGE_ENTRIES - 2}:0`);
    const table = builder.import(nudgeTable(type.scalar as 'f32' | 'f16'));
    // Subtracting 1 takes a power of two into the binade below, whose steps are the smaller ones.
    const binade = `${words}[1]-1>>19&${mask}`;
    return `${table}[${binade}^imul(${words}[0]^${words}[1]<<12,${key})>>>31]`;
  }

  private flushed(type: ScalarType, value: Scalar): Scalar {
    if (type.scalar !== 'f32') return value;
    const { code } = value;
    const limit = this.setting(`${this.chosen('flush')}?${SMALLEST_NORMAL}:0`);
    return this.computed(type, `abs(${code})<${limit}?0:${code}`);
  }

  private chosen(freedom: Freedom): Code {
    return this.setting(`(${this.lineSettings()}&${1 << FREEDOMS.indexOf(freedom)})!==0`);
  }

  private lineSettings(): Code {
    const line = this.lineAt[this.span.start];
    this.sites.lines.set(line, this.span);
    return this.settingAt(SETTING.lines + line);
  }

  private settingAt(index: number): Code {
    return `${this.builder.import(this.settings)}[${index}]`;
  }

  private setting(code: Code): Code {
    return this.builder.derive('u', code);
  }

  private tally(kind: TalliedSite['kind'], condition: Code, whole: Code, part: Code): void {
    const { builder, span, sites, tallySlots } = this;
    const key = `${kind} ${span.start} ${span.end}`;
    if (!tallySlots.has(key) && tallySlots.size < MAX_TALLIED)
      tallySlots.set(key, sites.tallied.push({ kind, span }) - 1);
    const slot = tallySlots.get(key);
    if (slot === undefined) return;
    const [isOn, tallies] = [this.setting(`${this.settingAt(SETTING.tally)}!==0`), builder.import(this.tallies)];
    builder.effect(
      `if(${isOn}&&${condition}){${tallies}[${2 * slot}]+=${whole};${tallies}[${2 * slot + 1}]+=${part};}`,
    );
  }
}
