// Finds a dispatch's bindings for a kernel's variables, and makes the views that generated code reads them through.
import { InputError, UnsupportedError } from '../../base/errors.js';
import type { Binding, TextureResource } from '../../base/launch.js';
import type { Variable } from '../../wgsl/tree.js';
import { VIEWS_PER_BUFFER } from '../control.js';
import { minimumBytes } from '../lower/places.js';
import type { Dispatch } from '../types.js';
import { BoundTexture } from './texture.js';

/** Offsets are 32-bit integers. */
const MAX_BINDING_BYTES = 2 ** 31 - 1;

const viewCache = new WeakMap<Uint8Array | TextureResource, readonly unknown[]>();

function makeViews(source: Uint8Array | TextureResource): readonly unknown[] {
  if ('format' in source) return [new BoundTexture(source)];
  const { buffer, byteOffset, length } = source;
  if (length > MAX_BINDING_BYTES) {
    throw new UnsupportedError(`A binding has ${length} bytes. The CPU engine takes at most ${MAX_BINDING_BYTES}.`);
  }
  return [
    source,
    new Int32Array(buffer, byteOffset, length >> 2),
    new Float32Array(buffer, byteOffset, length >> 2),
    new Uint16Array(buffer, byteOffset, length >> 1),
  ];
}

function sourceOf(
  { group, binding }: Variable,
  bindings: readonly Binding[],
): Uint8Array | TextureResource | undefined {
  for (const candidate of bindings) {
    if (candidate.binding !== binding || candidate.group !== group) continue;
    return candidate.resource.kind === 'buffer' ? candidate.resource.bytes : candidate.resource;
  }
  return undefined;
}

export class Resources {
  readonly views: unknown[];
  private readonly variables: readonly Variable[];
  private readonly leastBytes: number[];

  constructor(variables: readonly Variable[]) {
    this.variables = variables;
    this.leastBytes = variables.map(({ type }) => minimumBytes(type));
    this.views = Array.from({ length: variables.length * VIEWS_PER_BUFFER });
  }

  bind({ bindings, immediates }: Dispatch): void {
    for (let index = 0; index < this.variables.length; index++) {
      const variable = this.variables[index];
      if (variable.type.kind === 'sampler') continue;
      const least = this.leastBytes[index];
      const source =
        variable.space === 'immediate' ? (immediates ?? new Uint8Array(least)) : sourceOf(variable, bindings);
      const isTexture = variable.space === 'handle';
      if (!source || ArrayBuffer.isView(source) === isTexture) {
        const { name, group, binding } = variable;
        throw new InputError(
          `"${name}" needs a ${isTexture ? 'texture' : 'buffer'} at group ${group}, binding ${binding}.`,
        );
      }
      if (ArrayBuffer.isView(source) && source.length < least) {
        throw new InputError(`"${variable.name}" needs at least ${least} bytes, but is given ${source.length}.`);
      }
      let views = viewCache.get(source);
      if (!views) {
        views = makeViews(source);
        viewCache.set(source, views);
      }
      for (let view = 0; view < views.length; view++) this.views[index * VIEWS_PER_BUFFER + view] = views[view];
    }
  }

  /** A kernel outlives its dispatches, and must not keep their buffers alive. */
  release(): void {
    for (let index = 0; index < this.views.length; index++) this.views[index] = undefined;
  }
}
