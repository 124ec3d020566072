// Parses a shader's directives and module-scope declarations.
import { Cursor } from './cursor.js';
import { parseAttributes, parseExpression, parseName } from './expressions.js';
import type { Attribute, DeclarationNode, FieldNode, FunctionNode, ModuleNode } from './nodes.js';
import { invalid, type Source } from './source.js';
import { parseBlock, parseValue } from './statements.js';

function parseField(cursor: Cursor): FieldNode {
  const attributes = parseAttributes(cursor);
  const { name, span } = cursor.identifier();
  cursor.expect(':');
  return { name, span, attributes, type: parseName(cursor) };
}

function parseFunction(cursor: Cursor, attributes: Attribute[]): FunctionNode {
  const identifier = cursor.identifier();
  const { start } = cursor.token;
  cursor.expect('(');
  const parameters = cursor.list(')', parseField);
  const parameterSpan = cursor.spanFrom(start);
  const hasResult = cursor.accept('->');
  parseAttributes(cursor);
  const returnType = hasResult ? parseName(cursor) : undefined;
  return { kind: 'fn', identifier, attributes, parameters, parameterSpan, returnType, body: parseBlock(cursor) };
}

function parseDeclaration(cursor: Cursor): DeclarationNode {
  const attributes = parseAttributes(cursor);
  if (cursor.accept('fn')) return parseFunction(cursor, attributes);
  if (cursor.accept('struct')) {
    const identifier = cursor.identifier();
    cursor.expect('{');
    if (cursor.at('}')) throw cursor.expected('a member');
    return { kind: 'struct', identifier, members: cursor.list('}', parseField) };
  }
  let declaration: DeclarationNode;
  if (cursor.accept('alias')) {
    const identifier = cursor.identifier();
    cursor.expect('=');
    declaration = { kind: 'alias', identifier, type: parseName(cursor) };
  } else if (cursor.at('var') || cursor.at('const') || cursor.at('override')) {
    declaration = parseValue(cursor, attributes);
  } else throw cursor.expected('a declaration');
  cursor.expect(';');
  return declaration;
}

export function parseModule(source: Source): ModuleNode {
  const cursor = new Cursor(source);
  const module: ModuleNode = { extensions: [], declarations: new Map() };
  while (!cursor.at('end')) {
    if (cursor.accept(';')) continue;
    if (cursor.accept('enable') || cursor.accept('requires')) {
      cursor.list(';', () => module.extensions.push(cursor.identifier()));
    } else if (cursor.accept('diagnostic')) {
      // Filters and assertions only decide whether a shader is valid, and that is for Dawn to say.
      cursor.expect('(');
      cursor.list(')', parseExpression);
      cursor.expect(';');
    } else if (cursor.accept('const_assert')) {
      parseExpression(cursor);
      cursor.expect(';');
    } else {
      const declaration = parseDeclaration(cursor);
      const { name, span } = declaration.identifier;
      if (module.declarations.has(name)) throw invalid(source, span, `"${name}" is declared twice.`);
      module.declarations.set(name, declaration);
    }
  }
  return module;
}
