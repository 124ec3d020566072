// Reading the files that users type, and checking what they hold against a schema.
import { readFileSync, statSync } from 'node:fs';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import type { z } from 'zod';
import { InputError } from '../base/errors.js';
import { unknownName } from '../base/suggest.js';
import { accessing } from './file-errors.js';

const LARGEST_TEXT_MIB = 256;

/** The text of a UTF-8 file, without a byte-order mark and with `\n` line ends. */
export function readText(path: string): string {
  const stats = accessing('read', path, () => statSync(path));
  if (stats.isDirectory()) throw new InputError(`Cannot read ${path}: it is a folder.`);
  if (stats.size > LARGEST_TEXT_MIB * 2 ** 20) {
    throw new InputError(`${path} is larger than ${LARGEST_TEXT_MIB} MiB, the limit for a text file.`);
  }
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
  const result = schema.safeParse(value, { error: wordIssue });
  if (result.success) return result.data;
  const issues = closestIssues(result.error.issues);
  // A misspelt key also leaves the right one missing, which need not be said.
  const { path, message } = issues.find(isUnknownKey) ?? issues[0];
  const key = path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`)).join('');
  throw new InputError(`${what}${key && `, at ${key.replace(/^\./, '')}`}: ${message}`);
}

/** A message that the schema gives comes before these. */
function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  const { input } = issue;
  if (input === undefined) return 'It is missing.';
  if (issue.code === 'unrecognized_keys') {
    const known = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
    return known.length > 0 ? unknownName('key', issue.keys[0], known) : undefined;
  }
  if (issue.code === 'invalid_value' && typeof input === 'string') {
    return unknownName('value', input, issue.values.map(String));
  }
  if (issue.code === 'invalid_union' && issue.discriminator && Array.isArray(issue.options)) {
    const given = (input as Record<string, unknown>)[issue.discriminator];
    return given === undefined ? 'It is missing.' : unknownName('value', String(given), issue.options.map(String));
  }
  if (issue.code === 'too_small' && typeof input === 'number') {
    return `It must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}, not ${input}.`;
  }
  if (issue.code === 'too_big' && typeof input === 'number') {
    return `It must be ${issue.inclusive ? 'at most' : 'below'} ${issue.maximum}, not ${input}.`;
  }
  return undefined;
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
