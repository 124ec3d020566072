// Loading Dawn, the native WebGPU implementation in the `webgpu` package, and finding its adapters.
import { createRequire } from 'node:module';
import { getOrCreate } from '../base/collections.js';
import { messageOf, UnsupportedError } from '../base/errors.js';

type DawnModule = typeof import('webgpu');

/** Dawn's own switches, by name, such as `disable_robustness`. They win over detcheck's defaults. */
export type DawnToggles = Record<string, boolean>;

const DEFAULT_TOGGLES: DawnToggles = { vulkan_enable_f16_on_nvidia: true, timestamp_quantization: false };

/** Under `exec`, the package's `create` is detcheck's own, and keeps Dawn's under this key. */
export const NATIVE_CREATE = Symbol.for('detcheck.nativeCreate');

/** What Dawn and the Vulkan loader print whenever they start. */
export const DRIVER_CHATTER =
  /^Warning: (max\w+ artificially reduced|.*Vulkan|.*vk[A-Z]|loader_|terminator_)|^ +(- While initializing|at \w+ \((\.\.|.*\/dawn\/))|XDG_RUNTIME_DIR|^$/;

const require = createRequire(import.meta.url);

/** Dawn frees an instance, and crashes its devices, once the object that `create` returned is collected. */
const instances = new Map<string, GPU>();

export function loadDawn(): DawnModule {
  try {
    return require('webgpu');
  } catch (error) {
    throw new UnsupportedError(
      `Dawn (the "webgpu" package) does not load on this machine: ${messageOf(error)}\n` +
        'It needs Linux with glibc 2.34 or later, macOS or Windows, on x64 or arm64.',
    );
  }
}

export function dawnVersion(): string {
  return require('webgpu/package.json').version;
}

/** Defines `GPUBufferUsage` and the other WebGPU globals. */
export function installGlobals(): void {
  const { globals } = loadDawn();
  Object.assign(globalThis, globals);
  // Libraries tell objects apart with `instanceof GPUBuffer` and its like, so detcheck's stand-ins pass by their tags.
  for (const [name, type] of Object.entries(globals)) {
    const isInstance = (value?: { [Symbol.toStringTag]?: string }): boolean =>
      value?.[Symbol.toStringTag] === name || Function.prototype[Symbol.hasInstance].call(type, value);
    Object.defineProperty(type, Symbol.hasInstance, { value: isInstance, configurable: true });
  }
}

/** The Dawn instance for these `key=value` flags. It is kept for the life of the thread. */
export function dawnInstance(flags: readonly string[] = [], toggles: DawnToggles = {}): GPU {
  const settings = Object.entries({ ...DEFAULT_TOGGLES, ...toggles });
  const named = (wanted: boolean): string[] => settings.filter(([, on]) => on === wanted).map(([name]) => name);
  const all = [...flags, `enable-dawn-features=${named(true)}`, `disable-dawn-features=${named(false)}`];
  const { create } = loadDawn();
  return getOrCreate(instances, JSON.stringify(all), () => (Reflect.get(create, NATIVE_CREATE) ?? create)(all));
}

/** The names that Dawn's `adapter=` flag selects by. Dawn lists them only when it refuses a name. */
export async function dawnAdapterNames(): Promise<string[]> {
  const refusal = await dawnInstance(['adapter=\u0001']).requestAdapter().then(String, messageOf);
  const listed = [...refusal.matchAll(/backend: '(\w+)', name: '(.*)'/g)];
  return [...new Set(listed.filter(([, backend]) => backend !== 'null').map(([, , name]) => name))];
}
