// Wording what a scenario's own code throws: its message and its line, without the stack.
import { fileURLToPath } from 'node:url';
import { DetcheckError, messageOf, RunError } from '../base/errors.js';
import { displayPath } from '../base/paths.js';
import { OWN_FOLDER } from '../base/version.js';

/** `what` ends in a verb, such as "The scenario threw". */
export async function guarded<Result>(what: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw userError(what, error);
  }
}

export function userError(what: string, error: unknown): DetcheckError {
  if (error instanceof DetcheckError) return error;
  const frames =
    error instanceof Error ? [...String(error.stack).matchAll(/^\s+at (?:.*? \(|async )?(.+?):(\d+):\d+\)?$/gm)] : [];
  const place = frames
    .map(([, file, line]) => ({ file: file.startsWith('file:') ? fileURLToPath(file) : file, line }))
    .find(({ file }) => !file.startsWith('node:') && !file.startsWith(OWN_FOLDER) && !file.includes('node_modules'));
  const message = messageOf(error)
    .replace(/\nRequire stack:.*/s, '')
    .trim();
  return new RunError(`${what}${place ? ` at ${displayPath(place.file)}:${place.line}` : ''}: ${message}`);
}
