// Joins the modules that load together. A check starts several processes and threads, and loading hundreds of modules in
// each would be most of the time of a small one.
import { readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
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

/** Every process and thread needs a few parts of these, and each comes as dozens of modules. Others stay outside. */
const INCLUDED_PACKAGES = ['zod', '@petamoriken/float16'];

const { dependencies, peerDependencies } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url)));
const outside = Object.keys({ ...dependencies, ...peerDependencies }).filter(
  (name) => !INCLUDED_PACKAGES.includes(name),
);

function licencesOf({ moduleIds }) {
  const folderOf = (name) => fileURLToPath(new URL(`../node_modules/${name}`, import.meta.url));
  return INCLUDED_PACKAGES.filter((name) => moduleIds.some((id) => id.startsWith(realpathSync(folderOf(name)))))
    .map((name) => `/*! ${name}\n${readFileSync(join(folderOf(name), 'LICENSE'), 'utf8')}*/`)
    .join('\n');
}

rmSync(new URL('../dist/chunks', import.meta.url), { recursive: true, force: true });
await build({
  cwd: fileURLToPath(new URL('..', import.meta.url)),
  input: Object.fromEntries(ENTRIES.map((name) => [name, `src/${name}.ts`])),
  external: (id) => id.startsWith('node:') || outside.includes(id),
  tsconfig: 'tsconfig.build.json',
  output: {
    dir: 'dist',
    // Shared modules lie one folder down, as in the source, which `base/version.ts` relies on.
    chunkFileNames: 'chunks/[name].js',
    banner: licencesOf,
  },
});
