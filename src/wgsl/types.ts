// WGSL's types and their memory layout. Sizes, alignments, strides and offsets are in bytes.

import { roundUp } from '../numeric/multiples.js';

export type ScalarKind = 'bool' | 'i32' | 'u32' | 'f32' | 'f16';
export type AddressSpace = 'function' | 'private' | 'workgroup' | 'uniform' | 'storage' | 'immediate' | 'handle';
export type Access = 'read' | 'write' | 'read_write';
export type TextureDimension = '1d' | '2d' | '2d_array' | '3d' | 'cube' | 'cube_array';

interface Layout {
  /** A runtime-sized array counts as empty here. */
  size: number;
  alignment: number;
}

/** There is one object for each scalar type, so they can be compared with `===`. */
export interface ScalarType extends Layout {
  kind: 'scalar';
  scalar: ScalarKind;
  /** Marks the 64-bit types of constant expressions, which become `scalar` by default. Never in a `Program`. */
  abstract?: true;
}

export interface VectorType extends Layout {
  kind: 'vector';
  element: ScalarType;
  count: number;
  stride: number;
}

/** Laid out and indexed as `count` columns. */
export interface MatrixType extends Layout {
  kind: 'matrix';
  element: VectorType;
  count: number;
  stride: number;
}

export interface ArrayType extends Layout {
  kind: 'array';
  element: Type;
  /** Undefined for a runtime-sized array. */
  count: number | undefined;
  stride: number;
}

export interface Member {
  name: string;
  type: Type;
  offset: number;
}

export interface StructType extends Layout {
  kind: 'struct';
  name: string;
  members: Member[];
}

export interface AtomicType extends Layout {
  kind: 'atomic';
  element: ScalarType;
}

/** Untyped bytes, reached through `bufferView`. A size of 0 means that the binding decides. */
export interface BufferType extends Layout {
  kind: 'buffer';
}

export interface PointerType extends Layout {
  kind: 'pointer' | 'reference';
  space: AddressSpace;
  access: Access;
  store: Type;
}

export interface TextureType extends Layout {
  kind: 'texture';
  /** As in the source, such as `texture_storage_2d`. */
  name: string;
  flavor: 'sampled' | 'depth' | 'storage' | 'external';
  dimension: TextureDimension;
  multisampled: boolean;
  /** The scalar type of a texel's channels in the shader. */
  channel: ScalarType;
  /** Storage textures only. */
  format?: GPUTextureFormat;
  access: Access;
}

export interface SamplerType extends Layout {
  kind: 'sampler';
}

export interface VoidType extends Layout {
  kind: 'void';
}

export type IndexableType = VectorType | MatrixType | ArrayType;
export type Type =
  | ScalarType
  | IndexableType
  | StructType
  | AtomicType
  | BufferType
  | PointerType
  | TextureType
  | SamplerType
  | VoidType;

export const NO_LAYOUT: Layout = { size: 0, alignment: 1 };
export const VOID: VoidType = { kind: 'void', ...NO_LAYOUT };
export const BOOL: ScalarType = { kind: 'scalar', scalar: 'bool', size: 4, alignment: 4 };
export const I32: ScalarType = { kind: 'scalar', scalar: 'i32', size: 4, alignment: 4 };
export const U32: ScalarType = { kind: 'scalar', scalar: 'u32', size: 4, alignment: 4 };
export const F32: ScalarType = { kind: 'scalar', scalar: 'f32', size: 4, alignment: 4 };
export const F16: ScalarType = { kind: 'scalar', scalar: 'f16', size: 2, alignment: 2 };
export const ABSTRACT_INT: ScalarType = { ...I32, abstract: true };
export const ABSTRACT_FLOAT: ScalarType = { ...F32, abstract: true };
export const SCALARS: Record<ScalarKind, ScalarType> = { bool: BOOL, i32: I32, u32: U32, f32: F32, f16: F16 };

export function isFloat(type: ScalarType): boolean {
  return type.scalar === 'f32' || type.scalar === 'f16';
}

export function isInteger(type: ScalarType): boolean {
  return type.scalar === 'i32' || type.scalar === 'u32';
}

