// The grammar fixtures, each with an entry point that reaches its code.
import { readdirSync, readFileSync } from 'node:fs';

const folder = new URL('../fixtures/wgsl-grammar/', import.meta.url);

export const grammarShaders = readdirSync(folder).map((file) => {
  const code = readFileSync(new URL(file, folder), 'utf8');
  const callee = /fn (f)\(/.exec(code) ?? /fn (\S+?)\(/.exec(code);
  const entry = code.includes('@compute') ? '' : `\n@compute @workgroup_size(1) fn main() { ${callee[1]}(); }`;
  return { file, code: code + entry };
});
