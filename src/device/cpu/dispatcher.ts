// Runs a device's dispatches on the engine, under the schedule of the current run.
import type { Binding, Size3 } from '../../base/launch.js';
import { compileKernel } from '../../engine/kernel.js';
import { FORWARD, scheduleFor } from '../../engine/schedule.js';
import type { Kernel, KernelOptions } from '../../engine/types.js';
import type { Program } from '../../wgsl/tree.js';
import type { RunSettings } from './controls.js';

/** By program and options. Devices share them, since V8 takes a while to optimise each new kernel. */
const kernels = new WeakMap<Program, Map<string, Kernel>>();

export class Dispatcher {
  private schedule = FORWARD;
  private deadline: number | undefined;
  private options: KernelOptions = {};
  private optionsKey = '{}';
  private dispatchCount = 0;

  beginRun({ seed, deadline, ...options }: RunSettings): void {
    this.schedule = scheduleFor(seed);
    this.deadline = deadline;
    this.options = options;
    this.optionsKey = JSON.stringify(options);
    this.dispatchCount = 0;
  }

  dispatch(program: Program, bindings: Binding[], workgroups: Size3, immediates: Uint8Array | undefined): void {
    const salt = this.dispatchCount++;
    if (workgroups.includes(0)) return;
    const { schedule, deadline } = this;
    const kernel = kernels.get(program)?.get(this.optionsKey) ?? this.compile(program);
    kernel.run({ workgroups, bindings, immediates, schedule, salt, deadline });
  }

  private compile(program: Program): Kernel {
    const kernel = compileKernel(program, this.options);
    kernels.set(program, (kernels.get(program) ?? new Map()).set(this.optionsKey, kernel));
    return kernel;
  }
}
