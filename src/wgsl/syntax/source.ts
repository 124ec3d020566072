// A shader's text, and the errors that point into it.
import { InputError, UnsupportedError } from '../../base/errors.js';
import { type Span, siteOf } from '../../base/source.js';
import { MAX_CODE_LENGTH } from '../limits.js';

export interface Source {
  file: string;
  code: string;
}

function placeOf({ file, code }: Source, span: Span): string {
  const { line, column } = siteOf(file, code, span);
  return `${file}:${line}:${column}`;
}

export function invalid(source: Source, span: Span, message: string): InputError {
  return new InputError(`${placeOf(source, span)}: ${message}`);
}

export function unsupported(source: Source, span: Span, what: string): UnsupportedError {
  return new UnsupportedError(`${placeOf(source, span)}: detcheck does not support ${what}.`);
}

export function checkLength(source: Source): void {
  if (source.code.length > MAX_CODE_LENGTH) {
    throw unsupported(source, { start: 0, end: 0 }, `a shader of more than ${MAX_CODE_LENGTH} characters`);
  }
}
