// The parser's place in the tokens.
import type { Span } from '../../base/source.js';
import { MAX_NESTING } from '../limits.js';
import { type Token, tokenize } from './lexer.js';
import type { Identifier } from './nodes.js';
import { invalid, type Source, unsupported } from './source.js';

export class Cursor {
  token: Token;
  private readonly tokens: Token[];
  private index = 0;
  private nesting = 0;

  constructor(readonly source: Source) {
    this.tokens = tokenize(source);
    this.token = this.tokens[0];
  }

  at(kind: string): boolean {
    return this.token.kind === kind;
  }

  peek(): Token | undefined {
    return this.tokens[this.index + 1];
  }

  next(): Token {
    const { token } = this;
    if (token.kind !== 'end') this.token = this.tokens[++this.index];
    return token;
  }

  /** Takes the first character of a symbol such as `--`, and leaves the second. */
  split(): string {
    const { text, start, end } = this.token;
    this.token = { kind: text[1], text: text[1], start: start + 1, end };
    return text[0];
  }

  accept(kind: string): boolean {
    if (this.token.kind !== kind) return false;
    this.next();
    return true;
  }

  expect(kind: string): void {
    if (!this.accept(kind)) throw this.expected(`"${kind.replace('template', '')}"`);
  }

  identifier(): Identifier {
    if (!this.at('name')) throw this.expected('a name');
    const { text, start, end } = this.next();
    return { name: text, span: { start, end } };
  }

  /** Items with commas between them and perhaps after them, up to and including the token `close`. */
  list<Item>(close: string, item: (cursor: Cursor) => Item): Item[] {
    const items: Item[] = [];
    while (!this.at(close)) {
      items.push(item(this));
      if (!this.accept(',')) break;
    }
    this.expect(close);
    return items;
  }

  /** From `start` to the end of the last token taken. */
  spanFrom(start: number): Span {
    return { start, end: this.tokens[this.index - 1].end };
  }

  /** Every recursion of the parser goes through here, so that no input can overflow the stack. */
  nested<Node>(parse: (cursor: Cursor) => Node): Node {
    if (++this.nesting > MAX_NESTING) throw unsupported(this.source, this.token, `nesting deeper than ${MAX_NESTING}`);
    const node = parse(this);
    this.nesting--;
    return node;
  }

  expected(what: string): Error {
    const found = this.at('end') ? 'the end of the shader' : `"${this.token.text.slice(0, 40)}"`;
    return invalid(this.source, this.token, `Expected ${what}, but found ${found}.`);
  }
}
