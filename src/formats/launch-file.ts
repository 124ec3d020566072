// Launch files: one dispatch written down, with its shader and inputs. docs/check.md describes the format.
import { writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import * as z from 'zod';
import { InputError } from '../base/errors.js';
import type { Binding, Launch } from '../base/launch.js';
import { bindingAt } from '../base/launch.js';
import { unknownName } from '../base/suggest.js';
import { bindingNames, parseShader, programOf, specialize } from '../wgsl/shader.js';
import type { Program, Variable } from '../wgsl/tree.js';
import { accessing } from './file-errors.js';
import { makeFolder } from './folders.js';
import { type BindingEntry, bindingSchema, readResource, sizeSchema } from './launch-bindings.js';
import { readJsonFile, readText } from './text-file.js';

export const LAUNCH_VERSION = 1;
export const SAVED_LAUNCH = 'launch.json';

const launchSchema = z.strictObject({
  version: z.literal(LAUNCH_VERSION, { error: `This detcheck reads version ${LAUNCH_VERSION}.` }).optional(),
  shader: z.string(),
  entryPoint: z.string().optional(),
  overrides: z.record(z.string(), z.union([z.number(), z.boolean().transform(Number)])).default({}),
  workgroups: sizeSchema(z.int().positive()),
  bindings: z.record(z.string(), bindingSchema).default({}),
});

/** The variables that a launch must supply: its bindings, and its immediate data. */
export function suppliedVariables({ variables }: Program): Variable[] {
  return variables.filter(({ space, binding }) => space === 'immediate' || binding !== undefined);
}

/** `launch.file` is the shader's path from the working folder. */
export function readLaunchFile(path: string): { launch: Launch; program: Program } {
  const { shader: shaderPath, entryPoint, overrides, workgroups, bindings } = readJsonFile(path, launchSchema);
  const folder = dirname(path);
  const file = relative('.', resolve(folder, shaderPath));
  const code = readText(file);
  const shader = parseShader(code, file);
  const program = specialize(shader, entryPoint, overrides);
  const declared = bindingNames(shader);
  const unknown = Object.keys(bindings).find((name) => !declared.includes(name));
  if (unknown !== undefined) throw new InputError(`${path}, at bindings: ${unknownName('binding', unknown, declared)}`);

  const launch: Launch = {
    code,
    file,
    entryPoint: program.entryPoint.name,
    constants: overrides,
    workgroups,
    bindings: [],
  };
  for (const variable of suppliedVariables(program)) {
    const { name, group, binding } = variable;
    if (!Object.hasOwn(bindings, name)) {
      throw new InputError(`${path}: ${launch.entryPoint} uses "${name}", which "bindings" leaves out.`);
    }
    const resource = readResource({ entry: bindings[name], variable, where: `${path}, at bindings.${name}`, folder });
    if (group !== undefined && binding !== undefined) launch.bindings.push({ group, binding, resource });
    else if (resource.kind === 'buffer') launch.immediates = resource.bytes;
  }
  return { launch, program };
}

/** Writes a launch as a folder that `detcheck check` replays, and returns the path of its launch file. */
export function saveLaunch(folder: string, launch: Launch): string {
  const { code, entryPoint, constants, workgroups, immediates } = launch;
  const write = (name: string, contents: string | Uint8Array): string => {
    accessing('write', join(folder, name), () => writeFileSync(join(folder, name), contents));
    return name;
  };
  // Files are named by number, since two names in a shader may differ only in case.
  const entryOf = ({ group, binding, resource }: Binding): BindingEntry => {
    const stem = `binding-${group}-${binding}`;
    if (resource.kind === 'buffer') return { file: write(`${stem}.bin`, resource.bytes) };
    const file = resource.levels.map(({ bytes }, level) => write(`${stem}-level-${level}.bin`, bytes));
    return { format: resource.format, size: resource.levels[0].size, file };
  };

  accessing('write', folder, () => makeFolder(folder));
  const program = programOf(launch);
  const entries = suppliedVariables(program).map(({ name, group, binding }) => {
    const bound = bindingAt(launch.bindings, { group, binding });
    if (bound) return [name, entryOf(bound)];
    return [name, immediates ? { file: write('immediates.bin', immediates) } : {}];
  });
  const contents = {
    version: LAUNCH_VERSION,
    shader: write('shader.wgsl', code),
    entryPoint,
    overrides: constants,
    workgroups,
    bindings: Object.fromEntries(entries),
  };
  return join(folder, write(SAVED_LAUNCH, launchText(contents)));
}

/** JSON with one line for each key, and for each binding. */
export function launchText({ bindings, ...head }: { bindings: Record<string, unknown> }): string {
  const lines = (record: object, indent: string): string[] =>
    Object.entries(record).map(([key, value]) => {
      const oneLine = JSON.stringify(value, null, 1)
        .replace(/(?<=\[)\n *|\n *(?=])/g, '')
        .replace(/\n */g, ' ');
      return `${indent}${JSON.stringify(key)}: ${oneLine}`;
    });
  const body = [...lines(head, '  '), `  "bindings": {\n${lines(bindings, '    ').join(',\n')}\n  }`];
  return `{\n${body.join(',\n')}\n}\n`;
}
