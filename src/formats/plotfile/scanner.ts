// Reads the words, numbers and boxes of a plotfile's text, with errors that name the file and line.
import { InputError, UnsupportedError } from '../../base/errors.js';
import type { Box } from './boxes.js';

const WORD = /\S+/y;
const INTEGER = /[-+]?\d{1,15}(?![\w.])/y;
const REAL = /[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?(?!\S)/iy;
const TUPLE = /\([-+\d, ]{1,60}\)/y;
const SPACE = /\s*/y;
const REST_OF_LINE = /[^\n]*\n?/y;
const REAL_DESCRIPTOR = /\(\(\d+, *\(([\d ]{1,60})\)\), *\(\d+, *\(([\d ]{1,60})\)\)\)/y;

const REAL_FORMATS = new Map<string, RealFormat>([
  ['64 11 52 0 1 12 0 1023/8 7 6 5 4 3 2 1', { type: 'f64', bigEndian: false }],
  ['64 11 52 0 1 12 0 1023/1 2 3 4 5 6 7 8', { type: 'f64', bigEndian: true }],
  ['32 8 23 0 1 9 0 127/4 3 2 1', { type: 'f32', bigEndian: false }],
  ['32 8 23 0 1 9 0 127/1 2 3 4', { type: 'f32', bigEndian: true }],
]);

export interface RealFormat {
  type: 'f32' | 'f64';
  bigEndian: boolean;
}

export class Scanner {
  position = 0;

  /** `place` words where a line of the text lies, such as `plt00010/Header:12`. */
  constructor(
    private readonly text: string,
    private readonly place: (line: number) => string,
  ) {}

  private where(): string {
    return this.place(this.text.slice(0, this.position).split('\n').length);
  }

  fail(cause: string): never {
    throw new InputError(`${this.where()}: ${cause}.`);
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text);
    if (found) this.position = pattern.lastIndex;
    return found;
  }

  atEnd(): boolean {
    this.match(SPACE);
    return this.position === this.text.length;
  }

  private expect(pattern: RegExp, what: string): RegExpExecArray {
    if (this.atEnd()) this.fail(`the file is truncated: it ends before ${what}`);
    return (
      this.match(pattern) ??
      this.fail(`expected ${what}, but found ${JSON.stringify(this.text.slice(this.position, this.position + 20))}`)
    );
  }

  sees(literal: string): boolean {
    return !this.atEnd() && this.text.startsWith(literal, this.position);
  }

  skip(literal: string): void {
    if (!this.sees(literal)) this.expect(/(?!)/y, `"${literal}"`);
    this.position += literal.length;
  }

  skipLine(): void {
    this.match(REST_OF_LINE);
  }

  rest(): string {
    return this.atEnd() ? '' : this.text.slice(this.position);
  }

  /** Reads at the last occurrence of `literal`, or at the end if none lies ahead, and comes back. */
  lookAtLast<Item>(literal: string, read: () => Item): Item {
    const start = this.position;
    const found = this.text.lastIndexOf(literal);
    this.position = found < start ? this.text.length : found;
    const item = read();
    this.position = start;
    return item;
  }

  word(what: string): string {
    return this.expect(WORD, what)[0];
  }

  /** The next line that is not blank, trimmed. */
  line(what: string): string {
    return this.expect(REST_OF_LINE, what)[0].trim();
  }

  integer(what: string, min = 0, max = Number.MAX_SAFE_INTEGER): number {
    const value = Number(this.expect(INTEGER, what)[0]);
    if (value < min || value > max) {
      this.fail(`${what} is ${value}, but must be ${min === max ? min : `from ${min} to ${max}`}`);
    }
    return value;
  }

  /** Reads one by one, so that a count beyond what the text holds fails before memory is spent on it. */
  list<Item>(count: number, read: (index: number) => Item): Item[] {
    const items: Item[] = [];
    while (items.length < count) items.push(read(items.length));
    return items;
  }

  reals(count: number, what: string): number[] {
    return this.list(count, () => Number(this.expect(REAL, what)[0]));
  }

  /** Such as `(0,0)`, padded with zeros to three axes. */
  tuple(dimensions: number, what: string): number[] {
    const values = this.expect(TUPLE, what)[0]
      .slice(1, -1)
      .split(',')
      .map((value) => (value.trim() ? Number(value) : NaN));
    if (values.length !== dimensions || !values.every((value) => value === (value | 0))) {
      this.fail(`${what} must hold ${dimensions} integers of 32 bits`);
    }
    return [...values, 0, 0].slice(0, 3);
  }

  /** A box, and for each axis 1 if it counts nodes, or 0 if cells. */
  box(dimensions: number): { box: Box; nodal: number[] } {
    this.skip('(');
    const box = { lo: this.tuple(dimensions, "a box's low corner"), hi: this.tuple(dimensions, "a box's high corner") };
    const nodal = this.sees('(') ? this.tuple(dimensions, "a box's centring") : [0, 0, 0];
    this.skip(')');
    if (box.lo.some((index, axis) => index > box.hi[axis])) this.fail('a box holds no cells');
    return { box, nodal };
  }

  realFormat(): RealFormat {
    const [descriptor, bits, order] = this.expect(REAL_DESCRIPTOR, 'the format of the values');
    const format = REAL_FORMATS.get(`${bits.trim()}/${order.trim()}`);
    if (format) return format;
    throw new UnsupportedError(
      `${this.where()}: the format ${descriptor} is not little- or big-endian IEEE single or double precision.`,
    );
  }
}
