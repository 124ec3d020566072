// Writes a first launch file for a shader, with guessed sizes and inputs for the user to correct.
import { existsSync, writeFileSync } from 'node:fs';
import { format, parse } from 'node:path';
import { InputError } from '../base/errors.js';
import { product } from '../numeric/field.js';
import { bindingUses } from '../wgsl/reflect.js';
import { computeEntryPoints, overridesOf, parseShader, specialize } from '../wgsl/shader.js';
import type { Program, Variable } from '../wgsl/tree.js';
import { isInteger, type Type } from '../wgsl/types.js';
import { accessing } from './file-errors.js';
import { LAUNCH_VERSION, launchText, suppliedVariables } from './launch-file.js';
import { runtimeArrayOf, storeTypeOf } from './launch-values.js';
import { readText } from './text-file.js';

/** Along each axis that the workgroup spans. More than one, so that races between workgroups can show. */
const WORKGROUPS_PER_AXIS = 4;
const LONGEST_LISTED_ARRAY = 4;

/** Integers get `count`, since most are sizes. */
function placeholder(type: Type, count: number): unknown {
  if (type.kind === 'scalar') return isInteger(type) ? count : 1;
  if (type.kind === 'struct') {
    return Object.fromEntries(type.members.map((member) => [member.name, placeholder(member.type, count)]));
  }
  if (!('stride' in type)) return 0;
  return Array.from({ length: Math.min(type.count ?? 0, LONGEST_LISTED_ARRAY) }, () =>
    placeholder(type.element, count),
  );
}

function starterEntry(program: Program, variable: Variable, grid: number[]): object {
  const type = storeTypeOf(variable.type);
  const count = product(grid);
  if (variable.space === 'uniform' || variable.space === 'immediate') return { values: placeholder(type, grid[0]) };
  const fill = bindingUses(program).get(variable)?.reads ? 'random' : 0;
  if (type.kind === 'texture') {
    return { size: grid.slice(0, { '1d': 1, '2d': 2 }[type.dimension as string] ?? 3), fill };
  }
  // Counters start at zero.
  const holdsAtomics = JSON.stringify(type).includes('"kind":"atomic"');
  return { length: runtimeArrayOf(type) ? count : undefined, fill: holdsAtomics ? 0 : fill };
}

/** Writes `NAME.launch.json` beside `NAME.wgsl`, or `NAME.ENTRY.launch.json` for each of several entry points. */
export function writeStarters(shaderPath: string): string[] {
  const shader = parseShader(readText(shaderPath), shaderPath);
  const entryPoints = computeEntryPoints(shader);
  if (entryPoints.length === 0) throw new InputError(`${shaderPath} has no @compute entry point.`);
  const required = overridesOf(shader).filter((override) => override.required);
  const overrides = Object.fromEntries(required.map(({ name, id }) => [id ?? name, 1]));
  const { dir, name, base } = parse(shaderPath);

  const starters = entryPoints.map((entryPoint) => {
    const program = specialize(shader, entryPoint, overrides);
    const axes = Math.max(1, program.workgroupSize.findLastIndex((extent) => extent > 1) + 1);
    const workgroups = Array<number>(axes).fill(WORKGROUPS_PER_AXIS);
    const grid = program.workgroupSize.map((extent, axis) => extent * (workgroups[axis] ?? 1));
    const entries = suppliedVariables(program).map((variable) => [
      variable.name,
      starterEntry(program, variable, grid),
    ]);
    const contents = {
      version: LAUNCH_VERSION,
      shader: base,
      entryPoint,
      overrides,
      workgroups,
      bindings: Object.fromEntries(entries),
    };
    const path = format({ dir, name: entryPoints.length > 1 ? `${name}.${entryPoint}` : name, ext: '.launch.json' });
    return { path, text: launchText(contents) };
  });
  const missing = starters.filter(({ path }) => !existsSync(path));
  if (missing.length === 0) {
    throw new InputError(
      `${starters[0].path} is already there, and was left alone. Check it: detcheck check ${starters[0].path}`,
    );
  }
  for (const { path, text } of missing) accessing('write', path, () => writeFileSync(path, text, { flag: 'wx' }));
  return missing.map(({ path }) => path);
}
