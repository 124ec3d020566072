// Making folders: those that the user names, and those that last only as long as a command.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { accessing } from './file-errors.js';

const TEMPORARY_PREFIX = 'detcheck-';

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
  return accessing('write', tmpdir(), () => realpathSync(mkdtempSync(join(tmpdir(), TEMPORARY_PREFIX))));
}

export function isTemporaryFolder(path: string): boolean {
  return basename(path).startsWith(TEMPORARY_PREFIX);
}

/** The paths in a folder. None if it has gone or may not be listed, as is common above a user's own on shared machines. */
export function listable(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}
