// Remembering the types through which shaders saw each buffer, which tell its floats from its integers and its padding.
import { getOrCreate } from '../base/collections.js';
import { soleScalar } from '../wgsl/reflect.js';
import { type Expression, type Program, type Statement, someNode } from '../wgsl/tree.js';
import type { Type } from '../wgsl/types.js';
import type { Copy, Observer, PlayedDispatch } from './commands.js';
import type { Resource } from './resources.js';

/** The bytes from `start` to `end` were seen as part of a `type` that begins at `origin`. */
export interface BufferView {
  type: Type;
  origin: number;
  start: number;
  end: number;
  writes: boolean;
  /** Whether the shader turns floats into bits, so that the integers that it writes may be floats. */
  castsFloats: boolean;
}

/** A buffer that is seen in more ways than this is an arena, of which its views say little. */
const MOST_VIEWS = 64;

export class BufferViews implements Observer {
  /** The latest come last. Null once there have been too many. */
  private readonly views = new WeakMap<Resource, Map<string, BufferView> | null>();
  private readonly casting = new WeakMap<Program, boolean>();
  /** Each shader has its own objects for its types, so those are numbered by their structure. */
  private readonly typeIds = new WeakMap<Type, number>();
  private readonly idsByStructure = new Map<string, number>();

  of(resource: Resource): BufferView[] {
    return [...(this.views.get(resource)?.values() ?? [])];
  }

  beforeDispatch({ command: { kernel }, uses }: PlayedDispatch): void {
    const { program } = kernel;
    const casts = getOrCreate(this.casting, program, () =>
      program.functions.some(({ body }) => someNode(body, castsFloat)),
    );
    for (const { variable, region, writes } of uses) {
      if (region?.resource.kind !== 'buffer') continue;
      const { resource, offset, size } = region;
      const range = { origin: offset, start: offset, end: offset + size };
      this.add(resource, { type: variable.type, ...range, writes, castsFloats: writes && casts });
    }
  }

  afterCopy({ name, from, to }: Copy): void {
    if (name !== 'copyBufferToBuffer' || !from) return;
    if (to.size === to.resource.size) this.views.delete(to.resource);
    if (this.views.get(from.resource) === null) this.views.set(to.resource, null);
    const shift = to.offset - from.offset;
    for (const view of this.of(from.resource)) {
      const start = Math.max(view.start, from.offset) + shift;
      const end = Math.min(view.end, from.offset + from.size) + shift;
      if (start < end) this.add(to.resource, { ...view, origin: view.origin + shift, start, end });
    }
  }

  private add(resource: Resource, view: BufferView): void {
    if (this.views.get(resource) === null) return;
    const known = this.views.get(resource) ?? new Map<string, BufferView>();
    const key = [this.idOf(view.type), view.origin, view.start, view.end, view.writes, view.castsFloats].join();
    known.delete(key);
    known.set(key, view);
    this.views.set(resource, known.size > MOST_VIEWS ? null : known);
  }

  private idOf(type: Type): number {
    const ids = this.idsByStructure;
    return getOrCreate(this.typeIds, type, () => getOrCreate(ids, JSON.stringify(type), () => ids.size));
  }
}

function castsFloat(node: Expression | Statement): boolean {
  if (node.kind !== 'operation' || (node.name !== 'bitcast' && node.name !== 'pack2x16float')) return false;
  const scalar = soleScalar(node.args[0].type);
  return scalar === 'f32' || scalar === 'f16';
}
