// Replacing a file so that it holds either its old contents or all of the new.
import { writeFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { accessing } from './file-errors.js';

export function replaceFile(path: string, contents: string | Uint8Array, { fsync = true } = {}): void {
  // The library's own write takes a short count for success, and so puts half a file in place when the disk fills up.
  const tmpfileCreated = (temporary: string): void => writeFileSync(temporary, contents);
  accessing('write', path, () => writeFileAtomic.sync(path, '', { fsync, tmpfileCreated }));
}
