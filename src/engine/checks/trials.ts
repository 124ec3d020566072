// Runs one launch again and again, each time on a fresh copy of the bytes that it writes.
import type { Binding, Launch, Size3 } from '../../base/launch.js';
import { bindingAt, copyOfBinding } from '../../base/launch.js';
import type { CheckOptions, InvocationId, LaunchFinding } from '../../base/launch-findings.js';
import { cellIndices, product } from '../../numeric/field.js';
import type { BoundVariable, Variable } from '../../wgsl/tree.js';
import { FORWARD, type Schedule } from '../schedule.js';
import { HangError, type Kernel, type Wait } from '../types.js';
import type { Violation } from './bounds-log.js';
import type { Region } from './census.js';
import type { Replayed } from './replay.js';
import type { Suspects } from './shadow.js';
import { type Subject, subjectOf } from './subject.js';

/** All that decides how a run goes, besides the kernel. */
export interface Plan {
  schedule: Schedule;
  subgroupSize: number;
  /** The workgroups that run, if not all. */
  sample?: number[];
  /** Workgroups that come ahead of the rest, in a schedule that takes them forward. */
  first?: number[];
}

export interface Trial {
  plan: Plan;
  kernel: Kernel;
  /** The bindings of `Trials.written`, after the run. */
  result: Binding[];
  waits: readonly Wait[];
  /** True if it ended in a wait that nothing could end. Then `result` means nothing. */
  hung: boolean;
}

export interface CheckedTrial extends Trial {
  violations: Violation[];
  suspects: Suspects;
}

/** A finding, with two trials whose results differ because of it. */
export interface Found<Finding extends LaunchFinding = LaunchFinding> {
  finding: Finding;
  trials?: [Trial, Trial];
}

const SHADOW_BYTES_PER_WRITTEN_BYTE = 5;
/** So that the replay of a small launch takes one pass. */
const LEAST_REPLAY_BYTES = 2 ** 20;
/** What the slow kinds of run cost, beside a checked forward one. */
const SWITCHING_SLOWDOWN = 8;
const WORK_PER_REPLAYED_ACCESS = 10;

/** The bytes of a buffer, or of a texture's first level, which is the only one that a shader can write. */
export function bytesOfBinding({ resource }: Binding): Uint8Array {
  return resource.kind === 'buffer' ? resource.bytes : resource.levels[0].bytes;
}

export class Trials {
  readonly launch: Launch;
  readonly options: CheckOptions;
  readonly subject: Subject;
  /** The variables that the kernel has a store to, with their bindings before the launch. */
  readonly written: { variable: BoundVariable; binding: Binding }[] = [];
  readonly workgroupCount: number;
  /** In the latest checked forward run, and in all runs so far. The unit is about 10 ns. */
  workPerWorkgroup = 0;
  work = 0;
  private readonly unwritten: Binding[] = [];
  private readonly replays = new Map<CheckedTrial, Replayed>();

  constructor(launch: Launch, options: CheckOptions) {
    this.launch = launch;
    this.options = options;
    this.subject = subjectOf(launch);
    this.workgroupCount = product(launch.workgroups);
    for (const variable of this.subject.program.bindings) {
      const binding = this.bindingOf(variable);
      if (binding && this.subject.census.written.has(variable)) this.written.push({ variable, binding });
      else if (binding) this.unwritten.push(binding);
    }
    this.subject.coverage.hits.fill(0);
  }

  workgroupsIn({ sample }: Plan): number {
    return sample?.length ?? this.workgroupCount;
  }

  bindingOf(variable: Variable): Binding | undefined {
    return bindingAt(this.launch.bindings, variable);
  }

  invocation(workgroup: number, lane: number): InvocationId {
    const local = cellIndices(this.subject.program.workgroupSize, lane) as Size3;
    return { workgroup: cellIndices(this.launch.workgroups, workgroup) as Size3, local };
  }

  /** `inputs` stands in for the bindings that the kernel only reads. */
  run(kernel: Kernel, plan: Plan, result = this.freshResult(), inputs = this.unwritten): Trial {
    const { first, sample, schedule } = plan;
    const only = first ? [...first, ...this.except(first, sample)] : sample;
    try {
      const waits = this.dispatch(kernel, schedule, [...result, ...inputs], only);
      return { plan, kernel, result, waits, hung: false };
    } catch (error) {
      if (!(error instanceof HangError)) throw error;
      return { plan, kernel, result, waits: [error.wait], hung: true };
    } finally {
      this.work += this.workPerWorkgroup * this.workgroupsIn(plan) * (schedule.switching ? SWITCHING_SLOWDOWN : 1);
    }
  }

