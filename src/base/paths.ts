// Paths within a folder, and as reports show them.
import { isAbsolute, relative, sep } from 'node:path';

/** The path from `folder`, with forward slashes, or undefined if it lies outside. */
export function pathWithin(folder: string, path: string): string | undefined {
  const inner = relative(folder, path);
  return isAbsolute(inner) || inner.split(sep)[0] === '..' ? undefined : inner.replaceAll(sep, '/');
}

/** Relative, with forward slashes, if the file lies below the working folder. */
export function displayPath(path: string): string {
  const inner = pathWithin(process.cwd(), path);
  return inner === '' ? '.' : (inner ?? path);
}
