// Where the package lies, and which release it is.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

export const PACKAGE_ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Where detcheck's own modules lie, whose stack frames are not the user's. */
export const OWN_FOLDER = fileURLToPath(new URL('..', import.meta.url));

export const VERSION: string = createRequire(import.meta.url)('../../package.json').version;
