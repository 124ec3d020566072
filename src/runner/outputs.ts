// What a scenario returns or checkpoints, as values that the tracer can digest, and their layouts.
import { InputError } from '../base/errors.js';
import { unknownName } from '../base/suggest.js';
import { fieldOf } from '../numeric/elements.js';
import { checkLayout, ELEMENT_BYTES } from '../numeric/field.js';
import type { OutputSpec } from '../scenario/types.js';
import type { SeenType } from '../trace/element-types.js';
import type { Tracer, Value } from '../trace/tracer.js';
import { soleScalar } from '../wgsl/reflect.js';
import type { OutputLayout } from './subject.js';

export class OutputReader {
  /** As each name last appeared. Types that shaders give are known only in a survey. */
  readonly layouts: Record<string, OutputLayout> = {};

  constructor(
    private readonly tracer: Tracer,
    private readonly specs: Record<string, OutputSpec>,
  ) {}

  /** `what` names the call for an error. */
  read(outputs: unknown, what: string): Record<string, Value> {
    if (typeof outputs !== 'object' || outputs === null || ArrayBuffer.isView(outputs) || this.tracer.owns(outputs)) {
      throw new InputError(`${what} must be an object of named values, such as { density, mass }.`);
    }
    return Object.fromEntries(Object.entries(outputs).map(([name, output]) => [name, this.valueOf(name, output)]));
  }

  /** A misspelt name would leave its output without its layout, and allow or forbid NaN wrongly. */
  checkSpecNames(): void {
    const stray = Object.keys(this.specs).find((name) => !Object.hasOwn(this.layouts, name));
    if (stray === undefined) return;
    throw new InputError(`In the scenario's outputs: ${unknownName('output', stray, Object.keys(this.layouts))}`);
  }

  private valueOf(name: string, output: unknown): Value {
    if (typeof output === 'object' && output !== null && this.tracer.owns(output)) {
      const buffer = output as GPUBuffer;
      this.describe(name, this.tracer.elementType(buffer), buffer.size - (buffer.size % 4));
      this.addViews(this.layouts[name], buffer);
      return buffer;
    }
    const isNumbers = Array.isArray(output) && output.every((element) => typeof element === 'number');
    if (typeof output !== 'number' && !isNumbers && !ArrayBuffer.isView(output)) {
      throw new InputError(
        `"${name}" is ${describeValue(output)}. An output is a GPUBuffer of this run, a typed array or a number.`,
      );
    }
    const { type, bytes } = fieldOf(name, output as number | ArrayLike<number>);
    this.describe(name, { type }, bytes.length, !ArrayBuffer.isView(output));
    return bytes;
  }

  private addViews(layout: OutputLayout, buffer: GPUBuffer): void {
    layout.views = this.tracer.viewsOf(buffer);
    if (!layout.untyped) return;
    layout.mixed = layout.views.findLast(
      ({ type, start, end }) => end - start === buffer.size && type.kind !== 'buffer' && !soleScalar(type),
    );
  }

  /** Plain numbers are always f64; anything else is bytes, which the scenario may read as it likes. */
  private describe(name: string, seen: SeenType | undefined, byteLength: number, plain = false): void {
    const spec = Object.hasOwn(this.specs, name) ? this.specs[name] : {};
    const declared = plain ? undefined : spec.type;
    const untyped = !declared && (!seen || seen.guessed);
    const layout = { ...spec, type: declared ?? seen?.type ?? 'u32', untyped, declared: declared !== undefined };
    if (declared ?? seen) checkLayout(name, layout, byteLength / ELEMENT_BYTES[layout.type]);
    this.layouts[name] = layout;
  }
}

function describeValue(value: unknown): string {
  if (value instanceof Promise) return 'a promise (is an `await` missing?)';
  if (value instanceof ArrayBuffer) return 'an ArrayBuffer, which has no element type';
  return value === null ? 'null' : `of type ${typeof value}`;
}