  /** Runs with some of the inputs replaced. */
  runAltered({ kernel, plan }: Trial, alter: (variable: BoundVariable, bytes: Uint8Array) => void): Trial {
    const result = this.freshResult();
    const inputs = this.unwritten.map(copyOfBinding);
    for (const variable of this.subject.program.bindings) {
      const copy = bindingAt([...result, ...inputs], variable);
      if (copy) alter(variable, bytesOfBinding(copy));
    }
    return this.run(kernel, plan, result, inputs);
  }

  check(plan: Plan): CheckedTrial {
    const { shadow, bounds, census, coverage } = this.subject;
    const kernel = this.subject.checked(plan.subgroupSize);
    bounds.take();
    shadow.begin(census.regions.map((region) => this.cellCount(region)));
    const [workBefore, countedBefore] = [this.work, coverage.work()];
    const trial = this.run(kernel, plan);
    if (plan.schedule === FORWARD) {
      const counted = coverage.work() - countedBefore;
      this.work = workBefore + counted;
      this.workPerWorkgroup = counted / Math.max(this.workgroupsIn(plan), 1);
    }
    return { ...trial, violations: bounds.take(), suspects: shadow.end() };
  }

  /** Which accesses conflicted in a trial. */
  explain(trial: CheckedTrial): Replayed {
    const known = this.replays.get(trial);
    if (known) return known;
    const { replay, shadow } = this.subject;
    const kernel = this.subject.variant('replay', trial.plan.subgroupSize, () => ({ hooks: replay.hooks() }));
    const writtenBytes = trial.result.reduce((sum, binding) => sum + bytesOfBinding(binding).length, 0);
    const budgetBytes = Math.max(LEAST_REPLAY_BYTES, SHADOW_BYTES_PER_WRITTEN_BYTE * writtenBytes - shadow.byteLength);
    let result: Binding[] = [];
    const texelHash = (region: Region, texelIndex: number): number => {
      const bytes = bytesOfBinding(result[this.written.findIndex(({ variable }) => variable === region.variable)]);
      const texelBytes = bytes.length / this.cellCount(region);
      const texel = bytes.subarray(texelIndex * texelBytes, (texelIndex + 1) * texelBytes);
      return texel.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 1);
    };
    const replayed = replay.watch(trial.suspects, budgetBytes, texelHash, () => {
      result = this.freshResult();
      this.run(kernel, trial.plan, result);
    });
    this.replays.set(trial, replayed);
    this.work += WORK_PER_REPLAYED_ACCESS * replayed.accessCount;
    return replayed;
  }

  /** The trial's result once the workgroups outside the sample have run too. */
  wholeResult({ result, plan }: Trial): Binding[] {
    if (!plan.sample) return result;
    const whole = result.map(copyOfBinding);
    const kernel = this.subject.plain(plan.subgroupSize);
    this.dispatch(kernel, FORWARD, [...whole, ...this.unwritten], this.except(plan.sample, undefined));
    return whole;
  }

  private freshResult(): Binding[] {
    return this.written.map(({ binding }) => copyOfBinding(binding));
  }

  private except(left: readonly number[], among: readonly number[] | undefined): number[] {
    const leftOut = new Set(left);
    const all = among ?? Array.from({ length: this.workgroupCount }, (_, index) => index);
    return all.filter((index) => !leftOut.has(index));
  }

  private dispatch(kernel: Kernel, schedule: Schedule, bindings: Binding[], only?: number[]): readonly Wait[] {
    const { workgroups, immediates } = this.launch;
    const { seed: salt, deadline } = this.options;
    return kernel.run({ workgroups, bindings, immediates, schedule, salt, only, deadline }).waits;
  }

  private cellCount({ variable, cellBytes }: Region): number {
    const resource = this.bindingOf(variable)?.resource;
    if (resource?.kind === 'texture') return product(resource.levels[0].size);
    return Math.ceil((resource?.bytes.length ?? variable.type.size) / cellBytes);
  }
}
