// Where the package lies, and which release it is.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PACKAGE_ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Where detcheck's own modules lie, whose stack frames are not the user's. */
export const OWN_FOLDER = fileURLToPath(new URL('..', import.meta.url));

/** A built module that is loaded by its path, such as a worker. It must be among the entries of `scripts/bundle.js`. */
export function ownFile(name: string): string {
  return join(PACKAGE_ROOT, 'dist', `${name}.js`);
}

export const VERSION: string = createRequire(import.meta.url)('../../package.json').version;
