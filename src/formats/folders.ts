// Making folders: those that the user names, and those that last only as long as a command.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { accessing } from './file-errors.js';

/**
 * Makes a folder and its missing parents, and throws the system's error. Node's `recursive` option tries for ever where
 * a parent exists and the system still answers "no such file", as in /proc or in a folder that has been removed.
 */
export function makeFolder(path: string): void {
  const parent = dirname(path);
  if (parent !== path && !existsSync(parent)) makeFolder(parent);
  try {
    mkdirSync(path);
  } catch (error) {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw error;
  }
}

/** Returns the real path of a new, empty folder. The caller removes it. */
export function makeTemporaryFolder(): string {
  return accessing('write', tmpdir(), () => realpathSync(mkdtempSync(join(tmpdir(), 'detcheck-'))));
}
