// Writing a report to the file that an option names.
import writeFileAtomic from 'write-file-atomic';
import { accessing } from '../formats/file-errors.js';

/** `-` is standard output. */
export function writeOutput(path: string, text: string): void {
  if (path === '-') process.stdout.write(text);
  else accessing('write', path, () => writeFileAtomic.sync(path, text));
}
