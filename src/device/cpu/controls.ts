// What the CPU engine's devices offer beyond WebGPU: seeded runs, direct views of memory, and host callbacks.
import type { TextureLevel } from '../../base/launch.js';
import type { KernelOptions } from '../../engine/types.js';
import type { FloatSites, Variation } from '../../engine/variation.js';

export interface RunSettings extends Omit<KernelOptions, 'hooks' | 'switchAt' | 'variable'> {
  /** Each dispatch's schedule derives from this and from the number of dispatches since the run began. */
  seed: number;
  /** When a dispatch that is still running is stopped, in the milliseconds of `Date.now()`. */
  deadline?: number;
}

export interface VariedDispatch {
  variation: Variation;
  /** Called when the dispatch has run, unless it had no workgroups. */
  report(sites: FloatSites, tallies: Float64Array): void;
}

export interface CpuControls {
  beginRun(settings: RunSettings): void;
  /** Varies the float arithmetic of the next dispatch that runs. Use it from `call`. */
  varyNext(varied: VariedDispatch): void;
  /** A live view of the whole buffer. `submit` runs its work before it returns, so the view is never behind. */
  bytesOf(buffer: GPUBuffer): Uint8Array;
  /** Live views of the mip levels of a texture, or of the levels and layers that a view selects. */
  levelsOf(texture: GPUTexture | GPUTextureView): TextureLevel[];
  /**
   * Records a host callback, which runs at submit in order with the commands. On a pass it runs between two
   * dispatches and leaves the pass's state alone. What it throws comes out of `submit`.
   */
  call(encoder: GPUCommandEncoder | GPUComputePassEncoder, callback: () => void): void;
}

const controlsByDevice = new WeakMap<object, CpuControls>();

export function registerControls(device: object, controls: CpuControls): void {
  controlsByDevice.set(device, controls);
}

/** Undefined unless the device is the CPU engine's. */
export function cpuControls(device: GPUDevice): CpuControls | undefined {
  return controlsByDevice.get(device);
}
