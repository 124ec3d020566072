// Splits WGSL into tokens, telling template brackets from comparisons as the specification's discovery algorithm does.
import type { Span } from '../../base/source.js';
import { checkLength, invalid, type Source } from './source.js';

export interface Token extends Span {
  /** `name`, `literal`, `template<`, `template>`, `end`, or the text of a keyword or symbol. */
  kind: string;
  text: string;
}

const KEYWORDS = new Set(
  `alias break case const const_assert continue continuing default diagnostic discard else enable fn for if let loop
  override requires return struct switch var while _`.split(/\s+/),
);

const BLANK = /[ \t-\r\u0085\u200e\u200f\u2028\u2029\ufeff]+|\/\/[^\n-\r\u0085\u2028\u2029]*/y;
const COMMENT_BRACKET = /\/\*|\*\//g;
// The Unicode classes take milliseconds to compile, so they wait for a name that needs them.
const ASCII_NAME = /[a-zA-Z_]\w*(?![\w\u0080-\uffff])/y;
const UNICODE_NAME = /[_\p{XID_Start}]\p{XID_Continue}*/uy;
const HEX_NUMBER = /0[xX](?:[\da-fA-F]+[iu]|(?:[\da-fA-F]+(?:\.[\da-fA-F]*)?|\.[\da-fA-F]+)(?:[pP][+-]?\d+[fh]?)?)/;
const DECIMAL_NUMBER = /\d+[iu]|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?[fh]?/;
const NUMBER = new RegExp(`${HEX_NUMBER.source}|${DECIMAL_NUMBER.source}`, 'y');
const SYMBOL = /<<=?|>>=?|&&|\|\||\+\+|--|->|[-+*/%&|^<>=!]=?|[~@()[\]{}.,:;]/y;
const ENDS_EXPRESSION = /^(?:[;{:]|(?:[-+*/%&|^]|<<|>>)?=)$/;

function endOfMatch(pattern: RegExp, code: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(code) ? pattern.lastIndex : 0;
}

function endOfBlockComment(source: Source, start: number): number {
  COMMENT_BRACKET.lastIndex = start;
  let depth = 0;
  do {
    const bracket = COMMENT_BRACKET.exec(source.code);
    if (!bracket) throw invalid(source, { start, end: start + 2 }, 'This comment is never closed.');
    depth += bracket[0] === '/*' ? 1 : -1;
  } while (depth > 0);
  return COMMENT_BRACKET.lastIndex;
}

function tokenAt(source: Source, start: number): Token {
  const { code } = source;
  let end = endOfMatch(NUMBER, code, start);
  if (end) return { kind: 'literal', text: code.slice(start, end), start, end };
  end = endOfMatch(SYMBOL, code, start);
  if (end) {
    const text = code.slice(start, end);
    return { kind: text, text, start, end };
  }
  end = endOfMatch(ASCII_NAME, code, start) || endOfMatch(UNICODE_NAME, code, start);
  if (!end) throw invalid(source, { start, end: start + 1 }, `Unexpected character ${JSON.stringify(code[start])}.`);
  const text = code.slice(start, end);
  const kind = text === 'true' || text === 'false' ? 'literal' : KEYWORDS.has(text) ? text : 'name';
  return { kind, text, start, end };
}

/** Follows the `<` tokens that may yet prove to open a template list. */
class TemplateFinder {
  private readonly candidates: { token: Token; depth: number }[] = [];
  private depth = 0;

  /** Marks both brackets when `token` closes a list, and cuts it down to one `>`. */
  see(token: Token, previous: Token | undefined): void {
    const { kind } = token;
    const { candidates } = this;
    if (kind === '<') {
      if (previous?.kind === 'name' || previous?.kind === 'var') candidates.push({ token, depth: this.depth });
    } else if (candidates.length === 0) this.depth = 0;
    else if (kind === '(' || kind === '[') this.depth++;
    else if (kind === ')' || kind === ']') this.dropCandidates(this.depth--);
    else if (kind === '&&' || kind === '||') this.dropCandidates(this.depth);
    else if (kind[0] === '>' && candidates[candidates.length - 1].depth === this.depth) {
      candidates.splice(-1)[0].token.kind = 'template<';
      Object.assign(token, { kind: 'template>', text: '>', end: token.start + 1 });
    } else if (ENDS_EXPRESSION.test(kind)) candidates.length = 0;
  }

  private dropCandidates(depth: number): void {
    while ((this.candidates.at(-1)?.depth ?? -1) >= depth) this.candidates.pop();
  }
}

/** The last token has kind `end`. */
export function tokenize(source: Source): Token[] {
  const { code } = source;
  checkLength(source);
  const tokens: Token[] = [];
  const templates = new TemplateFinder();
  let token: Token | undefined;
  let position = 0;
  while (position < code.length) {
    const blankEnd = endOfMatch(BLANK, code, position);
    if (blankEnd) position = blankEnd;
    else if (code.startsWith('/*', position)) position = endOfBlockComment(source, position);
    else {
      const previous = token;
      token = tokenAt(source, position);
      templates.see(token, previous);
      tokens.push(token);
      position = token.end;
    }
  }
  tokens.push({ kind: 'end', text: '', start: position, end: position });
  return tokens;
}
