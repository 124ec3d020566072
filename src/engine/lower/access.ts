// Loads, stores and copies, with the hooks that listen to them.
import type { Span } from '../../base/source.js';
import { f16ToBits } from '../../wgsl/operations/primitives.js';
import type { Variable } from '../../wgsl/tree.js';
import { isFloat, leafOf, type ScalarType, scalarSlots, type Type, typeName } from '../../wgsl/types.js';
import { controlCode } from '../control.js';
import type { Code, MemoryAccess } from '../hooks.js';
import type { Pause } from '../steps.js';
import { Bounds } from './bounds.js';
import type { Context, Value } from './context.js';
import {
  holdsArray,
  inMemory,
  inRegisters,
  type MemoryPlace,
  offsetCode,
  type Place,
  partAt,
  STATE,
} from './places.js';
import { kindOf, nanBitsOf, type Scalar } from './scalars.js';

/** Longer arrays are copied and cleared by a loop. */
const MAX_UNROLLED = 8;

export const isScalars = (value: Value): value is readonly Scalar[] => Array.isArray(value);

const isShared = (variable: Variable | undefined): variable is Variable =>
  variable !== undefined && variable.space !== 'function' && variable.space !== 'private';

/** Room for a value that only this invocation sees, until the end of the current block. It starts undefined. */
export function allocate({ builder, own }: Context, type: Type, variable?: Variable): Place {
  if (holdsArray(type)) {
    const origin = { bytes: builder.reserveOwn(type.size), terms: [{ index: own, strideBytes: 4 }] };
    return inMemory(type, STATE, origin, variable);
  }
  const registers = scalarSlots(type).map((slot) => ({
    code: builder.register(kindOf(slot.type)),
    nanBits: isFloat(slot.type) ? builder.register('i') : undefined,
  }));
  return inRegisters(type, registers, variable);
}

/** Zeroes what `allocate` gave. */
export function clear(context: Context, place: Place, span: Span): void {
  const { builder, ops } = context;
  if (place.kind === 'registers') {
    const zeros = scalarSlots(place.type).map(({ type }) => ops.literal(type, 0));
    store(context, place, zeros, span);
    return;
  }
  repeat(context, Math.ceil(place.type.size / 4), 4, (bytes, term) => {
    builder.effect(`${STATE.ints}[${offsetCode(4, place.origin, partAt(place, place.type, bytes, term).address)}]=0;`);
  });
}

/** Constant arrays are tables that all invocations share. */
export function constantPlace({ builder, constants }: Context, type: Type, values: readonly number[]): MemoryPlace {
  let place = constants.get(values);
  if (!place || typeName(place.type) !== typeName(type)) {
    const buffer = new ArrayBuffer(Math.ceil(type.size / 4) * 4);
    const [ints, floats, halves] = [new Int32Array(buffer), new Float32Array(buffer), new Uint16Array(buffer)];
    for (const [index, { type: scalar, offset }] of scalarSlots(type).entries()) {
      if (scalar.scalar === 'f16') halves[offset / 2] = f16ToBits(values[index]);
      else (scalar.scalar === 'f32' ? floats : ints)[offset / 4] = values[index];
    }
    const views = { ints: builder.import(ints), floats: builder.import(floats), halves: builder.import(halves) };
    place = inMemory(type, { ...views, readOnly: true });
    constants.set(values, place);
  }
  return place;
}

export function offerSwitch({ builder }: Context, pause: Pause): void {
  builder.when(builder.derive('u', `${controlCode('switching')}!==0`), () => builder.pause(pause)).disturbs = true;
}

/** Builds an access, with a switch on each side if the options name its span. */
export function withSwitches<Result>(
  context: Context,
  variable: Variable | undefined,
  span: Span,
  build: () => Result,
): Result {
  const named = context.switchAt.some(({ start, end }) => start === span.start && end === span.end);
  if (!named || !isShared(variable)) return build();
  offerSwitch(context, { kind: 'switch', variable });
  const result = build();
  offerSwitch(context, { kind: 'switch', variable });
  return result;
}

