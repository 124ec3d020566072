// Parses expressions, types and attributes.
import type { Cursor } from './cursor.js';
import type { Attribute, ExpressionNode, NameNode } from './nodes.js';

// WGSL demands parentheses wherever this order would be in doubt, so it reads every valid shader rightly.
const PRECEDENCE = new Map(
  ['||', '&&', '|', '^', '&', '== != < > <= >=', '<< >>', '+ - --', '* / %'].flatMap((operators, level) =>
    operators.split(' ').map((operator) => [operator, level + 1]),
  ),
);
const UNARY_OPERATORS = new Set(['-', '!', '~', '*', '&']);

export function parseTemplate(cursor: Cursor): ExpressionNode[] | undefined {
  return cursor.accept('template<') ? cursor.list('template>', parseExpression) : undefined;
}

export function parseName(cursor: Cursor): NameNode {
  const { name, span } = cursor.identifier();
  const template = parseTemplate(cursor);
  return { kind: 'name', name, template, span: template ? cursor.spanFrom(span.start) : span };
}

function parsePrimary(cursor: Cursor): ExpressionNode {
  const { kind, text, start } = cursor.token;
  if (kind === 'name') {
    const callee = parseName(cursor);
    if (!cursor.accept('(')) return callee;
    return { kind: 'call', callee, args: cursor.list(')', parseExpression), span: cursor.spanFrom(start) };
  }
  if (cursor.accept('literal')) return { kind: 'literal', text, span: cursor.spanFrom(start) };
  if (!cursor.accept('(')) throw cursor.expected('an expression');
  const inner = parseExpression(cursor);
  cursor.expect(')');
  inner.span = cursor.spanFrom(start);
  return inner;
}

export function parseUnary(cursor: Cursor): ExpressionNode {
  const { kind, start } = cursor.token;
  if (kind === '--' || UNARY_OPERATORS.has(kind)) {
    const operator = kind === '--' ? cursor.split() : cursor.next().kind;
    return { kind: 'unary', operator, operand: cursor.nested(parseUnary), span: cursor.spanFrom(start) };
  }
  let base = parsePrimary(cursor);
  for (;;) {
    if (cursor.accept('.')) {
      base = { kind: 'member', base, name: cursor.identifier().name, span: cursor.spanFrom(start) };
    } else if (cursor.accept('[')) {
      const index = parseExpression(cursor);
      cursor.expect(']');
      base = { kind: 'index', base, index, span: cursor.spanFrom(start) };
    } else return base;
  }
}

/** Takes operators that bind more tightly than `floor`. */
function parseBinary(cursor: Cursor, floor = 0): ExpressionNode {
  let left = parseUnary(cursor);
  for (;;) {
    const precedence = PRECEDENCE.get(cursor.token.kind) ?? 0;
    if (precedence <= floor) return left;
    const operator = cursor.at('--') ? cursor.split() : cursor.next().kind;
    const right = parseBinary(cursor, precedence);
    left = { kind: 'binary', operator, left, right, span: cursor.spanFrom(left.span.start) };
  }
}

export function parseExpression(cursor: Cursor): ExpressionNode {
  return cursor.nested(parseBinary);
}

export function parseAttributes(cursor: Cursor): Attribute[] {
  const attributes: Attribute[] = [];
  while (cursor.at('@')) {
    const { start } = cursor.next();
    const name = cursor.at('diagnostic') ? cursor.next().text : cursor.identifier().name;
    const args = cursor.accept('(') ? cursor.list(')', parseExpression) : [];
    attributes.push({ name, args, span: cursor.spanFrom(start) });
  }
  return attributes;
}
