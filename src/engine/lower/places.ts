// Places: what a reference names, worked out while code is generated. A value with no array in it is a list of scalars
// and a variable of such a type is registers; everything else is in memory.
import type { Span } from '../../base/source.js';
import type { Variable } from '../../wgsl/tree.js';
import {
  firstScalarOf,
  type IndexableType,
  type Member,
  type ScalarType,
  type StructType,
  scalarCount,
  type Type,
} from '../../wgsl/types.js';
import type { Code } from '../hooks.js';
import type { Builder } from './builder.js';
import { integerCode, type Scalar } from './scalars.js';

/** Three views of the same bytes. */
export interface Memory {
  ints: Code;
  floats: Code;
  halves: Code;
  /** Nothing changes it during a dispatch. */
  readOnly: boolean;
}

export const STATE: Memory = { ints: 'stateInts', floats: 'stateFloats', halves: 'stateHalves', readOnly: false };

export interface Address {
  bytes: number;
  terms: readonly { index: Code; strideBytes: number }[];
}

const START: Address = { bytes: 0, terms: [] };

/** An index that may be out of bounds. The place uses it clamped; the access decides what follows. */
export interface Guard {
  outside: Code;
  index: Code;
  length: Code;
  container: Type;
  span: Span;
}

interface PlaceBase {
  type: Type;
  variable?: Variable;
  guards: readonly Guard[];
}

export interface MemoryPlace extends PlaceBase {
  kind: 'memory';
  memory: Memory;
  /** Where the variable starts in the memory, and the place in the variable. */
  origin: Address;
  address: Address;
  /** The bytes from here to the end of the binding or the view, for types that have no fixed size. */
  roomBytes?: Code;
  /** The vector, if this is one of its components. */
  vector?: MemoryPlace;
}

export interface RegisterPlace extends PlaceBase {
  kind: 'registers';
  /** An index that is not constant makes one alternative for each element. Exactly one's `when` holds. */
  alternatives: { when?: Code; scalars: readonly Scalar[] }[];
}

export type Place = MemoryPlace | RegisterPlace;

export function holdsArray(type: Type): boolean {
  return type.kind === 'array' || (type.kind === 'struct' && type.members.some((member) => holdsArray(member.type)));
}

/** The bytes that a binding or a view of this type needs: a runtime-sized array has at least one element. */
export function minimumBytes(type: Type): number {
  if (type.kind === 'array' && type.count === undefined) return type.stride;
  const last = type.kind === 'struct' ? type.members.at(-1) : undefined;
  return last ? Math.max(type.size, last.offset + minimumBytes(last.type)) : type.size;
}

export function inMemory(type: Type, memory: Memory, origin = START, variable?: Variable): MemoryPlace {
  return { kind: 'memory', type, variable, guards: [], memory, origin, address: START };
}

export function inRegisters(type: Type, scalars: readonly Scalar[], variable?: Variable): RegisterPlace {
  return { kind: 'registers', type, variable, guards: [], alternatives: [{ scalars }] };
}

/** The part of a place that starts `bytes` into it, plus `term`. */
export function partAt(place: MemoryPlace, type: Type, bytes: number, term?: Address['terms'][0]): MemoryPlace {
  const { address, roomBytes } = place;
  return {
    ...place,
    type,
    address: { bytes: address.bytes + bytes, terms: term ? [...address.terms, term] : address.terms },
    roomBytes: roomBytes && `${roomBytes}-${bytes}`,
    vector: place.type.kind === 'vector' ? place : undefined,
  };
}

function scalarsAt(place: RegisterPlace, type: Type, first: number): RegisterPlace {
  const end = first + scalarCount(type);
  const alternatives = place.alternatives.map(({ when, scalars }) => ({ when, scalars: scalars.slice(first, end) }));
  return { ...place, type, alternatives };
}

export function memberOf(place: Place, member: Member): Place {
  if (place.kind === 'memory') return partAt(place, member.type, member.offset);
  return scalarsAt(place, member.type, firstScalarOf(place.type as StructType, member));
}

