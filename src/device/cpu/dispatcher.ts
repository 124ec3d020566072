// Runs a device's dispatches on the engine, under the schedule of the current run.

import { getOrCreate } from '../../base/collections.js';
import type { Binding, Size3 } from '../../base/launch.js';
import { compileKernel } from '../../engine/kernel.js';
import { FORWARD, scheduleFor } from '../../engine/schedule.js';
import type { Kernel, KernelOptions } from '../../engine/types.js';
import type { Program } from '../../wgsl/tree.js';
import type { RunSettings, VariedDispatch } from './controls.js';

/** By program and options. Devices share them, since V8 takes a while to optimise each new kernel. */
const kernels = new WeakMap<Program, Map<string, Kernel>>();

export class Dispatcher {
  private schedule = FORWARD;
  private deadline: number | undefined;
  private options: KernelOptions = {};
  private optionsKey = '{}';
  private dispatchCount = 0;
  private varied: VariedDispatch | undefined;

  beginRun({ seed, deadline, ...options }: RunSettings): void {
    this.schedule = scheduleFor(seed);
    this.deadline = deadline;
    this.options = options;
    this.optionsKey = JSON.stringify(options);
    this.dispatchCount = 0;
    this.varied = undefined;
  }

  varyNext(varied: VariedDispatch): void {
    this.varied = varied;
  }

  dispatch(program: Program, bindings: Binding[], workgroups: Size3, immediates: Uint8Array | undefined): void {
    const salt = this.dispatchCount++;
    const { schedule, deadline, varied } = this;
    this.varied = undefined;
    if (workgroups.includes(0)) return;
    const kernel = this.kernelFor(program, varied !== undefined);
    const variation = varied?.variation;
    const { tallies } = kernel.run({ workgroups, bindings, immediates, schedule, salt, deadline, variation });
    if (kernel.floatSites && tallies) varied?.report(kernel.floatSites, tallies);
  }

  private kernelFor(program: Program, variable: boolean): Kernel {
    const key = variable ? `variable ${this.optionsKey}` : this.optionsKey;
    const variants = getOrCreate(kernels, program, () => new Map<string, Kernel>());
    return getOrCreate(variants, key, () => compileKernel(program, { ...this.options, variable }));
  }
}
