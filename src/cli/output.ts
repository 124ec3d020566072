// Writing a report to the screen, or to the file that an option names.
import { accessSync, constants, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import picocolors from 'picocolors';
import writeFileAtomic from 'write-file-atomic';
import { accessing } from '../formats/file-errors.js';
import type { TextOptions } from '../report/terminal.js';

/** `-` is standard output. */
export function writeOutput(path: string, text: string): void {
  if (path === '-') process.stdout.write(text);
  else accessing('write', path, () => writeFileAtomic.sync(path, text));
}

/** A path that cannot be written is better refused before the work than after. */
export function prepareOutput(path: string | undefined): void {
  if (path === undefined || path === '-') return;
  accessing('write', path, () => {
    mkdirSync(dirname(path), { recursive: true });
    accessSync(dirname(path), constants.W_OK);
  });
}

export function textOptionsFor(screen: NodeJS.WriteStream): TextOptions {
  return { color: picocolors.isColorSupported && screen.isTTY, columns: screen.columns };
}
