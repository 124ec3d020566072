// Finding NaN in an output. Padding and integers may have the same bits, and the shaders' types tell them apart.
import { numbersOf, viewOf } from '../numeric/elements.js';
import { ELEMENT_BYTES, elementLabel, type Field, type FloatType, isFloat } from '../numeric/field.js';
import type { OutputLayout } from '../runner/subject.js';
import type { BufferView } from '../trace/buffer-views.js';
import { describeOffset, soleScalar } from '../wgsl/reflect.js';
import type { Type } from '../wgsl/types.js';
import { scalarFinder } from './structures.js';

export interface NaNs {
  count: number;
  /** The first, if there is any. */
  element?: string;
  /** Whether padding or integers have the bits of one. */
  lookalikes: boolean;
}

type FloatTest = (byteOffset: number, type: FloatType) => boolean;

export function findNaNs(field: Field, layout: OutputLayout): NaNs {
  const { views = [], declared, untyped, mixed } = layout;
  const own = isFloat(field.type) && !untyped ? [field.type] : [];
  const isFloatAt = declared ? declaredFloats(views) : seenFloats(views, mixed === undefined);
  let lookalikes = false;
  let count = 0;
  let first = Infinity;
  for (const type of mixed ? new Set(floatsIn(mixed.type)) : own) {
    const values = type === 'f32' ? viewOf(type, field.bytes) : numbersOf({ type, bytes: field.bytes });
    for (let index = 0; index < values.length; index++) {
      if (!Number.isNaN(values[index])) continue;
      const byteOffset = index * ELEMENT_BYTES[type];
      if (isFloatAt(byteOffset, type)) {
        count++;
        first = Math.min(first, byteOffset);
      } else lookalikes = true;
    }
  }
  if (count === 0) return { count, lookalikes };
  const element = mixed
    ? describeOffset(field.name, mixed.type, first - mixed.origin).path
    : elementLabel(field, first / ELEMENT_BYTES[field.type]);
  return { count, element, lookalikes };
}

function floatsIn(type: Type): FloatType[] {
  if (type.kind === 'struct') return type.members.flatMap((member) => floatsIn(member.type));
  if ('element' in type) return floatsIn(type.element);
  return type.kind === 'scalar' && (type.scalar === 'f32' || type.scalar === 'f16') ? [type.scalar] : [];
}

/** The last shader to write a scalar there decides, or else the last to read one. */
function seenFloats(views: readonly BufferView[], whereUnseen: boolean): FloatTest {
  const ranked = views.toReversed().sort((a, b) => Number(b.writes) - Number(a.writes));
  const finders = ranked.map(scalarFinder);
  return (byteOffset, type) => {
    let isPadding = false;
    for (const scalarAt of finders) {
      const scalar = scalarAt(byteOffset);
      if (scalar) return scalar === type;
      isPadding ||= scalar === undefined;
    }
    return whereUnseen && !isPadding;
  };
}

/** The declaration stands, except where every shader has padding, or an integer beside the floats of a structure. */
function declaredFloats(views: readonly BufferView[]): FloatTest {
  const finders = views.map((view): ((byteOffset: number) => boolean | null) => {
    const scalarAt = scalarFinder(view);
    const mayHideFloats = view.castsFloats || soleScalar(view.type) !== undefined;
    return (byteOffset) => {
      const scalar = scalarAt(byteOffset);
      if (scalar === null) return null;
      return scalar !== undefined && (mayHideFloats || scalar === 'f32' || scalar === 'f16');
    };
  });
  return (byteOffset) => {
    const answers = finders.map((isFloatAt) => isFloatAt(byteOffset));
    return answers.includes(true) || !answers.includes(false);
  };
}
