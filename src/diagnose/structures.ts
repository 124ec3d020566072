// What lies where in a buffer, by the types of the shaders that bound it.
import { bytesOf, viewOf } from '../numeric/elements.js';
import type { Field } from '../numeric/field.js';
import type { OutputLayout } from '../runner/subject.js';
import type { BufferView } from '../trace/buffer-views.js';
import { describeOffset } from '../wgsl/reflect.js';
import type { ScalarKind } from '../wgsl/types.js';

/** What a view has at a byte offset: null outside it, and undefined in its padding. */
type ScalarAt = (byteOffset: number) => ScalarKind | undefined | null;

export function scalarFinder({ type, origin, start, end }: BufferView): ScalarAt {
  if (type.kind === 'buffer') return () => null;
  // An output may be nothing but NaN, so the layout of an array's element is worked out once.
  const period = type.kind === 'array' && type.count === undefined ? type.stride : undefined;
  const lookUp = (offset: number): ScalarKind | undefined => describeOffset('', type, offset).scalar;
  const known = new Map<number, ScalarKind | undefined>();
  return (byteOffset) => {
    if (byteOffset < start || byteOffset >= end) return null;
    if (period === undefined) return lookUp(byteOffset - origin);
    const offset = (byteOffset - origin) % period;
    if (!known.has(offset)) known.set(offset, lookUp(offset));
    return known.get(offset);
  };
}

/**
 * Words that hold structures, as two fields: the f32 members, and all else. As integers, floats that differ by round-off
 * would be plainly wrong. Each field has zeros in the other's places, so indices still count words. Others pass unchanged.
 */
export function withFloatsApart(field: Field, layout: OutputLayout | undefined): Field[] {
  if (!layout?.mixed || layout.type !== 'u32' || layout.components || field.type !== 'u32') return [field];
  const scalarAt = scalarFinder(layout.mixed);
  const words = viewOf('u32', field.bytes);
  const [floats, others] = [new Uint32Array(words.length), new Uint32Array(words.length)];
  for (let index = 0; index < words.length; index++) {
    (scalarAt(4 * index) === 'f32' ? floats : others)[index] = words[index];
  }
  return [
    { ...field, name: `${field.name}.floats`, type: 'f32', bytes: bytesOf(floats) },
    { ...field, name: `${field.name}.others`, bytes: bytesOf(others) },
  ];
}
