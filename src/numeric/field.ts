// A field: a named array of numbers, and the layout that turns an offset into `density[12, 7, 30]`.
import { InputError } from '../base/errors.js';

export type FloatType = 'f16' | 'f32' | 'f64';
export type ElementType = FloatType | 'i8' | 'u8' | 'i16' | 'u16' | 'i32' | 'u32' | 'i64' | 'u64';

export interface FieldLayout {
  type: ElementType;
  /** Extents, first index fastest, as in a dispatch or a plotfile. Components are not counted here. */
  shape?: readonly number[];
  /** Names of the values that each cell holds. */
  components?: readonly string[];
  /** True when each component is a whole array of its own; by default a cell's components lie together. */
  planar?: boolean;
}

export interface Field extends FieldLayout {
  name: string;
  /** Little-endian elements. The byte offset is a multiple of the element size. */
  bytes: Uint8Array;
}

export const ELEMENT_BYTES: Readonly<Record<ElementType, number>> = {
  f16: 2,
  f32: 4,
  f64: 8,
  i8: 1,
  u8: 1,
  i16: 2,
  u16: 2,
  i32: 4,
  u32: 4,
  i64: 8,
  u64: 8,
};

export function isFloat(type: ElementType): type is FloatType {
  return type.startsWith('f');
}

export function product(extents: readonly number[]): number {
  return extents.reduce((total, extent) => total * extent, 1);
}

export function elementCount(field: Field): number {
  return Math.floor(field.bytes.length / ELEMENT_BYTES[field.type]);
}

export function cellCount(field: Field): number {
  return elementCount(field) / (field.components?.length ?? 1);
}

/** Whether a layout describes exactly `count` elements. */
export function layoutFits({ shape, components }: Partial<FieldLayout>, count: number): boolean {
  const perCell = components?.length ?? 1;
  return shape ? product(shape) * perCell === count : count % perCell === 0;
}

/** Refuses a layout that does not fit. */
export function checkLayout(name: string, layout: Partial<FieldLayout>, count: number): void {
  if (layoutFits(layout, count)) return;
  const { shape, components } = layout;
  const parts = [shape && `the shape ${shape.join(' × ')}`, components && `${components.length} components`].filter(
    Boolean,
  );
  throw new InputError(`"${name}" holds ${count} values, which does not fit ${parts.join(' with ')}.`);
}

/** The indices of a cell, first index fastest. */
export function cellIndices(shape: readonly number[], cell: number): number[] {
  let rest = cell;
  return shape.map((extent, axis) => {
    const index = axis === shape.length - 1 ? rest : rest % extent;
    rest = Math.floor(rest / extent);
    return index;
  });
}

/** A label such as `density[12, 7, 30]` or `state.energy[5]`. A lone number is just its name. */
export function elementLabel(field: Field, elementIndex: number): string {
  const perCell = field.components?.length ?? 1;
  const cells = cellCount(field);
  const component = field.planar ? Math.floor(elementIndex / cells) : elementIndex % perCell;
  const cell = field.planar ? elementIndex % cells : Math.floor(elementIndex / perCell);
  const name = componentNames(field)[component];
  return cells === 1 ? name : `${name}[${cellIndices(field.shape ?? [cells], cell).join(', ')}]`;
}

/** `state.density`, `state.energy`…, or just the name of a field that has no components. */
export function componentNames({ name, components }: Pick<Field, 'name' | 'components'>): string[] {
  return components?.map((component) => `${name}.${component}`) ?? [name];
}

/** Whether `name` is that of the field, or of one of its components. */
export function isPartOf(name: string, fieldName: string): boolean {
  return name === fieldName || name.startsWith(`${fieldName}.`);
}

/** The position within the whole field of one cell of one component. */
export function elementIndexOf(field: Field, component: number, cell: number): number {
  const perCell = field.components?.length ?? 1;
  return field.planar ? component * cellCount(field) + cell : cell * perCell + component;
}
