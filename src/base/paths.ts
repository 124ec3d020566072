// Paths as reports show them.
import { isAbsolute, relative, sep } from 'node:path';

/** Relative, with forward slashes, if the file lies below the working folder. */
export function displayPath(path: string): string {
  const below = relative(process.cwd(), path);
  return below.startsWith(`..${sep}`) || below === '..' || isAbsolute(below) ? path : below.replaceAll(sep, '/') || '.';
}
