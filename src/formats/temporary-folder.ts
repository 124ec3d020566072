// Folders for files that last only as long as a command.
import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { accessing } from './file-errors.js';

/** Returns the real path of a new, empty folder. The caller removes it. */
export function makeTemporaryFolder(): string {
  return accessing('write', tmpdir(), () => realpathSync(mkdtempSync(join(tmpdir(), 'detcheck-'))));
}
