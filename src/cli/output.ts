// Writing a report to the screen, or to the file that an option names.
import { accessSync, constants, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import picocolors from 'picocolors';
import { InputError } from '../base/errors.js';
import { replaceFile } from '../formats/atomic-file.js';
import { accessing } from '../formats/file-errors.js';
import { makeFolder } from '../formats/folders.js';
import type { TextOptions } from '../report/terminal.js';

/** `-` is standard output. */
export function writeOutput(path: string, text: string): void {
  if (path === '-') process.stdout.write(text);
  else accessing('write', path, () => (isSpecial(path) ? writeFileSync : replaceFile)(path, text));
}

/** An atomic write would put a plain file in the place of a pipe or `/dev/null`. */
function isSpecial(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() === false;
}

/** A path that cannot be written is better refused before the work than after. */
export function prepareOutput(path: string | undefined): void {
  if (path === undefined || path === '-') return;
  if (/\.([cm]?[jt]s|wgsl)$/.test(path))
    throw new InputError(`Output needs a file of its own, and ${path} is source code.`);
  accessing('write', path, () => {
    makeFolder(dirname(path));
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      throw new InputError(`Cannot write ${path}: it is a folder.`);
    }
    accessSync(isSpecial(path) ? path : dirname(path), constants.W_OK);
  });
}

export function textOptionsFor(screen: NodeJS.WriteStream): TextOptions {
  return { color: picocolors.isColorSupported && screen.isTTY, columns: screen.columns };
}
