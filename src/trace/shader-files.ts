// Noting which `.wgsl` files a program reads, so that findings can name them: WebGPU itself sees only strings.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const files = new Set<string>();

/** Call it once, before the program under test is loaded. */
export function watchShaderFiles(): void {
  fs.readFileSync = noting(fs.readFileSync);
  fs.readFile = noting(fs.readFile);
  fs.promises.readFile = noting(fs.promises.readFile);
  syncBuiltinESMExports();
}

export function shaderFilesRead(): string[] {
  return [...files];
}

function noting<Read extends object>(read: Read): Read {
  return new Proxy(read, {
    apply(target, self, args: unknown[]): unknown {
      const path = args[0] instanceof URL && args[0].protocol === 'file:' ? fileURLToPath(args[0]) : args[0];
      if (typeof path === 'string' && path.endsWith('.wgsl')) files.add(resolve(path));
      return Reflect.apply(target as () => unknown, self, args);
    },
  });
}
