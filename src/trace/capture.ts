// Copying launches out of a run, and putting another result in place of one.
import { UnsupportedError } from '../base/errors.js';
import type { Binding, BufferResource, Size3 } from '../base/launch.js';
import { bindingAt } from '../base/launch.js';
import type { BoundUse, Observer, PlayedDispatch } from './commands.js';
import type { Contents } from './memory.js';
import type { Probe } from './probe.js';
import type { CapturedLaunch, CaptureRequest, Pending, Substitution, Trace } from './types.js';

type Snapshot = [BoundUse, Pending<Contents>];

interface PendingLaunch {
  dispatch: PlayedDispatch;
  inputs: Snapshot[];
  workgroups: Size3 | Pending<Contents>;
  results?: Snapshot[];
}

/** Roughly what a launch costs in memory besides its snapshots. */
const LAUNCH_OVERHEAD_BYTES = 4096;

export class Capture implements Observer {
  private readonly launches: PendingLaunch[] = [];
  private readonly dispatches?: Set<number>;
  private readonly awaitedKernels?: Set<string>;
  private readonly uncapturable: Record<string, string> = {};
  private usedBytes = 0;
  private stoppedAt?: number;

  constructor(
    private readonly request: CaptureRequest,
    private readonly probe: Probe,
  ) {
    this.dispatches = request.dispatches && new Set(request.dispatches);
    this.awaitedKernels = request.firstOfKernels && new Set(request.firstOfKernels);
  }

  needsCallSite(): boolean {
    return this.stoppedAt === undefined;
  }

  beforeDispatch(dispatch: PlayedDispatch): void {
    if (!this.wants(dispatch)) return;
    if (this.usedBytes > this.request.byteBudget) {
      this.stoppedAt = dispatch.at.dispatch;
      return;
    }
    const { size, kernel } = dispatch.command;
    const bytesBefore = this.probe.snapshotBytes;
    try {
      const workgroups = Array.isArray(size) ? size : this.probe.snapshot(size);
      this.launches.push({ dispatch, workgroups, inputs: this.snapshots(dispatch.uses) });
    } catch (error) {
      if (!(error instanceof UnsupportedError)) throw error;
      this.uncapturable[kernel.id] = error.message;
    }
    this.usedBytes += this.probe.snapshotBytes - bytesBefore + LAUNCH_OVERHEAD_BYTES;
  }

  afterDispatch(dispatch: PlayedDispatch): void {
    const launch = this.launches.at(-1);
    if (!this.request.results || launch?.dispatch !== dispatch) return;
    launch.results = this.snapshots(dispatch.uses.filter(({ writes }) => writes));
  }

  take(): () => Partial<Trace> {
    const { stoppedAt: captureStoppedAt, uncapturable } = this;
    const launches = this.launches.splice(0);
    return () => ({ launches: launches.filter(hasArrived).map(settled), captureStoppedAt, uncapturable });
  }

  private wants({ at, command }: PlayedDispatch): boolean {
    const { dispatches, awaitedKernels } = this;
    if (this.stoppedAt !== undefined) return false;
    if (!dispatches && !awaitedKernels) return true;
    return Boolean(awaitedKernels?.delete(command.kernel.id) || dispatches?.has(at.dispatch));
  }

  private snapshots(uses: BoundUse[]): Snapshot[] {
    return uses.flatMap((use): Snapshot[] => (use.region ? [[use, this.probe.snapshot(use.region)]] : []));
  }
}

export class Substitute implements Observer {
  constructor(
    private readonly substitution: Substitution,
    private readonly probe: Probe,
  ) {}

  afterDispatch({ at, history, uses }: PlayedDispatch): void {
    if (at.dispatch !== this.substitution.dispatch || history !== (this.substitution.history ?? history)) return;
    for (const { variable, region, writes } of uses) {
      const result = bindingAt(this.substitution.results, variable);
      // A run whose host code took another path may have another launch here.
      const fits = result?.resource.kind === 'texture' || result?.resource.bytes.length === region?.size;
      if (writes && region && result && fits) this.probe.write(region, result.resource);
    }
  }
}

function hasArrived({ inputs, workgroups, results = [] }: PendingLaunch): boolean {
  const sized = Array.isArray(workgroups) || workgroups.value !== undefined;
  return sized && [...inputs, ...results].every(([, contents]) => contents.value !== undefined);
}

function settled({
  dispatch: { at, hash, history, command },
  inputs,
  workgroups,
  results,
}: PendingLaunch): CapturedLaunch {
  return {
    at,
    command: hash,
    history,
    kernel: command.kernel.source,
    workgroups: Array.isArray(workgroups) ? workgroups : indirectSize(workgroups.value as BufferResource),
    bindings: inputs.map(bindingOf),
    immediates: command.immediates,
    results: results?.map(bindingOf),
  };
}

function bindingOf([{ variable, label }, contents]: Snapshot): Binding & { label: string } {
  return { group: variable.group, binding: variable.binding, label, resource: contents.value };
}

export function indirectSize({ bytes }: BufferResource): Size3 {
  const [x = 0, y = 0, z = 0] = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  return [x, y, z];
}
