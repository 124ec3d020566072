// Joins the tracer's modules into one file for `exec`. Every run is a fresh process, and loading them one by one
// would be most of what tracing adds to a short program.
import { relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const guest = resolve(root, 'src/exec/guest');

/** They hold state that the preload and the CPU engine also use, or find files by their own place. */
const SHARED = /(base\/errors|device\/.*|trace\/(call-site|shader-files)|^\.\.\/order)\.js$/;

const keepSharedApart = {
  name: 'keep-shared-apart',
  setup({ onResolve }) {
    onResolve({ filter: /^\./ }, ({ path, resolveDir }) => {
      const target = relative(guest, resolve(resolveDir, path)).replaceAll('\\', '/');
      return SHARED.test(target) ? { path: target, external: true } : undefined;
    });
  },
};

await build({
  absWorkingDir: root,
  entryPoints: [resolve(guest, 'adapter.ts')],
  outfile: 'dist/exec/guest/adapter.bundle.js',
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20',
  plugins: [keepSharedApart],
});
