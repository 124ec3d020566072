// Captured launches as the engine and the launch files take them.
import type { Binding, Launch } from '../base/launch.js';
import type { CapturedLaunch } from '../trace/types.js';

export function launchOf({ kernel, workgroups, bindings, immediates }: CapturedLaunch): Launch {
  const { code, file, entryPoint, constants } = kernel;
  return { code, file, entryPoint, constants, workgroups, bindings, immediates };
}

export function bytesIn({ resource }: Binding): Uint8Array {
  return resource.kind === 'buffer' ? resource.bytes : Buffer.concat(resource.levels.map(({ bytes }) => bytes));
}

export function sameContents(a: readonly Binding[], b: readonly Binding[]): boolean {
  return (
    a.length === b.length && a.every((binding, index) => Buffer.compare(bytesIn(binding), bytesIn(b[index])) === 0)
  );
}
