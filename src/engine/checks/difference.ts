// How the results of two trials differ, variable by variable.
import { getFloat16 } from '@petamoriken/float16';
import type { Binding } from '../../base/launch.js';
import type { Difference } from '../../base/launch-findings.js';
import { dataViewOf } from '../../numeric/elements.js';
import { cellIndices } from '../../numeric/field.js';
import { formatValue } from '../../numeric/floats.js';
import { texelFormat } from '../../numeric/texel.js';
import { floatAtomics } from '../../wgsl/float-atomics.js';
import { describeOffset, soleScalar } from '../../wgsl/reflect.js';
import type { Variable } from '../../wgsl/tree.js';
import { SCALARS, type ScalarKind } from '../../wgsl/types.js';
import { bytesOfBinding, type Trial, type Trials } from './trials.js';

export interface VariableDifference {
  variable: Variable;
  /** The scalars that differ, as each result has them. */
  values: [number[], number[]];
  /** The spacing of floats at 1, for the coarsest type among them; 0 if any is an integer. */
  epsilon: number;
  /** Infinite where only one value is finite. */
  maxAbsolute: number;
  /** The largest finite magnitude among `values`. */
  magnitude: number;
  /** The scalar that differs most. */
  worst: { element: string; values: [string, string] };
}

type Visitor = (position: number, kind: ScalarKind, a: number, b: number) => void;

export const EPSILON: Partial<Record<ScalarKind, number>> = { f32: 2 ** -23, f16: 2 ** -10 };

export const READERS: Record<ScalarKind, (view: DataView, byteOffset: number) => number> = {
  f32: (view, at) => view.getFloat32(at, true),
  f16: (view, at) => getFloat16(view, at, true),
  i32: (view, at) => view.getInt32(at, true),
  u32: (view, at) => view.getUint32(at, true),
  bool: (view, at) => view.getUint32(at, true),
};

/** Gives the type of the scalar at a byte offset: undefined in padding, and `u32` where the bytes have no type. */
export function scalarKinds({ name, type }: Variable): (byteOffset: number) => ScalarKind | undefined {
  const sole = type.kind === 'buffer' ? 'u32' : soleScalar(type);
  return (byteOffset) => sole ?? describeOffset(name, type, byteOffset).scalar;
}

/** Names the scalar at a byte offset, or the texel at an index. */
export function elementName(variable: Variable, binding: Binding | undefined, position: number): string {
  if (binding?.resource.kind !== 'texture') return describeOffset(variable.name, variable.type, position).path;
  const { size } = binding.resource.levels[0];
  return `${variable.name}[${cellIndices(size, position)
    .slice(0, size[2] > 1 ? 3 : 2)
    .join(', ')}]`;
}

/** Whether a word looks like a float. Small integers have no exponent bits, and small negative ones have all of them. */
const isNormalOrZero = (value: number): boolean =>
  value === 0 || (Math.abs(value) >= 2 ** -126 && Number.isFinite(value));

function visitBuffer(variable: Variable, a: Uint8Array, b: Uint8Array, wordsAsFloats: boolean, visit: Visitor): void {
  const kindAt = scalarKinds(variable);
  const [viewA, viewB] = [a, b].map(dataViewOf);
  for (let half = 0; half + 2 <= a.length; half += 2) {
    if (viewA.getUint16(half) === viewB.getUint16(half)) continue;
    let kind = kindAt(half) ?? 'u32';
    const { size } = SCALARS[kind];
    const at = half - (half % size);
    if (wordsAsFloats && size === 4 && [viewA, viewB].every((view) => isNormalOrZero(READERS.f32(view, at)))) {
      kind = 'f32';
    }
    visit(at, kind, READERS[kind](viewA, at), READERS[kind](viewB, at));
    half = at + size - 2;
  }
}

