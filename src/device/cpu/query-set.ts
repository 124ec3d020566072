// Query sets. Timestamps are the host's monotonic clock, in nanoseconds.
import type { DeviceContext } from './context.js';
import { CpuResource, type Members } from './object.js';

export class CpuQuerySet extends CpuResource implements Members<GPUQuerySet> {
  readonly type: GPUQueryType;
  readonly count: number;
  readonly twin: GPUQuerySet | undefined;
  readonly values: BigUint64Array;

  constructor(context: DeviceContext, descriptor: GPUQuerySetDescriptor) {
    super(context, descriptor);
    this.type = descriptor.type;
    this.count = descriptor.count;
    this.twin = this.create(() => context.validator.ask((dawn) => dawn.createQuerySet(descriptor)));
    this.values = new BigUint64Array(this.valid ? this.count : 0);
  }

  stamp(index: number): void {
    this.values[index] = process.hrtime.bigint();
  }

  destroy(): void {
    this.destroyed = true;
  }
}