/** A scalar or a vector in memory: the unit that hooks see. */
export class Cell {
  readonly scalar: ScalarType;
  /** Into the views of the scalar's width, for each component. */
  readonly indices: Code[];
  /** The bits of each component, as something to read or to assign. */
  readonly words: Code[];
  readonly isHeard: boolean;
  private readonly context: Context;
  private readonly place: MemoryPlace;

  constructor(context: Context, place: MemoryPlace) {
    const { builder, hooks } = context;
    this.isHeard = hooks.access !== undefined && isShared(place.variable);
    this.context = context;
    this.place = place;
    this.scalar = leafOf(place.type) as ScalarType;
    const { size } = this.scalar;
    const offset = offsetCode(size, place.origin, place.address);
    const isVector = place.type.kind === 'vector';
    const first = isVector && offset.startsWith('(') ? builder.compute('i', offset) : offset;
    this.indices = Array.from({ length: place.type.size / size }, (_, at) => (at === 0 ? first : `${first}+${at}|0`));
    this.words = this.indices.map((index) => `${size === 2 ? place.memory.halves : place.memory.ints}[${index}]`);
  }

  /** No other invocation runs between an access and its hook. */
  access<Result>(build: (cell: Cell) => Result): Result {
    return this.isHeard ? this.context.builder.indivisible(() => build(this)) : build(this);
  }

  /** Call it after the access. */
  announce(access: Pick<MemoryAccess, 'span' | 'kind' | 'oldBits' | 'atomic'>): void {
    const { builder, hooks } = this.context;
    const { variable, vector } = this.place;
    if (!hooks.access || !isShared(variable)) return;
    const extentOf = ({ type, address }: MemoryPlace): Pick<MemoryAccess, 'byteLength' | 'offset'> => ({
      byteLength: type.size,
      offset: (unitBytes) => offsetCode(unitBytes, address),
    });
    const holder = access.kind === 'store' && vector ? extentOf(vector) : undefined;
    const { scalar, words: bits } = this;
    builder.hook(hooks.access({ ...access, ...extentOf(this.place), variable, scalar, bits, vector: holder }));
  }
}

/** The scalars and vectors of a place that holds no array, in the order of its flat list. */
function cellsOf(context: Context, place: MemoryPlace): Cell[] {
  const { type } = place;
  if (type.kind === 'struct') {
    return type.members.flatMap((member) => cellsOf(context, partAt(place, member.type, member.offset)));
  }
  if (type.kind !== 'matrix') return [new Cell(context, place)];
  const column = (index: number): Cell => new Cell(context, partAt(place, type.element, index * type.stride));
  return Array.from({ length: type.count }, (_, index) => column(index));
}

function readMemory(context: Context, place: MemoryPlace, span: Span, bounds: Bounds): Scalar[] {
  const { builder, ops } = context;
  const { memory, variable } = place;
  const poll = isShared(variable) ? { span, atomic: false } : undefined;
  const read = (kind: 'i' | 'f', code: Code): Code =>
    memory.readOnly ? builder.compute(kind, code) : builder.read(kind, code, poll);
  const readCell = (cell: Cell): Scalar[] => {
    const scalars = cell.words.map((word, component): Scalar => {
      const bits = read('i', word);
      if (cell.scalar.scalar !== 'f32') return ops.fromWord(cell.scalar, bits);
      return { code: read('f', `${memory.floats}[${cell.indices[component]}]`), bits };
    });
    if (cell.isHeard) bounds.unlessDropped(() => cell.announce({ span, kind: 'load', oldBits: cell.words }));
    return scalars;
  };
  return cellsOf(context, place).flatMap((cell) => cell.access(readCell));
}

function writeMemory(context: Context, place: MemoryPlace, scalars: readonly Scalar[], span: Span): void {
  const { builder, ops } = context;
  let next = 0;
  const writeCell = (cell: Cell): void => {
    const oldBits = cell.isHeard ? cell.words.map((word) => builder.read('i', word)) : [];
    for (const [component, word] of cell.words.entries()) {
      const value = scalars[next++];
      if (cell.scalar.scalar === 'f32' && !value.bits && value.constant === undefined) {
        const [target, { code }] = [`${place.memory.floats}[${cell.indices[component]}]`, value];
        const storeNan = `${word}=${nanBitsOf(cell.scalar, value)};`;
        builder.effect(`if(${code}===${code})${target}=${code};else ${storeNan}`, `${target}!==${code}`);
      } else {
        const bits = ops.toWord(cell.scalar, value);
        builder.effect(`${word}=${bits};`, `${word}!==${bits}`);
      }
    }
    cell.announce({ span, kind: 'store', oldBits });
  };
  for (const cell of cellsOf(context, place)) cell.access(writeCell);
}

