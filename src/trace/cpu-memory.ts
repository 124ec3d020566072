// The CPU engine's memory, which the host can read in place.
import type { TextureLevel } from '../base/launch.js';
import type { CpuControls } from '../device/cpu/controls.js';
import { digestBytes } from '../numeric/digest.js';
import { digestText } from './hash.js';
import { type Contents, type Memory, sharedCopier } from './memory.js';
import type { Region } from './resources.js';
import type { Stream } from './stream.js';
import type { Pending } from './types.js';

export class CpuMemory implements Memory {
  readonly awaitsDevice = false;
  private readonly copy = sharedCopier();

  constructor(
    private readonly controls: CpuControls,
    private readonly stream: Stream,
  ) {}

  digest(region: Region): Pending<string> {
    return this.atSubmit(() => {
      const contents = this.live({ ...region, view: undefined });
      if (contents.kind === 'buffer') return digestBytes(contents.bytes);
      return digestText(contents.levels.map(({ bytes }) => digestBytes(bytes)).join());
    });
  }

  snapshot(region: Region): Pending<Contents> {
    return this.atSubmit(() => {
      const contents = this.live(region);
      if (contents.kind === 'buffer') return { kind: 'buffer', bytes: this.copy(contents.bytes) };
      return { ...contents, levels: contents.levels.map(({ size, bytes }) => ({ size, bytes: this.copy(bytes) })) };
    });
  }

  write(region: Region, contents: Contents): void {
    this.atSubmit(() => {
      const sources = arraysOf(contents);
      for (const [level, { bytes }] of arraysOf(this.live(region)).entries()) bytes.set(sources[level].bytes);
    });
  }

  async settle(): Promise<void> {
    this.stream.flush();
  }

  private live({ resource, offset, size, view }: Region): Contents {
    if (resource.kind === 'buffer') {
      return { kind: 'buffer', bytes: this.controls.bytesOf(resource.object).subarray(offset, offset + size) };
    }
    const format = view?.descriptor.format ?? resource.object.format;
    return { kind: 'texture', format, levels: this.controls.levelsOf(view?.object ?? resource.object) };
  }

  private atSubmit<Value>(work: () => Value): Pending<Value> {
    const pending = {} as { value: Value };
    this.controls.call(this.stream.current(), () => {
      pending.value = work();
    });
    return pending;
  }
}

function arraysOf(contents: Contents): Pick<TextureLevel, 'bytes'>[] {
  return contents.kind === 'buffer' ? [contents] : contents.levels;
}
