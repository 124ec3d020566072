// Reading the files that users type, and checking what they hold against a schema.
import { readFileSync } from 'node:fs';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import type { z } from 'zod';
import { InputError } from '../base/errors.js';
import { unknownName } from '../base/suggest.js';
import { accessing } from './file-errors.js';

/** The text of a UTF-8 file, without a byte-order mark and with `\n` line ends. */
export function readText(path: string): string {
  const text = new TextDecoder().decode(accessing('read', path, () => readFileSync(path)));
  if (text.includes('\0')) throw new InputError(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return text.replaceAll('\r\n', '\n');
}

/** Reads JSON, which may have comments and trailing commas. Use `z.strictObject` so that a misspelt key is named. */
export function readJsonFile<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> {
  const text = readText(path);
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true });
  } catch {
    // The parser reports faults through `errors`, and throws only when it runs out of stack.
    throw new InputError(`${path} is nested too deeply.`);
  }
  if (errors.length > 0) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    const cause = printParseErrorCode(errors[0].error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw new InputError(`${path}:${line}: not valid JSON (${cause}).`);
  }
  return parseWith(schema, value, path);
}

/** Checks a value that the user wrote. `what` names it in the error: a path, or words such as `the tolerances`. */
export function parseWith<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  const result = schema.safeParse(value, { error: wordUnknownKeys });
  if (result.success) return result.data;
  const issues = closestIssues(result.error.issues);
  // A misspelt key also leaves the right one missing, which need not be said.
  const { path, message } = issues.find(isUnknownKey) ?? issues[0];
  const key = path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`)).join('');
  throw new InputError(`${what}${key && `, at ${key.replace(/^\./, '')}`}: ${message}`);
}

function wordUnknownKeys(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'unrecognized_keys') return undefined;
  const known = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
  return known.length > 0 ? unknownName('key', issue.keys[0], known) : undefined;
}

function isUnknownKey({ code }: z.core.$ZodIssue): boolean {
  return code === 'unrecognized_keys';
}

/** Replaces a union's "invalid input" by the complaints of the one alternative that had the right type, if any. */
function closestIssues(issues: readonly z.core.$ZodIssue[]): z.core.$ZodIssue[] {
  return issues.flatMap((issue) => {
    if (issue.code !== 'invalid_union') return [issue];
    const [closest] = issue.errors
      .filter((branch) => branch.every((inner) => inner.path.length > 0 || isUnknownKey(inner)))
      .sort((a, b) => a.length - b.length);
    if (!closest) return [issue];
    return closestIssues(closest).map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] }));
  });
}
