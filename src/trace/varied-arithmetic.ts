// Has the CPU engine vary each dispatch's float arithmetic, and adds up what it tallies.

import { getOrCreate } from '../base/collections.js';
import { cpuControls, type VariedDispatch } from '../device/cpu/controls.js';
import type { Observer, PlayedDispatch } from './commands.js';
import type { Stream } from './stream.js';
import type { FloatRecord, Perturbation, Trace } from './types.js';

export class VariedArithmetic implements Observer {
  private readonly records: Record<string, FloatRecord> = {};
  private readonly byKernel = new Map<string, VariedDispatch>();

  constructor(
    private readonly perturbation: Perturbation,
    private readonly device: GPUDevice,
    private readonly stream: Stream,
  ) {}

  beforeDispatch({ command: { kernel } }: PlayedDispatch): void {
    const { arithmetic, seed } = this.perturbation;
    const controls = cpuControls(this.device);
    const lines = arithmetic?.lines?.[kernel.id];
    if (!controls || !arithmetic || (arithmetic.lines && !lines)) return;
    const varied = getOrCreate(
      this.byKernel,
      kernel.id,
      (): VariedDispatch => ({
        variation: { ...arithmetic, seed, lines: lines && new Set(lines) },
        report: (sites, tallies): void => {
          this.records[kernel.id] ??= { ...sites, tallies: new Float64Array(tallies.length) };
          const totals = this.records[kernel.id].tallies;
          for (let index = 0; index < tallies.length; index++) totals[index] += tallies[index];
        },
      }),
    );
    controls.call(this.stream.current(), () => controls.varyNext(varied));
  }

  take(): () => Partial<Trace> {
    return () => ({ floats: this.records });
  }
}
