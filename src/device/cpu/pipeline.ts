// Shader modules and compute pipelines.
import { inspect } from 'node:util';
import { LRUCache } from 'lru-cache';
import { getOrCreate } from '../../base/collections.js';
import { workgroupBytes } from '../../wgsl/reflect.js';
import { parseShader, specialize } from '../../wgsl/shader.js';
import { checkLength } from '../../wgsl/syntax/source.js';
import type { Program } from '../../wgsl/tree.js';
import { scalarSlots } from '../../wgsl/types.js';
import type { DeviceContext } from './context.js';
import { CpuBindGroupLayout, CpuPipelineLayout, checkStorageBufferCount, derivedEntry } from './layout.js';
import { CpuObject, type Members, usable } from './object.js';
import type { KnownScopes } from './usage-scope.js';
import { Invalid, unsigned } from './validator.js';

/** A pipeline that is created again gets the same program, and so its compiled kernel. */
const recentPrograms = new LRUCache<string, Program>({ max: 512 });

export class CpuShaderModule extends CpuObject implements Members<GPUShaderModule> {
  readonly twin: GPUShaderModule;
  private readonly code: string;
  private parsed: ReturnType<typeof parseShader> | undefined;

  constructor(context: DeviceContext, descriptor: GPUShaderModuleDescriptor) {
    super(context, descriptor);
    const { code } = descriptor;
    // Dawn would take a minute over a shader that the engine is bound to refuse.
    checkLength({ file: this.label || 'shader', code });
    const [twin, refusal] = context.validator.attempt((dawn) => dawn.createShaderModule({ label: this.label, code }));
    this.twin = twin;
    this.code = code;
    this.create(() => {
      if (refusal) throw refusal;
    });
  }

  program(entryPoint: string | undefined, constants: Record<string, number> = {}): Program {
    const file = this.label || 'shader';
    const numbers = Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, Number(value)]));
    const key = `${inspect([file, entryPoint, numbers], { sorted: true })}${this.code}`;
    return getOrCreate(recentPrograms, key, () => {
      this.parsed ??= parseShader(this.code, file);
      return specialize(this.parsed, entryPoint, numbers);
    });
  }

  getCompilationInfo(): Promise<GPUCompilationInfo> {
    return this.twin.getCompilationInfo();
  }
}

let pipelineCount = 0;

export class CpuComputePipeline extends CpuObject implements Members<GPUComputePipeline> {
  /** The fields below are set only in a valid pipeline. */
  program!: Program;
  groupLayouts: (CpuBindGroupLayout | undefined)[] = [];
  /** The indices at which a dispatch needs a bind group. */
  neededGroups: number[] = [];
  usedEntries: { group: number; entry: GPUBindGroupLayoutEntry }[] = [];
  /** A bit for each 4 bytes of immediate data that a dispatch needs. */
  neededImmediates = 0;
  readonly knownScopes: KnownScopes = {};
  private readonly id = pipelineCount++;

  /** Call `build` next, in the way that the creating call reports its errors. */
  constructor(context: DeviceContext, descriptor: GPUComputePipelineDescriptor) {
    super(context, descriptor);
    this.valid = false;
  }

  build({ layout: givenLayout, compute }: GPUComputePipelineDescriptor): void {
    const { context } = this;
    const module = usable(context, CpuShaderModule, compute.module);
    const layout = givenLayout === 'auto' ? undefined : usable(context, CpuPipelineLayout, givenLayout);
    const { entryPoint, constants } = compute;
    const stage = { module: module.twin, entryPoint, constants };
    context.validator.askWithinDefaults((dawn) =>
      dawn.createComputePipeline({ label: this.label, layout: layout?.twin ?? 'auto', compute: stage }),
    );
    this.program = module.program(entryPoint, constants);
    this.checkLimits();
    this.usedEntries = this.program.bindings.map((variable) => ({
      group: variable.group,
      entry: derivedEntry(variable),
    }));
    this.groupLayouts = layout?.groups ?? this.derivedLayouts();
    if (layout && !layout.twin) this.checkAgainstLayout();
    this.neededGroups = this.groupLayouts.flatMap((group, index) => (group?.entries.length ? [index] : []));
    for (const { type } of this.program.variables.filter(({ space }) => space === 'immediate')) {
      for (const { offset } of scalarSlots(type)) this.neededImmediates |= 1 << (offset >> 2);
    }
    this.valid = true;
  }

  getBindGroupLayout(index: number): CpuBindGroupLayout {
    const { context } = this;
    const layout = this.groupLayouts[unsigned(index)] ?? new CpuBindGroupLayout(context, { entries: [] }, this.id);
    const checked = context.guard(`getBindGroupLayout on ${this}`, () => {
      context.validator.checkLimit('The number of groups', index + 1, 'maxBindGroups');
      return usable(context, CpuComputePipeline, this);
    });
    if (!checked) layout.valid = false;
    return layout;
  }

  private checkLimits(): void {
    const { validator } = this.context;
    const [x, y, z] = this.program.workgroupSize;
    validator.checkLimit('The workgroup size in x', x, 'maxComputeWorkgroupSizeX');
    validator.checkLimit('The workgroup size in y', y, 'maxComputeWorkgroupSizeY');
    validator.checkLimit('The workgroup size in z', z, 'maxComputeWorkgroupSizeZ');
    validator.checkLimit('The number of invocations in a workgroup', x * y * z, 'maxComputeInvocationsPerWorkgroup');
    validator.checkLimit(
      'The workgroup storage in bytes',
      workgroupBytes(this.program),
      'maxComputeWorkgroupStorageSize',
    );
  }

  private derivedLayouts(): CpuBindGroupLayout[] {
    checkStorageBufferCount(
      this.context.validator,
      this.usedEntries.map(({ entry }) => entry),
    );
    const length = Math.max(0, ...this.usedEntries.map(({ group }) => group + 1));
    this.context.validator.checkLimit('The number of groups', length, 'maxBindGroups');
    return Array.from({ length }, (_, index) => {
      const entries = this.usedEntries.filter(({ group }) => group === index).map(({ entry }) => entry);
      return new CpuBindGroupLayout(this.context, { entries }, this.id);
    });
  }

  /** For a layout with more storage buffers than Dawn can be asked about. */
  private checkAgainstLayout(): void {
    const kindOf = ({ buffer, storageTexture, texture }: GPUBindGroupLayoutEntry): string =>
      JSON.stringify([buffer?.type, storageTexture, texture?.viewDimension]);
    for (const { group, entry } of this.usedEntries) {
      const given = this.groupLayouts[group]?.entries.find(({ binding }) => binding === entry.binding);
      const tooSmall = (given?.buffer?.minBindingSize || Infinity) < (entry.buffer?.minBindingSize ?? 0);
      if (!given || !(given.visibility & entry.visibility) || kindOf(given) !== kindOf(entry) || tooSmall) {
        throw new Invalid(`The layout does not match the shader at @group(${group}) @binding(${entry.binding}).`);
      }
    }
  }
}
