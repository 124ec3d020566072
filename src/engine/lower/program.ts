// Lowers a whole entry point: its module variables, its built-in inputs and its body.
import { unreachable } from '../../base/errors.js';
import type { BuiltinInputName, NamedValue, Program, Variable } from '../../wgsl/tree.js';
import { U32 } from '../../wgsl/types.js';
import { controlCode, VIEWS_PER_BUFFER } from '../control.js';
import { type Code, LANE, WORKGROUP } from '../hooks.js';
import type { Step } from '../steps.js';
import type { KernelOptions } from '../types.js';
import { Builder } from './builder.js';
import type { Context, Value } from './context.js';
import { inMemory, STATE } from './places.js';
import { type Scalar, ScalarCode } from './scalars.js';
import { declareVariable, inlineCall, lowerEntryPoint } from './statements.js';
import { VariedScalarCode } from './varied.js';

export interface Lowered {
  context: Context;
  steps: Step[];
  /** The variables that a dispatch supplies, in the order of `resources`. */
  supplied: Variable[];
  workgroupWords: number;
}

export function lowerProgram(program: Program, options: KernelOptions, subgroupSize: number): Lowered {
  const builder = new Builder(program.file);
  const [sizeX, sizeY, sizeZ] = program.workgroupSize;
  const invocations = sizeX * sizeY * sizeZ;
  const meanings = new Map<Variable | NamedValue, Value>();

  for (const variable of program.variables.filter(({ space }) => space === 'workgroup')) {
    const origin = { bytes: 4 * builder.reserveState(Math.ceil(variable.type.size / 4)), terms: [] };
    meanings.set(variable, inMemory(variable.type, STATE, origin, variable));
  }
  const workgroupWords = builder.stateWords;
  const supplied = program.variables.filter(({ group, space }) => group !== undefined || space === 'immediate');
  for (const [index, variable] of supplied.entries()) meanings.set(variable, resourceOf(builder, variable, index));

  const { outOfBounds = 'clamp' } = options;
  const context: Context = {
    program,
    builder,
    ops: options.variable ? new VariedScalarCode(builder, program.code) : new ScalarCode(builder),
    hooks: options.hooks ?? {},
    policyAt: typeof outOfBounds === 'function' ? outOfBounds : () => outOfBounds,
    switchAt: options.switchAt ?? [],
    invocations,
    subgroupSize,
    lane: builder.derive('l', LANE),
    // Its code is known only once all memory has been handed out.
    own: builder.derive('l', ''),
    tables: { repeats: builder.reserveState(invocations) },
    meanings,
    constants: new Map(),
    loops: [],
    loopDepth: 0,
    inline: (callee, args) => inlineCall(context, callee, args),
  };
  for (const parameter of program.entryPoint.parameters) {
    const inputs = program.inputs.filter((input) => input.parameter === parameter);
    const scalars = inputs.flatMap(({ builtin }) => builtinInput(context, builtin));
    meanings.set(parameter, scalars);
  }
  const steps = builder.collect(() => {
    for (const variable of program.variables) if (variable.space === 'private') declareVariable(context, variable);
    lowerEntryPoint(context);
    builder.add({ kind: 'end' });
  });
  return { context, steps, supplied, workgroupWords };
}

function resourceOf(builder: Builder, variable: Variable, index: number): Value {
  const view = (offset: number): Code => builder.derive('u', `resources[${index * VIEWS_PER_BUFFER + offset}]`);
  if (variable.space === 'handle') return { kind: 'texture', variable, code: view(0) };
  const memory = { ints: view(1), floats: view(2), halves: view(3), readOnly: variable.access === 'read' };
  const roomBytes = builder.derive('u', `${view(0)}.length|0`);
  return { ...inMemory(variable.type, memory, undefined, variable), roomBytes };
}

function builtinInput(context: Context, builtin: BuiltinInputName): Scalar[] {
  const { builder, ops, program, invocations, subgroupSize, lane } = context;
  const size = program.workgroupSize;
  const uniform = (code: Code): Scalar => ({ code: builder.derive('u', code) });
  const varying = (code: Code, max?: number): Scalar =>
    max === 0 ? ops.literal(U32, 0) : { code: builder.derive('l', code), max };
  const count = [0, 1, 2].map((axis) => uniform(controlCode('counts', axis)).code);
  const coordinates = (index: Code, [x, y]: (Code | number)[]): Code[] => [
    `${index}%${x}|0`,
    `(${index}/${x}|0)%${y}|0`,
    `(${index}/${x}|0)/${y}|0`,
  ];
  const group = coordinates(WORKGROUP, count).map(uniform);
  const local = coordinates(`(${lane}>>>0)`, size).map((code, axis) =>
    size[axis] === invocations ? varying(LANE, invocations - 1) : varying(code, size[axis] - 1),
  );
  const global = local.map(({ code, max }, axis) => {
    const first = uniform(`imul(${group[axis].code},${size[axis]})`);
    return max === 0 ? first : varying(`${first.code}+${code}|0`);
  });
  switch (builtin) {
    case 'local_invocation_id':
      return local;
    case 'local_invocation_index':
      return [varying(LANE, invocations - 1)];
    case 'global_invocation_id':
      return global;
    case 'global_invocation_index': {
      const [x, y, z] = global.map(({ code }) => code);
      const [width, height] = [0, 1].map((axis) => uniform(`imul(${count[axis]},${size[axis]})`).code);
      return [varying(`${x}+imul(${width},${y}+imul(${height},${z})|0)|0`)];
    }
    case 'workgroup_id':
      return group;
    case 'workgroup_index':
      return [uniform(WORKGROUP)];
    case 'num_workgroups':
      return count.map((code) => ({ code }));
    case 'subgroup_invocation_id':
      return [varying(`${lane}&${subgroupSize - 1}`, subgroupSize - 1)];
    case 'subgroup_size':
      return [ops.literal(U32, subgroupSize)];
    case 'subgroup_id':
      return [varying(`${lane}>>${Math.log2(subgroupSize)}`, Math.ceil(invocations / subgroupSize) - 1)];
    case 'num_subgroups':
      return [ops.literal(U32, Math.ceil(invocations / subgroupSize))];
    default:
      return unreachable(builtin);
  }
}
