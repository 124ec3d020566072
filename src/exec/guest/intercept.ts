// Putting detcheck's adapter behind both ways to WebGPU in Node: the `webgpu` package and `navigator.gpu`.
import Module from 'node:module';
import { availableParallelism } from 'node:os';
import { type DawnToggles, dawnInstance, installGlobals, NATIVE_CREATE } from '../../device/dawn.js';

type RequestAdapter = (toggles: DawnToggles) => Promise<GPUAdapter>;
type NativeDawn = typeof import('webgpu');

export function interceptWebGpu(requestAdapter: RequestAdapter): void {
  const create = (flags: string[] = []): GPU => gpuOver(() => requestAdapter(togglesIn(flags)));
  replaceNativeModule(create);
  installGlobals();
  // Node 20 has no navigator, and libraries that find one expect these of it.
  const scope = globalThis as { navigator?: object };
  scope.navigator ??= {
    userAgent: `Node.js/${Number.parseInt(process.versions.node, 10)}`,
    platform: process.platform,
    language: 'en-US',
    hardwareConcurrency: availableParallelism(),
  };
  Object.assign(scope.navigator, { gpu: create() });
}

/**
 * Every copy of `webgpu`, however it is imported or bundled, requires a `dawn.node`. The first to be loaded is
 * detcheck's own, and it then stands for all the others.
 */
function replaceNativeModule(create: NativeDawn['create']): void {
  const loader = Module as unknown as { _load(request: string, ...rest: unknown[]): NativeDawn };
  const load = loader._load;
  let replacement: NativeDawn | undefined;
  loader._load = function (request, ...rest) {
    if (!request.endsWith('dawn.node')) return load.call(this, request, ...rest);
    if (!replacement) {
      const native = load.call(this, request, ...rest);
      replacement = { globals: native.globals, create: Object.assign(create, { [NATIVE_CREATE]: native.create }) };
    }
    return replacement;
  };
}

/** The program's choice of adapter is ignored. So is the compatibility level, as WebGPU allows. */
function gpuOver(requestAdapter: () => Promise<GPUAdapter>): GPU {
  const driverless = (): GPU => dawnInstance(['backend=null']);
  return {
    [Symbol.toStringTag]: 'GPU',
    requestAdapter,
    getPreferredCanvasFormat: () => driverless().getPreferredCanvasFormat(),
    get wgslLanguageFeatures() {
      return driverless().wgslLanguageFeatures;
    },
  } as unknown as GPU;
}

function togglesIn(flags: readonly string[]): DawnToggles {
  const toggles: DawnToggles = {};
  for (const flag of flags) {
    const [, action, names] = /^(enable|disable)-dawn-features=(.+)/.exec(flag) ?? [];
    for (const name of names?.split(',') ?? []) toggles[name] = action === 'enable';
  }
  return toggles;
}