function visitTexture(formatName: string, a: Uint8Array, b: Uint8Array, visit: Visitor): void {
  const format = texelFormat(formatName);
  const [texelA, texelB] = [new Float64Array(4), new Float64Array(4)];
  for (let at = 0; format && at < a.length; at += format.byteLength) {
    format.decode(a, at, texelA);
    format.decode(b, at, texelB);
    const kind = formatName.endsWith('16float') ? 'f16' : format.kind;
    for (let channel = 0; channel < 4; channel++) {
      if (!Object.is(texelA[channel], texelB[channel])) {
        visit(at / format.byteLength, kind, texelA[channel], texelB[channel]);
      }
    }
  }
}

function compareVariable(
  variable: Variable,
  a: Binding,
  b: Binding,
  wordsAsFloats: boolean,
  signedZeros: boolean,
): VariableDifference[] {
  const [bytesA, bytesB] = [a, b].map(bytesOfBinding);
  if (Buffer.compare(bytesA, bytesB) === 0) return [];
  const values: VariableDifference['values'] = [[], []];
  let worst = { gap: -1, position: 0, kind: 'u32' as ScalarKind, index: 0 };
  let epsilon = Number.MIN_VALUE;
  let magnitude = 0;
  const visit: Visitor = (position, kind, valueA, valueB) => {
    if (Object.is(valueA, valueB) || (valueA === valueB && !signedZeros)) return;
    const gap = Math.abs(valueA - valueB) || Infinity;
    if (gap > worst.gap) worst = { gap, position, kind, index: values[0].length };
    if (gap < Infinity) magnitude = Math.max(magnitude, Math.abs(valueA), Math.abs(valueB));
    epsilon = epsilon && EPSILON[kind] ? Math.max(epsilon, EPSILON[kind]) : 0;
    values[0].push(valueA);
    values[1].push(valueB);
  };
  if (a.resource.kind === 'texture') visitTexture(a.resource.format, bytesA, bytesB, visit);
  else visitBuffer(variable, bytesA, bytesB, wordsAsFloats, visit);
  if (values[0].length === 0) return [];
  const text = (side: number[]): string => formatValue(side[worst.index], worst.kind === 'bool' ? 'u32' : worst.kind);
  const element = elementName(variable, a, worst.position);
  const texts: [string, string] = [text(values[0]), text(values[1])];
  return [{ variable, values, epsilon, maxAbsolute: worst.gap, magnitude, worst: { element, values: texts } }];
}

/** WGSL promises neither the sign of a zero nor the payload of a NaN, so they are passed over. */
export function compareTrials(
  { written, subject }: Trials,
  a: Trial,
  b: Trial,
  signedZeros = false,
): VariableDifference[] {
  if (a.hung || b.hung) return [];
  const floats = floatAtomics(subject.program);
  return written.flatMap(({ variable }, at) =>
    compareVariable(variable, a.result[at], b.result[at], subject.exchangesFloats || floats.has(variable), signedZeros),
  );
}

/** For trials that differ only in their schedule. A zero whose sign follows the schedule changes a run's digest too. */
export function compareSchedules(trials: Trials, a: Trial, b: Trial): VariableDifference[] {
  const differences = compareTrials(trials, a, b);
  return differences.length > 0 ? differences : compareTrials(trials, a, b, true);
}

/** Whether floats differ by no more than two orders of adding `terms` numbers can, with partial sums up to `peak`. */
export function isRoundOff({ maxAbsolute, epsilon, magnitude }: VariableDifference, terms: number, peak = 0): boolean {
  return maxAbsolute <= epsilon * terms * Math.max(magnitude, peak);
}

export function isPermutation({ values }: VariableDifference): boolean {
  const [a, b] = values.map((side) => Float64Array.from(side).sort());
  return a.every((value, index) => Object.is(value, b[index]));
}

/** One or more differences as a finding gives them. */
export function summarize(differences: readonly VariableDifference[]): Difference {
  const relative = ({ maxAbsolute, magnitude }: VariableDifference): number => maxAbsolute / magnitude;
  const largest = differences.reduce((a, b) => (relative(b) > relative(a) ? b : a));
  const finite = (value: number): number | null => (Number.isFinite(value) ? value : null);
  return {
    ...largest.worst,
    differing: differences.reduce((sum, { values }) => sum + values[0].length, 0),
    maxAbsolute: finite(largest.maxAbsolute),
    maxRelative: finite(relative(largest)),
  };
}
