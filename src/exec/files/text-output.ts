// Outputs that are text: their lines without what may differ harmlessly, and the numbers in them.
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { fileSize } from '../../formats/binary-file.js';

const MAX_TEXT_BYTES = 2 ** 26;
const CLOCK = String.raw`\d\d:\d\d:\d\d(?:[.,]\d+)?`;
/** `2027-01-03 12:00:00`, `Sun Jan  3 12:00:00` and `[12:00:00]`. */
const TIMESTAMP = new RegExp(
  String.raw`\d{4}[-/]\d\d[-/]\d\d[T ]${CLOCK}|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) [A-Z][a-z]{2} [ \d]\d ${CLOCK}|\[${CLOCK}\]`,
  'g',
);
const NUMBER = /(?<![\w.])[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?/gi;
/** Words that make NaN the topic of a sentence, as in "no NaN found" and "NaN check passed". */
const BEFORE_TOPIC = String.raw`\b(?:[Nn]o|not|for|of|on|if|or|and|with|without|[Cc]heck\w*) `;
const AFTER_TOPIC = ' ?[=:]| (?:[Cc]heck|[Tt]rap|[Hh]andling|[Dd]etection|[Cc]ount|values)';
const NAN_VALUE = new RegExp(
  String.raw`\b(?:nan|NaN|NAN)\b(?<!(?:[./]|\w-|${BEFORE_TOPIC})...)(?![/-]|\.\w|${AFTER_TOPIC})`,
  'g',
);

export interface TextRules {
  ignoreLines: readonly RegExp[];
  /** The run's copy of the working folder, whose path is arbitrary. */
  workspace: string;
}

export interface Line {
  /** Counting from 1, ignored lines included. */
  number: number;
  text: string;
}

/** Undefined if the file is not text of a size that can be held in memory. */
export function comparableLines(path: string, { ignoreLines, workspace }: TextRules): Line[] | undefined {
  if (fileSize(path) > MAX_TEXT_BYTES) return undefined;
  const bytes = readFileSync(path);
  if (bytes.includes(0)) return undefined;
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  if (encoding === 'latin1' && (!bytes.includes('\n') || bytes.some(isBinary))) return undefined;
  return bytes
    .toString(encoding)
    .replaceAll(Buffer.from(workspace).toString(encoding), '.')
    .split('\n')
    .flatMap((text, index) =>
      ignoreLines.some((pattern) => text.replace(/\r$/, '').search(pattern) >= 0)
        ? []
        : { number: index + 1, text: text.replace(TIMESTAMP, '<time>') },
    );
}

/** A control character other than backspace, white space and escape. */
function isBinary(byte: number): boolean {
  return byte < 8 || (byte > 13 && byte < 32 && byte !== 27);
}

/** The number of the line of each NaN that stands as a value, and not as a word of a sentence or a name. */
export function nanLines(lines: readonly Line[]): number[] {
  return lines.flatMap(({ number, text }) => text.match(NAN_VALUE)?.map(() => number) ?? []);
}

export function numbersIn(lines: readonly Line[]): Float64Array {
  return Float64Array.from(
    lines.flatMap(({ text }) => text.match(NUMBER) ?? []),
    Number,
  );
}
