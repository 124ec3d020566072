// A launch: one dispatch with its shader, sizes and input bytes. Plain data, so it can cross threads and be saved.

export type Size3 = [number, number, number];

export interface BufferResource {
  kind: 'buffer';
  /** The bound range alone. Its byte offset is a multiple of 4. */
  bytes: Uint8Array;
}

export interface TextureLevel {
  /** Width, height, and depth or layer count. */
  size: Size3;
  /** Texels in the format's own encoding, x fastest, with no row padding. */
  bytes: Uint8Array;
}

export interface TextureResource {
  kind: 'texture';
  format: GPUTextureFormat;
  /** The view's mip levels, largest first. */
  levels: TextureLevel[];
}

export interface Binding {
  group: number;
  binding: number;
  resource: BufferResource | TextureResource;
}

export interface Launch {
  code: string;
  /** Names the shader in sites and messages. */
  file: string;
  entryPoint: string;
  /** Pipeline overrides, by name or numeric id. */
  constants: Record<string, number>;
  workgroups: Size3;
  bindings: Binding[];
  immediates?: Uint8Array;
}

/** The item with this group and binding number. */
export function bindingAt<Item extends Pick<Binding, 'group' | 'binding'>>(
  items: readonly Item[],
  { group, binding }: Partial<Pick<Binding, 'group' | 'binding'>>,
): Item | undefined {
  return items.find((item) => item.group === group && item.binding === binding);
}

/** The same binding with bytes of its own. */
export function copyOfBinding(binding: Binding): Binding {
  const { resource } = binding;
  // Not `slice`, which does not copy a Node buffer.
  if (resource.kind === 'buffer') {
    return { ...binding, resource: { ...resource, bytes: new Uint8Array(resource.bytes) } };
  }
  const levels = resource.levels.map((level) => ({ ...level, bytes: new Uint8Array(level.bytes) }));
  return { ...binding, resource: { ...resource, levels } };
}