/** The number of elements. */
export function lengthOf(builder: Builder, place: Place): Code {
  const { count, stride } = place.type as IndexableType;
  return count === undefined ? builder.compute('i', `(${(place as MemoryPlace).roomBytes})/${stride}|0`) : `${count}`;
}

/** The index clamped as Dawn clamps it, and a guard unless it is known to be in range. */
export function guardIndex(
  builder: Builder,
  index: Scalar,
  type: ScalarType,
  { length, container, span }: Pick<Guard, 'length' | 'container' | 'span'>,
): { clamped: Code; guards: Guard[] } {
  if (index.max !== undefined && index.max < Number(length)) return { clamped: index.code, guards: [] };
  const outside = builder.compute('b', `${index.code}>>>0>=${length}`);
  const clamped = builder.compute('i', `${outside}?${length}-1|0:${index.code}`);
  return { clamped, guards: [{ outside, index: integerCode(type, index), length, container, span }] };
}

export function elementOf(builder: Builder, place: Place, index: Scalar, indexType: ScalarType, span: Span): Place {
  const container = place.type as IndexableType;
  const { element, stride, count = 0 } = container;
  const at = (position: number): Place =>
    place.kind === 'memory'
      ? partAt(place, element, position * stride)
      : scalarsAt(place, element, position * scalarCount(element));
  if (index.constant !== undefined && index.constant >= 0 && index.constant < count) return at(index.constant);

  const checked = guardIndex(builder, index, indexType, { length: lengthOf(builder, place), container, span });
  const guards = [...place.guards, ...checked.guards];
  if (place.kind === 'memory') {
    return { ...partAt(place, element, 0, { index: checked.clamped, strideBytes: stride }), guards };
  }
  const alternatives = Array.from({ length: count }, (_, position) =>
    (at(position) as RegisterPlace).alternatives.map(({ when, scalars }) => ({
      when: builder.compute('b', `${when ?? true}&&${checked.clamped}===${position}`),
      scalars,
    })),
  );
  return { ...place, type: element, guards, alternatives: alternatives.flat() };
}

/** A buffer's bytes from `offset` on, seen as `type`. A view that does not fit is out of bounds, and starts at 0. */
export function viewOf(
  builder: Builder,
  buffer: MemoryPlace,
  type: Type,
  { offset, size, span }: { offset: Code; size: Code | undefined; span: Span },
): MemoryPlace {
  const room = builder.compute('i', buffer.type.size > 0 ? `${buffer.type.size}` : `${buffer.roomBytes}`);
  const least = minimumBytes(type);
  const aligned = builder.compute('i', `${offset}&${-type.alignment}`);
  const needed = size ? `Math.max(${size}>>>0,${least})` : least;
  const outside = builder.compute('b', `(${aligned}>>>0)+${needed}>${room}`);
  const start = builder.compute('i', `${outside}?0:${aligned}`);
  const index = builder.compute('i', `${start}/${type.alignment}|0`);
  const rest = size ? `${outside}?${room}:${needed}|0` : `${room}-${start}|0`;
  const guard = { outside, index: `(${offset}>>>0)`, length: room, container: buffer.type, span };
  return {
    ...partAt(buffer, type, 0, { index, strideBytes: type.alignment }),
    roomBytes: builder.compute('i', rest),
    guards: [...buffer.guards, guard],
  };
}

/** The sum of addresses, in units of `unitBytes`, rounded down. */
export function offsetCode(unitBytes: number, ...addresses: Address[]): Code {
  const terms = addresses.flatMap((address) => address.terms);
  const bytes = addresses.reduce((sum, address) => sum + address.bytes, 0);
  if (terms.some(({ strideBytes }) => strideBytes % unitBytes !== 0)) {
    return `(${offsetCode(1, ...addresses)}>>${Math.log2(unitBytes)})`;
  }
  const units = Math.floor(bytes / unitBytes);
  if (terms.length === 0) return `${units}`;
  if (terms.length === 1 && units === 0 && terms[0].strideBytes === unitBytes) return terms[0].index;
  const parts = terms.map(({ index, strideBytes }) =>
    strideBytes === unitBytes ? index : `${index}*${strideBytes / unitBytes}`,
  );
  return `(${parts.join('+')}${units === 0 ? '' : `+${units}`}|0)`;
}
