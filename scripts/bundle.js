// Joins the source into a few files. A check starts several processes and threads, and loading hundreds of modules in
// each would be most of the time of a small one.
import { readFileSync, rmSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

/** The package's exports, and each module that `ownFile` names. They keep their paths. */
const ENTRIES = [
  'index',
  'reduce/index',
  'vitest',
  'cli/main',
  'api/doctor-process',
  'api/run-process',
  'api/sensitivity-process',
  'compare/plotfile-worker',
  'exec/guest/preload',
  'report/page/charts',
  'runner/check-worker',
  'runner/scenario-worker',
  'scenario/launch-scenario',
];

/** Every process and thread needs a few parts of Zod, which comes as a hundred modules. Other packages stay outside. */
const isInside = (id) => id === 'zod' || id.startsWith('.') || id.startsWith('src/') || isAbsolute(id);
const ZOD_LICENCE = readFileSync(new URL('../node_modules/zod/LICENSE', import.meta.url), 'utf8');

rmSync(new URL('../dist/chunks', import.meta.url), { recursive: true, force: true });
await build({
  cwd: fileURLToPath(new URL('..', import.meta.url)),
  input: Object.fromEntries(ENTRIES.map((name) => [name, `src/${name}.ts`])),
  external: (id) => !isInside(id),
  tsconfig: 'tsconfig.build.json',
  output: {
    dir: 'dist',
    // Shared modules lie one folder down, as in the source, which `base/version.ts` relies on.
    chunkFileNames: 'chunks/[name].js',
    banner: ({ moduleIds }) => (moduleIds.some((id) => /[\\/]zod[\\/]/.test(id)) ? `/*! Zod\n${ZOD_LICENCE}*/` : ''),
  },
});
