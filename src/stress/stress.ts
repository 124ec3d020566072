// Stress during one run: its pipelines are made from rewritten shaders, and each dispatch gets a seed of its own.

import { getOrCreate } from '../base/collections.js';
import { InputError, UnsupportedError } from '../base/errors.js';
import { type Random, randomStream } from '../base/random.js';
import { cpuControls } from '../device/cpu/controls.js';
import type { DawnToggles } from '../device/dawn.js';
import { Rival } from './rival.js';
import { SEED_BYTES, type StressInput, stressShader } from './shader.js';

/** Fills new allocations with ones before Dawn zeroes what a program may see, so the padding after a buffer is not zero. */
export const STRESS_TOGGLES: DawnToggles = { nonzero_clear_resources_on_creation_for_testing: true };

/** The share of dispatches that meet competing work. */
const RIVAL_SHARE = 1 / 8;

// Both outlive a run.
const seedOffsets = new WeakMap<GPUComputePipeline, number | undefined>();
const rivals = new WeakMap<GPUDevice, Rival>();

export class Stress {
  private readonly random: Random;

  constructor(
    private readonly device: GPUDevice,
    seed: number,
  ) {
    if (cpuControls(device)) {
      throw new InputError(
        '--stress needs a GPU, and this run is on the CPU engine, which varies its schedule anyway. ' +
          'Leave out --stress, or give --engine gpu to use a software adapter.',
      );
    }
    if (!device.limits.maxImmediateSize) throw new UnsupportedError('--stress needs an adapter with immediate data.');
    this.random = randomStream(seed, 'stress');
  }

  /** What an explicit pipeline layout needs, whichever shaders it will serve. */
  get roomForSeed(): Pick<GPUPipelineLayoutDescriptor, 'immediateSize'> {
    return { immediateSize: this.device.limits.maxImmediateSize };
  }

  /** The pipeline that the descriptor asks for, with `source` rewritten in place of its module. */
  pipeline(descriptor: GPUComputePipelineDescriptor, source: StressInput): GPUComputePipeline {
    const { limits, adapterInfo } = this.device;
    const { code, seedOffset } = stressShader(source, limits, !adapterInfo.isFallbackAdapter);
    const module = this.device.createShaderModule({ label: `${source.file}, rewritten for stress`, code });
    const pipeline = this.device.createComputePipeline({ ...descriptor, compute: { ...descriptor.compute, module } });
    seedOffsets.set(pipeline, seedOffset);
    return pipeline;
  }

  /** A dispatch's own immediates with a new seed after them, if its pipeline takes one. */
  seeded(pipeline: GPUComputePipeline, own: Uint8Array | undefined): Uint8Array<ArrayBuffer> | undefined {
    const seedOffset = seedOffsets.get(pipeline);
    if (seedOffset === undefined) return undefined;
    const immediates = new Uint8Array(seedOffset + SEED_BYTES);
    if (own) immediates.set(own.subarray(0, seedOffset));
    for (let byte = seedOffset; byte < immediates.length; byte++) immediates[byte] = this.random() * 256;
    return immediates;
  }

  /** Called after each dispatch. `pass` gives the open pass, whose state may then change. */
  compete(pass: () => GPUComputePassEncoder): void {
    if (this.random() >= RIVAL_SHARE) return;
    getOrCreate(rivals, this.device, () => new Rival(this.device)).record(pass());
  }
}
