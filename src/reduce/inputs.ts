// Checks a reduction's inputs, and brings every kind of buffer input to one form.
import { InputError } from '../base/errors.js';
import { nameOf, USAGE } from './buffers.js';
import type { BoxInput, BufferInput, ExpressionInput, RangeInput, Reduction, Triple } from './types.js';

/** The most whose exact bins fit in the workgroup memory that every device has. */
const MAX_TERMS = 112;

/** Element (x, y, z) is at `start + dot((x, y, z), pitches)`. */
export interface View {
  buffer: GPUBuffer;
  start: number;
  pitches: Triple;
}

export interface Source {
  extent: Triple;
  /** One, two for a dot product, or none for an expression. */
  views: View[];
  expression?: ExpressionInput;
  /** Values for each element. */
  terms: number;
}

export function volume([x, y, z]: Triple): number {
  return x * y * z;
}

export function isBuffer(value: object): value is GPUBuffer {
  return 'usage' in value;
}

export function checkInteger(name: string, value: number, min: number, max: number): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new InputError(`\`${name}\` must be a whole number from ${min} to ${max}, not ${value}.`);
}

/** A misspelt key would be passed over, and give the sum of other values. */
export function checkKeys(what: string, given: object, known: readonly string[]): void {
  const stray = Object.keys(given).find((key) => !known.includes(key));
  if (stray !== undefined) throw new InputError(`${what} has no \`${stray}\`. It takes: ${known.join(', ')}.`);
}

export function checkStorage(buffer: GPUBuffer): void {
  if (!(buffer.usage & USAGE.storage)) throw new InputError(`A reduction needs STORAGE usage on ${nameOf(buffer)}.`);
}

export function byAxis(value: (axis: number) => number): Triple {
  return [value(0), value(1), value(2)];
}

function densePitches([x, y]: Triple): Triple {
  return [1, x, x * y];
}

function boxBounds({ shape, ghost, origin, extent }: BoxInput): { origin: Triple; extent: Triple } {
  if (ghost === undefined) {
    const corner = byAxis((axis) => checkInteger(`origin[${axis}]`, origin?.[axis] ?? 0, 0, shape[axis]));
    const room = byAxis((axis) => shape[axis] - corner[axis]);
    return {
      origin: corner,
      extent: byAxis((axis) => checkInteger(`extent[${axis}]`, (extent ?? room)[axis], 0, room[axis])),
    };
  }
  if (origin || extent) throw new InputError('A box takes either `ghost`, or `origin` and `extent`, but not both.');
  const layers = byAxis((axis) =>
    checkInteger(`ghost[${axis}]`, typeof ghost === 'number' ? ghost : ghost[axis], 0, Math.floor(shape[axis] / 2)),
  );
  return { origin: layers, extent: byAxis((axis) => shape[axis] - 2 * layers[axis]) };
}

function resolveBuffer(given: BufferInput): { extent: Triple; view: View; isBox: boolean } {
  if (!given || typeof given !== 'object' || !(isBuffer(given) || (given.buffer && isBuffer(given.buffer)))) {
    throw new InputError("A reduction's input must be a GPUBuffer, or an object with one as `buffer`.");
  }
  const input: RangeInput | BoxInput = isBuffer(given) ? { buffer: given } : given;
  const { buffer } = input;
  checkStorage(buffer);
  const capacity = Math.floor(buffer.size / 4);
  const start = checkInteger('start', input.start ?? 0, 0, capacity);
  if (!('shape' in input)) {
    if ('ghost' in input || 'origin' in input || 'extent' in input) throw new InputError('A box needs a `shape`.');
    checkKeys('A range', input, ['buffer', 'start', 'count']);
    const count = checkInteger('count', input.count ?? capacity - start, 0, capacity - start);
    return { extent: [count, 1, 1], view: { buffer, start, pitches: [1, 0, 0] }, isBox: false };
  }
  checkKeys('A box', input, ['buffer', 'start', 'shape', 'ghost', 'origin', 'extent']);
  const shape = byAxis((axis) => checkInteger(`shape[${axis}]`, input.shape[axis], 0, 2 ** 32));
  if (volume(shape) > capacity - start) {
    throw new InputError(
      `A ${shape.join(' × ')} array from element ${start} does not fit in ${nameOf(buffer)}, which holds ${capacity} values.`,
    );
  }
  const { origin, extent } = boxBounds(input);
  const pitches = densePitches(shape);
  return { extent, view: { buffer, start: start + offsetOf(origin, pitches), pitches }, isBox: true };
}

export function offsetOf([x, y, z]: Triple, pitches: Triple): number {
  return x * pitches[0] + y * pitches[1] + z * pitches[2];
}

function resolveBuffers(inputs: BufferInput[]): Source {
  const resolved = inputs.map(resolveBuffer);
  const { extent } = resolved.find(({ isBox }) => isBox) ?? resolved[0];
  const views = resolved.map((input) => {
    if (input.isBox ? input.extent.join() !== extent.join() : volume(input.extent) !== volume(extent)) {
      const sizes = resolved.map((each) => (each.isBox ? each.extent.join(' × ') : each.extent[0]));
      throw new InputError(`A dot product needs inputs of one size, but they have ${sizes.join(' and ')} values.`);
    }
    // A range beside a box is read as a dense array of the same extents.
    return input.isBox ? input.view : { ...input.view, pitches: densePitches(extent) };
  });
  return { extent, views, terms: 1 };
}

function resolveExpression(expression: ExpressionInput, terms: number): Source {
  if (typeof expression?.wgsl !== 'string')
    throw new InputError('Many sums need an expression: { wgsl, count, terms }.');
  const count = checkInteger('count', expression.count, 0, 2 ** 32);
  return { extent: [count, 1, 1], views: [], expression, terms: checkInteger('terms', terms, 1, MAX_TERMS) };
}

export function resolveSource(reduction: Reduction): Source {
  if (reduction.operation === 'dot') return resolveBuffers([reduction.input, reduction.other]);
  if (reduction.operation === 'sums') return resolveExpression(reduction.input, reduction.input?.terms);
  const { input } = reduction;
  return input && typeof input === 'object' && 'wgsl' in input ? resolveExpression(input, 1) : resolveBuffers([input]);
}
