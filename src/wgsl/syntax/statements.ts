// Parses statements.
import type { Cursor } from './cursor.js';
import { parseAttributes, parseExpression, parseName, parseTemplate, parseUnary } from './expressions.js';
import type { Attribute, BlockNode, ClauseNode, ExpressionNode, LoopNode, StatementNode, ValueNode } from './nodes.js';

const ASSIGNMENT = /^([-+*/%&|^]|<<|>>)?=$/;

/** A `var`, `let`, `const` or `override`, without its semicolon. */
export function parseValue(cursor: Cursor, attributes: Attribute[]): ValueNode {
  const keyword = cursor.next();
  const kind = keyword.kind as ValueNode['kind'];
  const template = parseTemplate(cursor);
  const identifier = cursor.identifier();
  const type = cursor.accept(':') ? parseName(cursor) : undefined;
  const mayOmitValue = type && (kind === 'var' || kind === 'override');
  if (!mayOmitValue && !cursor.at('=')) throw cursor.expected('"="');
  const initializer = cursor.accept('=') ? parseExpression(cursor) : undefined;
  return { kind, attributes, template, identifier, type, initializer, span: cursor.spanFrom(keyword.start) };
}

/** What may stand in the head of a `for`. */
function parseSimple(cursor: Cursor): StatementNode {
  const { kind, start } = cursor.token;
  if (kind === 'var' || kind === 'let' || kind === 'const') return parseValue(cursor, []);
  if (cursor.accept('_')) {
    cursor.expect('=');
    return { kind: 'evaluate', expression: parseExpression(cursor), span: cursor.spanFrom(start) };
  }
  const target = parseUnary(cursor);
  if (target.kind === 'call') return { kind: 'evaluate', expression: target, span: target.span };
  if (cursor.at('++') || cursor.at('--')) {
    const step = cursor.next();
    const value: ExpressionNode = { kind: 'literal', text: '1', span: cursor.spanFrom(step.start) };
    return { kind: 'assign', target, operator: step.kind[0], value, span: cursor.spanFrom(start) };
  }
  const assignment = ASSIGNMENT.exec(cursor.token.kind);
  if (!assignment) throw cursor.expected('an assignment');
  cursor.next();
  const value = parseExpression(cursor);
  return { kind: 'assign', target, operator: assignment[1], value, span: cursor.spanFrom(start) };
}

/** `parseLast` takes what only this kind of block may end with. */
export function parseBlock(cursor: Cursor, parseLast?: () => boolean): BlockNode {
  parseAttributes(cursor);
  const { start } = cursor.token;
  cursor.expect('{');
  const statements: StatementNode[] = [];
  while (!cursor.at('}') && !parseLast?.()) {
    if (!cursor.accept(';')) statements.push(cursor.nested(parseStatement));
  }
  cursor.expect('}');
  return { kind: 'block', statements, span: cursor.spanFrom(start) };
}

function parseIf(cursor: Cursor): StatementNode {
  const { start } = cursor.next();
  const condition = parseExpression(cursor);
  const body = parseBlock(cursor);
  const otherwise = cursor.accept('else') ? cursor.nested(cursor.at('if') ? parseIf : parseBlock) : undefined;
  return { kind: 'if', condition, body, otherwise, span: cursor.spanFrom(start) };
}

function parseClause(cursor: Cursor): ClauseNode {
  const selectors: ExpressionNode[] = [];
  let isDefault = cursor.accept('default');
  if (!isDefault) {
    cursor.expect('case');
    do {
      if (cursor.accept('default')) isDefault = true;
      else selectors.push(parseExpression(cursor));
    } while (cursor.accept(',') && !cursor.at(':') && !cursor.at('{') && !cursor.at('@'));
  }
  cursor.accept(':');
  return { selectors, isDefault, body: parseBlock(cursor) };
}

function parseSwitch(cursor: Cursor): StatementNode {
  const { start } = cursor.next();
  const selector = parseExpression(cursor);
  parseAttributes(cursor);
  cursor.expect('{');
  const clauses: ClauseNode[] = [];
  while (!cursor.accept('}')) clauses.push(parseClause(cursor));
  return { kind: 'switch', selector, clauses, span: cursor.spanFrom(start) };
}

function parseLoop(cursor: Cursor): LoopNode {
  const { start } = cursor.next();
  let continuing: BlockNode | undefined;
  let breakIf: ExpressionNode | undefined;
  const parseBreakIf = (): boolean => {
    if (!cursor.at('break') || cursor.peek()?.kind !== 'if') return false;
    cursor.expect('break');
    cursor.expect('if');
    breakIf = parseExpression(cursor);
    cursor.expect(';');
    return true;
  };
  const body = parseBlock(cursor, () => {
    if (cursor.accept('continuing')) continuing = parseBlock(cursor, parseBreakIf);
    return continuing !== undefined;
  });
  return { kind: 'loop', body, continuing, breakIf, span: cursor.spanFrom(start) };
}

function parseUpTo<Node>(cursor: Cursor, close: string, parse: (cursor: Cursor) => Node): Node | undefined {
  const node = cursor.at(close) ? undefined : parse(cursor);
  cursor.expect(close);
  return node;
}

function parseFor(cursor: Cursor): StatementNode {
  const { start } = cursor.next();
  cursor.expect('(');
  const initializer = parseUpTo(cursor, ';', parseSimple);
  const condition = parseUpTo(cursor, ';', parseExpression);
  const update = parseUpTo(cursor, ')', parseSimple);
  return { kind: 'for', initializer, condition, update, body: parseBlock(cursor), span: cursor.spanFrom(start) };
}

/** A statement that ends in a semicolon, without it. */
function parseUnterminated(cursor: Cursor): StatementNode {
  const { kind, start } = cursor.token;
  if (kind === 'break' || kind === 'continue' || kind === 'discard') {
    cursor.next();
    return { kind, span: cursor.spanFrom(start) };
  }
  if (cursor.accept('return')) {
    const value = cursor.at(';') ? undefined : parseExpression(cursor);
    return { kind: 'return', value, span: cursor.spanFrom(start) };
  }
  if (!cursor.accept('const_assert')) return parseSimple(cursor);
  return { kind: 'assert', expression: parseExpression(cursor), span: cursor.spanFrom(start) };
}

/** The span includes any attributes, so that another statement can be written before it. A block's starts at its brace. */
function parseStatement(cursor: Cursor): StatementNode {
  const { start } = cursor.token;
  parseAttributes(cursor);
  const statement = parseAfterAttributes(cursor);
  if (statement.kind !== 'block') statement.span = { start, end: statement.span.end };
  return statement;
}

function parseAfterAttributes(cursor: Cursor): StatementNode {
  const { kind, start } = cursor.token;
  switch (kind) {
    case '{':
      return parseBlock(cursor);
    case 'if':
      return parseIf(cursor);
    case 'switch':
      return parseSwitch(cursor);
    case 'loop':
      return parseLoop(cursor);
    case 'for':
      return parseFor(cursor);
    case 'while':
      cursor.next();
      return {
        kind: 'for',
        condition: parseExpression(cursor),
        body: parseBlock(cursor),
        span: cursor.spanFrom(start),
      };
    default: {
      const statement = parseUnterminated(cursor);
      cursor.expect(';');
      return statement;
    }
  }
}
