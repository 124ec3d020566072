// Learning what a buffer holds from the shaders that bind it, for outputs that declare no type.
import type { ElementType } from '../numeric/field.js';
import { soleScalar } from '../wgsl/reflect.js';
import type { Copy, Observer, PlayedDispatch } from './commands.js';
import type { Resource } from './resources.js';

export class ElementTypes implements Observer {
  private readonly types = new WeakMap<Resource, ElementType | undefined>();

  of(resource: Resource): ElementType | undefined {
    return this.types.get(resource);
  }

  beforeDispatch({ uses }: PlayedDispatch): void {
    for (const { variable, region, writes } of uses) {
      if (!region || !(writes || !this.types.has(region.resource))) continue;
      // A shader that sees only part of a buffer says nothing of the rest.
      const scalar = region.size === region.resource.size ? soleScalar(variable.type) : undefined;
      this.types.set(region.resource, scalar === 'bool' ? undefined : scalar);
    }
  }

  afterCopy({ name, from, to }: Copy): void {
    if (name !== 'copyBufferToBuffer' || !from) return;
    const agrees =
      to.size === to.resource.size || !this.types.has(to.resource) || this.of(to.resource) === this.of(from.resource);
    this.types.set(to.resource, agrees ? this.of(from.resource) : undefined);
  }
}
