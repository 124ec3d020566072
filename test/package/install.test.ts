// Installs the package outside the checkout, as a tarball and from a git URL, and uses it there. It needs the registry.
// OTHER_NODE names the executable of a second Node release, with npm beside it.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { root } from '../support/cli.js';

const INSTALL_TIMEOUT_MS = 600_000;
const NODES = [process.execPath, process.env.OTHER_NODE].filter(Boolean);

const folder = mkdtempSync(join(tmpdir(), 'detcheck-install-'));
const source = join(folder, 'source');
let packed = null;

/** Runs a command with `node` first on the path, and without what `npm test` says of this checkout. */
function sh(command, args, cwd, node = NODES[0]) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_local_prefix$/i.test(name)),
  );
  env.PATH = `${dirname(node)}${delimiter}${process.env.PATH}`;
  return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
}

beforeAll(() => {
  const files = sh('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], root).split('\0');
  for (const file of files.filter((each) => each && existsSync(join(root, each))))
    cpSync(join(root, file), join(source, file));
  sh('git', ['init', '-q'], source);
  sh('git', ['add', '.'], source);
  sh('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', 'Copy'], source);
  symlinkSync(join(root, 'node_modules'), join(source, 'node_modules'));
  mkdirSync(join(source, 'dist'));
  writeFileSync(join(source, 'dist/stale.js'), '');
  const output = sh('npm', ['pack', '--json', '--foreground-scripts=false', '--pack-destination', folder], source);
  [packed] = Object.values(JSON.parse(output));
}, INSTALL_TIMEOUT_MS);

afterAll(() => rmSync(folder, { recursive: true, force: true }));

test('the package holds a licence, a changelog, and nothing that it does not need', () => {
  const paths = packed.files.map(({ path }) => path);
  const tops = new Set(paths.map((path) => path.split('/')[0]).filter((top) => top !== 'README.md'));
  expect([...tops].sort().join(' ')).toBe(
    'CHANGELOG.md LICENSE bin dist kernels package.json scenarios schema templates',
  );
  expect(paths).not.toContain('dist/stale.js');
  expect(packed.files.find(({ path }) => path === 'bin/path/node').mode & 0o111).not.toBe(0);
  expect(paths.filter((path) => path.startsWith('dist/') && !/\.(js|d\.ts)$/.test(path))).toEqual([]);
});

describe.each([
  ['a tarball', () => join(folder, packed.filename), NODES.at(-1)],
  ['a git URL', () => `git+${pathToFileURL(source)}`, NODES[0]],
])('installed from %s', (name, specifier, installer) => {
  const project = join(folder, `${name} é`);

  beforeAll(() => {
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }');
    sh('npm', ['install', '-D', '--prefer-offline', '--no-audit', '--no-fund', specifier()], project, installer);
    sh('npx', ['--no', 'detcheck', 'init'], project);
  }, INSTALL_TIMEOUT_MS);

  test.each(NODES)('it checks a TypeScript scenario and a bundled one, on Node %#', (node) => {
    const args = ['--no', 'detcheck', 'run', 'scenarios', 'react', '-n', '2', '-j', '1', '--engine', 'cpu'];
    const reports = ['--html', 'r.html', '--junit', 'r.xml', '--sarif', 'r.sarif'];
    expect(sh('npx', [...args, ...reports], project, node)).toMatch(/sum +reproducible\n react +reproducible\n/);
    expect(readFileSync(join(project, 'r.html'), 'utf8')).toContain('<title>detcheck: reproducible</title>');
  });

  test('its types and subpaths resolve', () => {
    const compilerOptions = { module: 'nodenext', target: 'es2023', strict: true, noEmit: true, skipLibCheck: true };
    writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
    writeFileSync(
      join(project, 'use.ts'),
      `import { defineScenario, run } from 'detcheck';
       import { createReducer } from 'detcheck/reduce';
       import type {} from 'detcheck/vitest';
       // @ts-expect-error
       await run('scenarios', { engine: 'abacus' });
       // @ts-expect-error
       createReducer(5);
       // @ts-expect-error
       defineScenario({ run: ({ device }) => ({ x: device.createBufer({}) }) });
       export const usage: number = GPUBufferUsage.STORAGE;`,
    );
    sh(join(root, 'node_modules/.bin/tsc'), [], project);
    expect(readFileSync(join(project, 'node_modules/detcheck/dist/reduce/index.d.ts'), 'utf8')).toContain(
      '@webgpu/types',
    );
    const script = 'console.log(require("detcheck/report.schema.json").title)';
    expect(sh('node', ['--input-type=commonjs', '-e', script], project)).toBe('detcheck report\n');
  });
});
