import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { readToleranceFile, toleranceFor, writeToleranceFile } from '../../src/compare/tolerances.js';
import { parseWith } from '../../src/formats/text-file.js';
import { scratch } from '../support/cli.js';

const read = (text) => readToleranceFile(join(scratch({ 'tolérances 1.json': text }), 'tolérances 1.json'));

test('a file with a byte-order mark, CRLF, comments and trailing commas reads like a clean one', () => {
  expect(read('\ufeff{\r\n // loose\r\n "fields": { "T": { "ulps": 4, }, },\r\n}\r\n')).toEqual({
    fields: { T: { ulps: 4 } },
  });
});

test.each([
  ['{\n"default": {}\n"fields": {} }', 'tolérances 1.json:3: not valid JSON (comma expected)'],
  ['', 'tolérances 1.json:1: not valid JSON'],
  ['{ "fields": { "T": { "relativ": 1 } } }', 'at fields.T: Unknown key "relativ". Did you mean "relative"?'],
  ['{ "default": { "absolute": -1 } }', 'at default.absolute'],
  ['{ "default": { "norm": "l1", "ulps": 1 } }', 'cannot go with "norm"'],
  ['{ "default": { "norm": "L2" } }', 'Unknown value "L2". Did you mean "l2"?'],
  ['{ "variables": {} }', 'The choices are: default, fields,'],
  ['{ "schema": 2 }', '"schema": 1'],
  ['['.repeat(100000), 'nested too deeply'],
  [Buffer.from('\ufeff{}', 'utf16le'), 'Save it as UTF-8'],
])('a faulty file is named with its place (%#)', (text, message) => expect(() => read(text)).toThrow(message));

test('a missing file is named', () => {
  expect(() => readToleranceFile('absent.json')).toThrow('Cannot read absent.json: no such file or directory.');
});

test('a misspelt key is found within a union', () => {
  const schema = z.array(z.union([z.number(), z.strictObject({ default: z.number() })]));
  expect(() => parseWith(schema, [1, { defualt: 1 }], 'params')).toThrow(
    'params, at [1]: Unknown key "defualt". Did you mean "default"?',
  );
});

test('written tolerances read back, and the most specific entry applies', () => {
  const path = join(scratch(), 't.json');
  writeToleranceFile(path, { default: { ulps: 1 }, fields: { s: { ulps: 2 }, 's.e': { ulps: 3 } } }, 'measured');
  const tolerances = readToleranceFile(path);
  expect(['constructor', 's.rho', 's.e'].map((name) => toleranceFor(tolerances, name).ulps)).toEqual([1, 2, 3]);
});
