// Digesting what every command reads and writes, so that two runs can be compared command by command.
import type { CallSite } from '../base/source.js';
import type { Copy, Observer, PlayedDispatch, Transfer } from './commands.js';
import { mix } from './hash.js';
import type { Probe } from './probe.js';
import type { Region, Resources } from './resources.js';
import { HOST, type Pending, type Touch, type Trace, type TraceEvent } from './types.js';

type PendingTouch = Omit<Touch, 'before' | 'after'> & { before?: Pending<string>; after?: Pending<string> };
type PendingEvent = Omit<TraceEvent, 'touches'> & { touches: PendingTouch[] };

const CLEARED: Pending<string> = { value: 'cleared' };

export class EventLog implements Observer {
  private readonly events: PendingEvent[] = [];
  private written: [PendingTouch, Region][] = [];

  constructor(
    private readonly probe: Probe,
    private readonly resources: Resources,
    private readonly position: { step: number; dispatch: number },
  ) {}

  needsCallSite(): boolean {
    return true;
  }

  beforeDispatch({ command, at, hash, uses }: PlayedDispatch): void {
    this.written = [];
    const touches = uses.flatMap(({ region, label, reads, writes }) => {
      if (!region) return [];
      const touch = { ...this.read(region), label, reads };
      if (writes) this.written.push([touch, region]);
      return [touch];
    });
    if (!Array.isArray(command.size)) touches.push(this.read(command.size));
    const numbers = [...(command.immediates ?? []), ...(Array.isArray(command.size) ? command.size : [])];
    const unbound = [...numbers, ...uses.map(({ region }) => region?.part ?? 0)].reduce(mix, command.kernel.hash);
    this.add('dispatch', at.kernel, hash, touches, at.callSite, { kernelId: command.kernel.id, unbound });
  }

  afterDispatch(): void {
    for (const [touch, region] of this.written) touch.after = this.probe.digest(region);
  }

  /** A copy cannot diverge by itself, so its source's digest stands for what it wrote. */
  afterCopy({ name, from, to, callSite }: Copy, hash: number): void {
    const source = from && this.read(from);
    const target = this.replaced(to, source?.before ?? CLEARED, from?.resource.kind === 'texture');
    this.add('copy', name, hash, source ? [source, target] : [target], callSite);
  }

  afterUpload({ name, region, digest, callSite }: Transfer, hash: number): void {
    const data = { value: digest };
    this.add('upload', name, hash, [{ ...host(), reads: true, before: data }, this.replaced(region, data)], callSite());
  }

  readBack({ name, region, digest, callSite }: Transfer, hash: number): void {
    const data = { value: digest };
    this.add('readback', name, hash, [this.read(region, data), { ...host(), size: 0, after: data }], callSite());
  }

  /** `region` is absent for a value that the host holds. */
  output(name: string, digest: Pending<string>, region?: Region): void {
    this.add('output', name, 0, [region ? this.read(region, digest) : { ...host(), reads: true, before: digest }]);
  }

  take(): () => Partial<Trace> {
    const events = this.events.splice(0);
    const settled = (touch: PendingTouch): Touch => ({
      ...touch,
      before: touch.before?.value,
      after: touch.after?.value,
    });
    return () => ({ events: events.map((event) => ({ ...event, touches: event.touches.map(settled) })) });
  }

  private read(region: Region, before = this.probe.digest(region)): PendingTouch {
    return { ...this.place(region), reads: true, before };
  }

  /** Texel copies may fill only part of their target, so they claim none of it as replaced. */
  private replaced(region: Region, after: Pending<string>, fromTexture = false): PendingTouch {
    const partial = fromTexture || region.resource.kind === 'texture';
    return { ...this.place(region), reads: false, after, ...(partial && { size: 0 }) };
  }

  private place({ resource, offset, size }: Region): Pick<Touch, 'resource' | 'label' | 'offset' | 'size'> {
    return { resource: this.resources.idOf(resource), label: resource.label, offset, size };
  }

  private add(
    kind: TraceEvent['kind'],
    name: string,
    command: number,
    touches: PendingTouch[],
    callSite?: CallSite,
    ofDispatch?: Pick<TraceEvent, 'kernelId' | 'unbound'>,
  ): void {
    this.events.push({
      kind,
      name,
      ...ofDispatch,
      command,
      touches,
      callSite,
      step: this.position.step,
      dispatch: this.position.dispatch,
    });
  }
}

function host(): PendingTouch {
  return { resource: HOST, label: 'host', offset: 0, size: 1, reads: false };
}
