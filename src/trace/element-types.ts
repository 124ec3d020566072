// Learning what a buffer holds from the shaders that bind it, for outputs that declare no type.
import type { ElementType } from '../numeric/field.js';
import { floatAtomics } from '../wgsl/float-atomics.js';
import { soleScalar } from '../wgsl/reflect.js';
import type { Program, Variable } from '../wgsl/tree.js';
import type { Copy, Observer, PlayedDispatch } from './commands.js';
import { overlap, type Region, type Resource } from './resources.js';

export interface SeenType {
  type: ElementType;
  /** The shader declares integers, and only seems to keep floats in them. */
  guessed?: boolean;
}

export class ElementTypes implements Observer {
  private readonly types = new WeakMap<Resource, SeenType | undefined>();
  /** Libraries that pool buffers use a part of one, and another type each time. */
  private readonly lastWrites = new WeakMap<Resource, [Region, SeenType | undefined]>();

  /** The type of what was last written, if the region holds any of that. */
  lastIn(region: Region): SeenType | undefined {
    const [written, type] = this.lastWrites.get(region.resource) ?? [];
    return written && overlap(written, region) ? type : undefined;
  }

  of(resource: Resource): SeenType | undefined {
    return this.types.get(resource);
  }

  beforeDispatch({ command, uses }: PlayedDispatch): void {
    for (const { variable, region, writes } of uses) {
      if (!region || !(writes || !this.types.has(region.resource))) continue;
      // A shader that sees only part of a buffer says nothing of the rest.
      const whole = region.size === region.resource.size;
      const type = typeOf(command.kernel.program, variable);
      this.types.set(region.resource, whole ? type : undefined);
      this.lastWrites.set(region.resource, [region, type]);
    }
  }

  afterCopy({ name, from, to }: Copy): void {
    if (name !== 'copyBufferToBuffer' || !from) return;
    this.lastWrites.set(to.resource, [to, this.lastIn(from)]);
    const copied = this.of(from.resource);
    const agrees =
      to.size === to.resource.size || !this.types.has(to.resource) || this.of(to.resource)?.type === copied?.type;
    this.types.set(to.resource, agrees ? copied : undefined);
  }
}

function typeOf(program: Program, variable: Variable): SeenType | undefined {
  if (floatAtomics(program).has(variable)) return { type: 'f32', guessed: true };
  const scalar = soleScalar(variable.type);
  return scalar && scalar !== 'bool' ? { type: scalar } : undefined;
}