/** Loads a place that holds no array. */
export function loadScalars(context: Context, place: Place, span: Span, usedAtOnce = false): Scalar[] {
  const { builder, ops } = context;
  const bounds = new Bounds(context, place, 'load');
  const types = scalarSlots(place.type).map(({ type }) => type);
  const policed = (value: Scalar, index: number): Scalar => bounds.loaded(types[index], value);
  if (place.kind === 'memory') {
    return withSwitches(context, place.variable, span, () => readMemory(context, place, span, bounds)).map(policed);
  }
  const [first, ...others] = place.alternatives;
  return types.map((type, index) => {
    let value = first.scalars[index];
    for (const { when, scalars } of others) value = ops.select(type, value, scalars[index], { code: when as Code });
    if (place.variable && !usedAtOnce) {
      // The variable may change while this value is still in use.
      const nanBits = value.nanBits && builder.read('i', value.nanBits);
      value = { code: builder.read(kindOf(type), value.code), nanBits };
    }
    return policed(value, index);
  });
}

/** The value in a place. It is copied, unless it cannot change or the caller will use it at once. */
export function load(context: Context, place: Place, span: Span, usedAtOnce = false): Value {
  if (place.kind === 'registers' || !holdsArray(place.type)) return loadScalars(context, place, span, usedAtOnce);
  if (usedAtOnce || (place.memory.readOnly && place.guards.length === 0)) return place;
  const snapshot = allocate(context, place.type);
  store(context, snapshot, place, span);
  return snapshot;
}

/** `sourceSpan` is where a value that holds an array is read. */
export function store(context: Context, place: Place, value: Value, span: Span, sourceSpan = span): void {
  if (!isScalars(value)) {
    copy(context, place as MemoryPlace, value as MemoryPlace, span, sourceSpan);
    return;
  }
  const { builder } = context;
  new Bounds(context, place, 'store').unlessDropped(() => {
    if (place.kind === 'memory') {
      withSwitches(context, place.variable, span, () => writeMemory(context, place, value, span));
      return;
    }
    const slots = scalarSlots(place.type);
    for (const { when, scalars } of place.alternatives) {
      const assign = (target: Code, code: Code): void => builder.set(target, when ? `${when}?${code}:${target}` : code);
      for (const [index, { code, nanBits }] of scalars.entries()) {
        assign(code, value[index].code);
        if (nanBits) assign(nanBits, nanBitsOf(slots[index].type, value[index]));
      }
    }
  });
}

/** Goes part by part, so that padding is not touched. */
function copy(context: Context, to: MemoryPlace, from: MemoryPlace, span: Span, sourceSpan: Span): void {
  const copyPart = (...part: [Type, number, Parameters<typeof partAt>[3]?]): void =>
    store(context, partAt(to, ...part), load(context, partAt(from, ...part), sourceSpan, true), span, sourceSpan);
  const { type } = to;
  if (type.kind === 'struct') {
    for (const member of type.members) copyPart(member.type, member.offset);
  } else if (type.kind === 'array') {
    repeat(context, type.count as number, type.stride, (bytes, term) => copyPart(type.element, bytes, term));
  }
}

function repeat(
  { builder }: Context,
  count: number,
  strideBytes: number,
  build: (bytes: number, term?: { index: Code; strideBytes: number }) => void,
): void {
  if (count * strideBytes <= MAX_UNROLLED * 16 && count <= MAX_UNROLLED) {
    for (let index = 0; index < count; index++) build(index * strideBytes);
    return;
  }
  const index = builder.read('i', '0');
  builder.block((done) => {
    const body = builder.collect(() => {
      build(0, { index, strideBytes });
      builder.set(index, `${index}+1|0`);
      builder.when(`${index}===${count}`, () => builder.exit(done));
    });
    builder.add({ kind: 'loop', body });
  });
}
