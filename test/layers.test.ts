// Imports go one way: each folder of src uses only those before it, and the examples use only the public API.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { root } from './support/cli.js';

const LAYERS =
  'base numeric wgsl engine device reduce stress trace formats compare scenario runner diagnose sensitivity exec gate report api index vitest cli'.split(
    ' ',
  );

function importsIn(pattern) {
  return globSync(pattern, { cwd: root }).flatMap((file) =>
    [...readFileSync(posix.join(root, file), 'utf8').matchAll(/(?:from |import ?\(?)'(\.[^']+)'/g)].map(([, path]) => ({
      file,
      target: posix.join(posix.dirname(file), path),
    })),
  );
}

const layerOf = (path) => LAYERS.indexOf(posix.parse(path.split('/')[1]).name);

test('each folder of src imports only from those before it', () => {
  const imports = importsIn('src/**/*.ts');
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(({ file, target }) => layerOf(file) < 0 || layerOf(target) > layerOf(file))).toEqual([]);
});

test('scenarios and benchmarks use only the public API', () => {
  expect(importsIn('{scenarios,bench}/**/*.ts').filter(({ target }) => /^(src|dist)\//.test(target))).toEqual([]);
});

test('each source file opens with its purpose', () => {
  const files = globSync('{src,scenarios,bench}/**/*.ts', { cwd: root });
  expect(files.length).toBeGreaterThan(100);
  expect(files.filter((file) => !readFileSync(posix.join(root, file), 'utf8').startsWith('// '))).toEqual([]);
});
