// A run's queue, in order: plays each command, keeps the host log, and tells the observers.
import { digestBytes } from '../numeric/digest.js';
import type { Stress } from '../stress/stress.js';
import type { TracedGroup } from './bind-groups.js';
import {
  type Command,
  type Copy,
  type Dispatch,
  type Observer,
  type PlayedDispatch,
  type Transfer,
  usesOf,
} from './commands.js';
import { checksum, mix, mixDigest } from './hash.js';
import type { Kernel } from './kernel.js';
import type { Probe } from './probe.js';
import type { Resources } from './resources.js';
import type { StagedDigests } from './staged-digests.js';
import type { Stream } from './stream.js';
import { Timestamps } from './timestamps.js';
import type { HostLog } from './types.js';

export class Timeline {
  /** Both count from 1; `dispatch` is the last one played. */
  readonly position = { step: 1, dispatch: 0 };
  readonly observers: Observer[] = [];
  readonly host: HostLog = { sent: [], received: [] };
  readonly kernels = new Set<Kernel>();
  renderPasses = 0;
  private readonly timestamps = new Timestamps();
  private history = 0;

  constructor(
    private readonly resources: Resources,
    private readonly stream: Stream,
    private readonly probe: Probe,
    private readonly stress?: Stress,
    readonly staged?: StagedDigests,
  ) {}

  submit(commandLists: readonly (readonly Command[])[]): void {
    let hash = 0;
    for (const commands of commandLists) for (const command of commands) hash = mix(hash, this.play(command));
    this.logSend(hash);
    this.stream.flush();
  }

  uploaded(upload: Omit<Transfer, 'digest'>): void {
    const digest = checksum(upload.bytes);
    const hash = this.resources.hashOf(upload.region);
    this.logSend(mixDigest(hash, digest));
    this.timestamps.overwritten(upload.region);
    this.staged?.overwritten(upload.region);
    this.probe.written(upload.region.resource);
    const { name, region, bytes, callSite } = upload;
    for (const observer of this.observers) observer.afterUpload?.({ name, region, bytes, callSite, digest }, hash);
  }

  /** Returns what counts of it: nothing, if it holds only timestamps. */
  readBack(mapped: Omit<Transfer, 'digest'>): Transfer | undefined {
    const bytes = this.timestamps.masked(mapped.region, mapped.bytes);
    if (!bytes) return undefined;
    const digest = (bytes === mapped.bytes && this.staged?.of(mapped.region)) || digestBytes(bytes);
    const readback = { ...mapped, bytes, digest };
    this.host.received.push({ digest, afterSends: this.host.sent.length });
    const hash = this.resources.hashOf(readback.region);
    for (const observer of this.observers) observer.readBack?.(readback, hash);
    return readback;
  }

  private logSend(hash: number): void {
    this.host.sent.push(hash);
    this.history = mix(this.history, hash);
  }

  /** Returns the command's hash. */
  private play(command: Command): number {
    switch (command.kind) {
      case 'dispatch':
        return this.dispatch(command);
      case 'copy':
        return this.copy(command);
      case 'compute-pass':
        this.stream.beginPass(command.descriptor);
        return 1;
      case 'render-pass':
        command.encode(this.stream.encoder());
        this.renderPasses++;
        this.probe.anythingWritten();
        for (const observer of this.observers) observer.afterRenderPass?.();
        return 2;
    }
  }

  private dispatch(command: Dispatch): number {
    const hash = this.hashOf(command);
    this.position.dispatch++;
    this.history = mix(this.history, hash);
    this.kernels.add(command.kernel);
    this.timestamps.dispatched(command);
    if (this.observers.length === 0) {
      // Without the shader's word on what it writes, which takes parsing it.
      this.send(command);
      this.probe.anythingWritten();
      return hash;
    }
    const { step, dispatch } = this.position;
    const at = { step, dispatch, kernel: command.kernel.name, callSite: command.callSite };
    const played: PlayedDispatch = { command, at, hash, history: this.history, uses: usesOf(command) };
    for (const observer of this.observers) observer.beforeDispatch?.(played);
    this.send(command);
    for (const { region, writes } of played.uses) if (region && writes) this.probe.written(region.resource);
    for (const observer of this.observers) observer.afterDispatch?.(played);
    return hash;
  }

  private send(command: Dispatch): void {
    const { stream, stress } = this;
    const immediates = stress?.seeded(command.pipeline, command.immediates);
    stream.dispatch(immediates ? { ...command, immediates } : command);
    stress?.compete(() => stream.pass());
  }

  private copy(command: Copy): number {
    const { from, to } = command;
    const hash = mix(from ? this.resources.hashOf(from) : 0, this.resources.hashOf(to));
    command.encode(this.stream.encoder());
    this.probe.written(to.resource);
    this.timestamps.copied(command);
    this.staged?.copied(command);
    for (const observer of this.observers) observer.afterCopy?.(command, hash);
    return hash;
  }

  private hashOfGroup(group: TracedGroup): number {
    group.hash ??= group.regions.reduce(
      (hash, { binding, region }) => mix(mix(hash, binding), this.resources.hashOf(region)),
      0,
    );
    return group.hash;
  }

  private hashOf({ kernel, groups, immediates, size }: Dispatch): number {
    let hash = kernel.hash;
    for (const bound of groups) {
      if (bound) hash = bound.offsets.reduce(mix, mix(hash, this.hashOfGroup(bound.group)));
    }
    if (immediates) hash = immediates.reduce(mix, hash);
    return Array.isArray(size)
      ? mix(mix(mix(hash, size[0]), size[1]), size[2])
      : mix(hash, this.resources.hashOf(size));
  }
}
