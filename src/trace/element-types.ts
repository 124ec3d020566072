// Learning what a buffer holds from the shaders that bind it, for outputs that declare no type.
import type { ElementType } from '../numeric/field.js';
import { rootFinder, soleScalar } from '../wgsl/reflect.js';
import { type Program, type Variable, walk } from '../wgsl/tree.js';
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

const floatAtomicsByProgram = new WeakMap<Program, Set<Variable>>();

/** WGSL has no atomic float, so programs keep the bits of one in an integer that they compare and exchange. */
export function floatAtomics(program: Program): Set<Variable> {
  const known = floatAtomicsByProgram.get(program);
  if (known) return known;
  const variables = new Set<Variable>();
  const rootsOf = rootFinder(program);
  for (const { body } of program.functions) {
    const exchanged: Variable[] = [];
    let castsToFloat = false;
    walk(body, (node) => {
      if (node.kind === 'atomic' && node.name === 'atomicCompareExchangeWeak') exchanged.push(...rootsOf(node.args[0]));
      if (node.kind === 'operation' && node.name === 'bitcast' && soleScalar(node.type) === 'f32') castsToFloat = true;
    });
    if (castsToFloat) for (const variable of exchanged) variables.add(variable);
  }
  floatAtomicsByProgram.set(program, variables);
  return variables;
}
