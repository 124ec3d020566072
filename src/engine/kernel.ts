// Compiles a program for the CPU: lowers it to steps, splits those at their pauses, and writes them as JavaScript.
import { InputError, UnsupportedError } from '../base/errors.js';
import type { Program } from '../wgsl/tree.js';
import { CONTROL_WORDS, type Environment, type GeneratedCode } from './control.js';
import { addCuts } from './emit/cuts.js';
import { nestExpressions } from './emit/expressions.js';
import { dropUnusedSets } from './emit/liveness.js';
import { writeKernel } from './emit/sweeps.js';
import { dropIdleSwitches } from './emit/switches.js';
import { lowerProgram } from './lower/program.js';
import { VariedScalarCode } from './lower/varied.js';
import { Choices } from './run/choices.js';
import { Clock } from './run/clock.js';
import { Dispatcher } from './run/dispatch.js';
import { Resources } from './run/resources.js';
import { ORDER_COPIES } from './run/workgroup.js';
import type { Kernel, KernelOptions } from './types.js';

export const SUBGROUP_SIZES: readonly number[] = [4, 8, 16, 32, 64, 128];
export const DEFAULT_SUBGROUP_SIZE = 32;
const MAX_INVOCATIONS = 1024;
const MAX_STATE_BYTES = 2 ** 28;

let kernelCount = 0;

export function compileKernel(program: Program, options: KernelOptions = {}): Kernel {
  const subgroupSize = program.subgroupSize ?? options.subgroupSize ?? DEFAULT_SUBGROUP_SIZE;
  if (!SUBGROUP_SIZES.includes(subgroupSize)) {
    throw new InputError(`The subgroup size is ${subgroupSize}. Choose one of ${SUBGROUP_SIZES.join(', ')}.`);
  }
  const { context, steps, supplied, workgroupWords } = lowerProgram(program, options, subgroupSize);
  const { builder, invocations, tables, loops } = context;
  refusePast(program, invocations, MAX_INVOCATIONS, 'invocations in a workgroup');
  const finished = addCuts(nestExpressions(dropUnusedSets(dropIdleSwitches(steps))));
  const { source, pauses, positionTable } = writeKernel(context, finished);
  const layout = { words: builder.stateWords, workgroupWords, positions: positionTable, ...tables };
  refusePast(program, 4 * layout.words, MAX_STATE_BYTES, 'bytes of variables in a workgroup');

  const resources = new Resources(supplied);
  const choices = new Choices();
  // V8 embeds the address of a typed array only if it has a buffer of its own.
  const control = new Int32Array(new ArrayBuffer(4 * CONTROL_WORDS));
  const clock = new Clock(control, program, loops);
  const environment: Environment = {
    control,
    stateInts: new Int32Array(new ArrayBuffer(4 * layout.words)),
    order: new Uint16Array(new ArrayBuffer(2 * ORDER_COPIES * invocations)),
    resources: resources.views,
    refuel: (loop) => clock.refuel(loop),
    failsSpuriously: () => choices.below(4) === 0,
  };
  // V8 shares the code of equal sources, and then no longer treats what they close over as constant.
  const instantiate = new Function('environment', 'imports', 'host', `${source}\n// ${kernelCount++}`);
  const code: GeneratedCode = instantiate(environment, [...builder.imports.keys()], options.hooks?.host);
  for (const [number, { barrier }] of loops.entries()) {
    const position = barrier ? pauses.indexOf(barrier) : -1;
    if (position >= 0) code.sweeps[position] = clock.metered(code.sweeps[position], number);
  }
  const plan = { program, invocations, subgroupSize, layout, pauses };
  const dispatcher = new Dispatcher(plan, environment, code, choices, clock);
  const varied = context.ops instanceof VariedScalarCode ? context.ops : undefined;

  return {
    program,
    floatSites: varied?.sites,
    run(dispatch) {
      try {
        resources.bind(dispatch);
        const tallies = varied?.prepare(dispatch.variation);
        const result = dispatcher.run(dispatch);
        return tallies ? { ...result, tallies } : result;
      } finally {
        resources.release();
      }
    },
  };
}

function refusePast({ file, entryPoint }: Program, amount: number, limit: number, what: string): void {
  if (amount <= limit) return;
  throw new UnsupportedError(`"${entryPoint.name}" in ${file} has ${amount} ${what}. The CPU engine takes ${limit}.`);
}
