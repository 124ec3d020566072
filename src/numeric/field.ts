// A field: a named array of numbers, and the layout that turns an offset into `density[12, 7, 30]`.

export type ElementType = 'f16' | 'f32' | 'f64' | 'i8' | 'u8' | 'i16' | 'u16' | 'i32' | 'u32' | 'i64' | 'u64';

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
