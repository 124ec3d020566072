// Which paths of the working folder are outputs. Paths here are relative, with `/` between their parts.
import { isAbsolute, posix } from 'node:path';
import picomatch from 'picomatch';
import { InputError } from '../../base/errors.js';

function normalized(pattern: string): string {
  const normal = posix.normalize(pattern).replace(/\/$/, '');
  if (isAbsolute(pattern) || normal.split('/').includes('..') || pattern === '') {
    throw new InputError(
      `The pattern "${pattern}" must lie within the working folder, of which each run gets its own copy.`,
    );
  }
  return normal === '.' ? '**/*' : normal;
}

/** `a`, `a/b`, `a/b/c`. */
export function pathAndParents(path: string): string[] {
  return path.split('/').map((_, index, parts) => parts.slice(0, index + 1).join('/'));
}

/** A pattern that matches a folder takes in all of its files. One that starts with `!` takes files out again. */
export class Patterns {
  private readonly included: Map<string, picomatch.Matcher>;
  private readonly excluded: picomatch.Matcher;
  private readonly onTheWay: picomatch.Matcher;

  constructor(patterns: readonly string[]) {
    const matcher = (globs: string | string[]): picomatch.Matcher => picomatch(globs, { dot: true });
    const wanted = patterns.filter((pattern) => !pattern.startsWith('!')).map(normalized);
    this.included = new Map(wanted.map((pattern) => [pattern, matcher(pattern)]));
    this.excluded = matcher(
      patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => normalized(pattern.slice(1))),
    );
    this.onTheWay = matcher(wanted.flatMap(pathAndParents).filter((start) => !start.includes('**')));
  }

  matches(path: string): boolean {
    const paths = pathAndParents(path);
    return (
      [...this.included.values()].some((matches) => paths.some((each) => matches(each))) &&
      !paths.some((each) => this.excluded(each))
    );
  }

  /** Whether a pattern names this folder on the way to its files. */
  leadsThrough(folder: string): boolean {
    return this.onTheWay(folder);
  }

  /** The patterns that match none of `paths`. */
  unmatched(paths: readonly string[]): string[] {
    const all = [...new Set(paths.flatMap(pathAndParents))];
    return [...this.included].filter(([, matches]) => !all.some((path) => matches(path))).map(([pattern]) => pattern);
  }
}
