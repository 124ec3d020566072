// The CPU engine as WebGPU's entry point: a `GPU` with one adapter.
import { dawnInstance, installGlobals } from '../dawn.js';
import { cpuControls, type RunSettings } from './controls.js';
import { CpuDevice } from './device.js';
import { FEATURES, grantLimits, limitsOf, RAISED_LIMITS } from './limits.js';
import type { Members } from './object.js';

const INFO = {
  vendor: 'detcheck',
  architecture: 'software',
  device: 'cpu-engine',
  description: 'detcheck CPU engine',
  subgroupMinSize: 4,
  subgroupMaxSize: 128,
  isFallbackAdapter: true,
};

/** Needs no GPU and no driver. Also defines `GPUBufferUsage` and the other WebGPU globals. */
export function createCpuGpu(settings: Partial<RunSettings> = {}): GPU {
  installGlobals();
  const validating = dawnInstance(['backend=null']);
  const gpu: Members<GPU> = {
    wgslLanguageFeatures: new Set(validating.wgslLanguageFeatures),
    getPreferredCanvasFormat: () => validating.getPreferredCanvasFormat(),
    requestAdapter: async () => adapterOver((await validating.requestAdapter()) as GPUAdapter, settings),
  };
  return gpu as GPU;
}

function adapterOver(validating: GPUAdapter, settings: Partial<RunSettings>): Members<GPUAdapter> {
  const defaults = limitsOf(validating.limits);
  const limits = { ...defaults, ...RAISED_LIMITS };
  return {
    features: new Set(FEATURES),
    limits,
    info: INFO,
    async requestDevice(descriptor: GPUDeviceDescriptor = {}): Promise<GPUDevice> {
      // TensorFlow.js nests a name in an array, which WebIDL turns into a string.
      const requiredFeatures = Array.from(descriptor.requiredFeatures ?? [], String) as GPUFeatureName[];
      const missing = requiredFeatures.find((feature) => !FEATURES.includes(feature));
      if (missing) throw new TypeError(`The CPU engine does not offer the feature "${missing}".`);
      const granted = grantLimits(defaults, limits, descriptor.requiredLimits ?? {});
      const twin = await validating.requestDevice({ requiredFeatures });
      const device = new CpuDevice(twin, granted, INFO, descriptor) as unknown as GPUDevice;
      cpuControls(device)?.beginRun({ seed: 0, ...settings });
      return device;
    },
  };
}
