// Two host-side mistakes that give wrong results with no error: an input that was never sent, and one sent too late.
import { addIfNew, getOrCreate } from '../base/collections.js';
import { type CallSite, siteOf } from '../base/source.js';
import {
  type BoundUse,
  type Copy,
  type Dispatch,
  type Observer,
  type PlayedDispatch,
  type Transfer,
  usesOf,
} from './commands.js';
import type { Kernel } from './kernel.js';
import { overlap, type Region, type Resource } from './resources.js';
import type { UploadFinding } from './types.js';

/** A read by a dispatch that is recorded but not yet submitted. */
interface WaitingRead {
  dispatch: Dispatch;
  use: BoundUse;
  region: Region;
}

interface Upload {
  region: Region;
  digest: string;
}

/** How many of a buffer's unread uploads are remembered. */
const UPLOADS_KEPT = 64;

/** How many of each kernel's dispatches get a call site in any case. */
const PLACED_DISPATCHES = 64;

export class UploadChecks implements Observer {
  readonly findings: UploadFinding[] = [];
  private readonly reportedPlaces = new Set<string>();
  private readonly filled = new WeakSet<Resource>();
  /** Uploads that no submitted command has read yet, and the recorded reads that came after them. */
  private readonly unread = new WeakMap<Resource, { uploads: Upload[]; reads: WaitingRead[] }>();
  private readonly robbed = new WeakMap<Dispatch, [BoundUse, CallSite | undefined]>();
  private readonly dispatchCounts = new Map<Kernel, number>();
  /** A render pass may fill anything. */
  private rendered = false;

  recorded(dispatch: Dispatch): void {
    for (const use of usesOf(dispatch)) {
      const { region, reads } = use;
      const waiting = region && reads ? this.unread.get(region.resource) : undefined;
      if (!region || !waiting?.uploads.some((upload) => overlap(upload.region, region))) continue;
      waiting.reads.push({ dispatch, use, region });
      if (waiting.reads.length > UPLOADS_KEPT) waiting.reads.shift();
    }
  }

  /** Nothing foretells an overwritten upload, so a late one is placed only by its `writeBuffer`. */
  needsCallSite(dispatch: Dispatch): boolean {
    const count = (this.dispatchCounts.get(dispatch.kernel) ?? 0) + 1;
    this.dispatchCounts.set(dispatch.kernel, count);
    return count <= PLACED_DISPATCHES || usesOf(dispatch).some((use) => this.isNeverWritten(use));
  }

  afterUpload({ name, region, digest, callSite }: Transfer): void {
    this.filled.add(region.resource);
    if (region.resource.kind !== 'buffer') return;
    const waiting = getOrCreate(this.unread, region.resource, () => ({ uploads: [], reads: [] }));
    const replaced = waiting.uploads.filter((upload) => overlap(upload.region, region));
    if (name === 'writeBuffer' && replaced.some((upload) => upload.digest !== digest)) {
      for (const read of waiting.reads) {
        if (overlap(read.region, region)) this.robbed.set(read.dispatch, [read.use, callSite()]);
      }
    }
    const surviving = waiting.uploads.filter((upload) => !replaced.includes(upload));
    waiting.uploads = [...surviving, { region, digest }].slice(-UPLOADS_KEPT);
  }

  afterCopy({ name, from, to }: Copy): void {
    if (name === 'clearBuffer' || !from || this.filled.has(from.resource) || this.rendered) {
      this.filled.add(to.resource);
    }
    if (from) this.unread.delete(from.resource);
  }

  afterRenderPass(): void {
    this.rendered = true;
  }

  beforeDispatch(dispatch: PlayedDispatch): void {
    const robbed = this.robbed.get(dispatch.command);
    if (robbed) this.report('overwritten-upload', dispatch, ...robbed);
    for (const { region, writes } of dispatch.uses) if (region && writes) this.filled.add(region.resource);
    for (const use of dispatch.uses) {
      if (!use.region || !use.reads) continue;
      const { resource } = use.region;
      this.unread.delete(resource);
      if (this.isNeverWritten(use)) this.report('never-written', dispatch, use, resource.createdAt);
    }
  }

  private isNeverWritten({ region, reads, variable }: BoundUse): boolean {
    if (!region || !reads || this.rendered) return false;
    return variable.access === 'read' && !this.filled.has(region.resource);
  }

  private report(
    kind: UploadFinding['kind'],
    { command, at }: PlayedDispatch,
    { variable, label }: BoundUse,
    callSite?: CallSite,
  ): void {
    const { file, code } = command.kernel.source;
    const place = `${kind} ${file} ${variable.name}`;
    if (!addIfNew(this.reportedPlaces, place)) return;
    const sites = [siteOf(file, code, variable.span)];
    this.findings.push({ kind, severity: 'warning', sites, buffer: label, variable: variable.name, at, callSite });
  }
}
