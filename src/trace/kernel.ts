// A compute pipeline's source, and what its shader says about the bindings. Parsing waits until it is needed.
import { bindingUses, shaderIdentity } from '../wgsl/reflect.js';
import { programOf } from '../wgsl/shader.js';
import type { BoundVariable, Program } from '../wgsl/tree.js';
import { digestText, mixDigest } from './hash.js';
import type { KernelSource } from './types.js';

export interface ShaderSource {
  code: string;
  label: string;
}

export interface BindingUse {
  variable: BoundVariable;
  reads: boolean;
  writes: boolean;
}

export class Kernel {
  readonly id: string;
  readonly hash: number;
  private reflected?: { program: Program; uses: BindingUse[]; source: KernelSource };

  constructor(
    private readonly shader: ShaderSource,
    private readonly label: string,
    private readonly entryPoint: string | undefined,
    private readonly constants: Record<string, number>,
  ) {
    this.id = digestText(JSON.stringify([shaderIdentity(shader.code), entryPoint, constants]));
    this.hash = mixDigest(0, this.id);
  }

  get name(): string {
    return this.label || this.entryPoint || this.program.entryPoint.name;
  }

  get program(): Program {
    return this.reflect().program;
  }

  get uses(): BindingUse[] {
    return this.reflect().uses;
  }

  get source(): KernelSource {
    return this.reflect().source;
  }

  private reflect(): NonNullable<Kernel['reflected']> {
    if (this.reflected) return this.reflected;
    const { id, constants, shader } = this;
    // The digest makes the name unique, since findings on one line of one file are merged.
    const file = `${shader.label || 'shader'}-${digestText(shader.code).slice(0, 8)}.wgsl`;
    const program = programOf({ code: shader.code, file, entryPoint: this.entryPoint, constants });
    const accesses = bindingUses(program);
    const entryPoint = program.entryPoint.name;
    this.reflected = {
      program,
      uses: program.bindings.map((variable) => ({ variable, reads: false, writes: false, ...accesses.get(variable) })),
      source: { id, name: this.label || entryPoint, code: shader.code, file, entryPoint, constants },
    };
    return this.reflected;
  }
}