export function vectorOf(element: ScalarType, count: number): VectorType {
  const stride = element.size;
  return { kind: 'vector', element, count, stride, size: count * stride, alignment: (count === 2 ? 2 : 4) * stride };
}

export function matrixOf(scalar: ScalarType, columns: number, rows: number): MatrixType {
  const element = vectorOf(scalar, rows);
  const stride = element.alignment;
  return { kind: 'matrix', element, count: columns, stride, size: columns * stride, alignment: stride };
}

export function arrayOf(element: Type, count: number | undefined): ArrayType {
  const stride = roundUp(element.size, element.alignment);
  return { kind: 'array', element, count, stride, size: (count ?? 0) * stride, alignment: element.alignment };
}

/** `size` and `alignment` are what `@size` and `@align` ask for. */
export function structOf(name: string, fields: ({ name: string; type: Type } & Partial<Layout>)[]): StructType {
  let end = 0;
  let alignment = 1;
  const members = fields.map((field): Member => {
    const fieldAlignment = field.alignment ?? field.type.alignment;
    const offset = roundUp(end, fieldAlignment);
    end = offset + (field.size ?? field.type.size);
    alignment = Math.max(alignment, fieldAlignment);
    return { name: field.name, type: field.type, offset };
  });
  return { kind: 'struct', name, members, size: roundUp(end, alignment), alignment };
}

export function pointerTo(kind: PointerType['kind'], space: AddressSpace, access: Access, store: Type): PointerType {
  return { kind, space, access, store, size: 0, alignment: 1 };
}

/** How many scalars a value holds. Values are passed around as flat lists of them: by member, element and column. */
export function scalarCount(type: Type): number {
  switch (type.kind) {
    case 'scalar':
    case 'atomic':
      return 1;
    case 'vector':
    case 'matrix':
    case 'array':
      return (type.count ?? 0) * scalarCount(type.element);
    case 'struct':
      return type.members.reduce((sum, member) => sum + scalarCount(member.type), 0);
    default:
      return 0;
  }
}

/** Where a member starts in its struct's flat list of scalars. */
export function firstScalarOf(type: StructType, member: Member): number {
  const before = type.members.slice(0, type.members.indexOf(member));
  return before.reduce((sum, earlier) => sum + scalarCount(earlier.type), 0);
}

export interface ScalarSlot {
  type: ScalarType;
  offset: number;
}

/** The type and byte offset of each scalar in the flat list. An atomic counts as its integer. */
export function scalarSlots(type: Type, offset = 0, slots: ScalarSlot[] = []): ScalarSlot[] {
  if (type.kind === 'scalar') slots.push({ type, offset });
  else if (type.kind === 'atomic') slots.push({ type: type.element, offset });
  else if (type.kind === 'struct') {
    for (const member of type.members) scalarSlots(member.type, offset + member.offset, slots);
  } else if ('stride' in type) {
    for (let i = 0; i < (type.count ?? 0); i++) scalarSlots(type.element, offset + i * type.stride, slots);
  }
  return slots;
}

/** The scalar type under any vectors, matrices, arrays and atomics. */
export function leafOf(type: Type): ScalarType | undefined {
  if (type.kind === 'scalar') return type;
  return 'element' in type ? leafOf(type.element) : undefined;
}

/** The type as WGSL spells it. */
export function typeName(type: Type): string {
  switch (type.kind) {
    case 'scalar':
      return type.abstract ? `abstract ${isFloat(type) ? 'float' : 'integer'}` : type.scalar;
    case 'vector':
      return `vec${type.count}<${typeName(type.element)}>`;
    case 'matrix':
      return `mat${type.count}x${type.element.count}<${typeName(type.element.element)}>`;
    case 'array':
      return `array<${typeName(type.element)}${type.count === undefined ? '' : `, ${type.count}`}>`;
    case 'atomic':
      return `atomic<${typeName(type.element)}>`;
    case 'pointer':
    case 'reference':
      return `${type.kind === 'pointer' ? 'ptr' : 'ref'}<${type.space}, ${typeName(type.store)}>`;
    case 'struct':
    case 'texture':
      return type.name;
    default:
      return type.kind;
  }
}
