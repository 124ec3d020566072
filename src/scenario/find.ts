// Turning what the user names (a file, a folder, a folder of scenarios, a bundled scenario) into scenario files.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, parse, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { InputError } from '../base/errors.js';
import { hintFor } from '../base/suggest.js';
import { PACKAGE_ROOT } from '../base/version.js';

const EXTENSIONS = '{ts,mts,js,mjs}';
const BUNDLED = join(PACKAGE_ROOT, 'scenarios');

/** Absolute paths, without repeats. */
export function findScenarios(names: readonly string[]): string[] {
  return [...new Set(names.flatMap(filesOf))];
}

/** The file's name, or its folder's if that is only `scenario`. */
export function defaultName(file: string): string {
  const { name } = parse(file);
  return name === 'scenario' ? basename(dirname(file)) : name.replace(/\.scenario$/, '');
}

function filesOf(name: string): string[] {
  const path = existsSync(name) ? resolve(name) : bundled(name);
  if (/\.(wgsl|json)$/.test(path)) {
    throw new InputError(`${name} is no scenario. Give a shader or a launch file to \`detcheck check\`.`);
  }
  if (!statSync(path).isDirectory()) return [path];
  const find = (...patterns: string[]): string[] =>
    globSync(patterns, { cwd: path, absolute: true, ignore: ['**/node_modules', '**/*.d.ts'] })
      .map((file) => resolve(file))
      .sort();
  const own = find(`scenario.${EXTENSIONS}`);
  if (own.length > 1) {
    throw new InputError(`${name} holds ${own.map((file) => basename(file)).join(' and ')}. Name one.`);
  }
  const files =
    own.length > 0 ? own : find(`*.${EXTENSIONS}`, `**/scenario.${EXTENSIONS}`, `**/*.scenario.${EXTENSIONS}`);
  if (files.length === 0) throw new InputError(`${name} holds no scenario.ts, and no other scenario.`);
  return files;
}

function bundled(name: string): string {
  const known = readdirSync(BUNDLED);
  const short = name.replace(/^(\.\/)?scenarios\//, '').replace(/\/$/, '');
  if (known.includes(short)) return join(BUNDLED, short);
  // What lies beside the path that was given is as likely to be meant as a bundled scenario.
  const folder = dirname(name);
  const beside = globSync([`*.${EXTENSIONS}`, `*/scenario.${EXTENSIONS}`, `*/*/scenario.${EXTENSIONS}`], {
    cwd: folder,
    ignore: ['node_modules'],
  });
  const choices = [...beside.map((file) => join(folder, file.split('/')[0])), ...known];
  throw new InputError(`There is no scenario at ${name}. ${hintFor(name, [...new Set(choices)])}`);
}
