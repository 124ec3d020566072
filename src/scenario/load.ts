// Loading a scenario file, checking its shape, and settling all that depends on its parameters.
import { createJiti } from 'jiti';
import * as z from 'zod';
import { InputError } from '../base/errors.js';
import { displayPath } from '../base/paths.js';
import { ownFile } from '../base/version.js';
import { type Invariant, invariantsSchema } from '../compare/invariants.js';
import { type Tolerances, tolerancesSchema } from '../compare/tolerances.js';
import { parseWith } from '../formats/text-file.js';
import { ELEMENT_BYTES, type ElementType } from '../numeric/field.js';
import type { ReductionMode } from '../reduce/index.js';
import { defaultName } from './find.js';
import { type ParamValues, paramValueSchema, resolveParams } from './params.js';
import type { OutputSpec, Scenario } from './types.js';
import { guarded } from './user-error.js';

export interface LoadedScenario {
  name: string;
  definition: Scenario;
  params: ParamValues;
  outputs: Record<string, OutputSpec>;
  invariants: Invariant[];
  tolerances(reduction: ReductionMode | null): Promise<Tolerances | undefined>;
}

const callable = z.custom((value) => typeof value === 'function', 'Expected a function.');

const paramRules = z.strictObject({
  default: paramValueSchema,
  description: z.string().optional(),
  choices: z.array(paramValueSchema).optional(),
  min: z.number().optional(),
  max: z.number().optional(),
  integer: z.boolean().optional(),
});

const scenarioSchema = z.strictObject({
  name: z.string().min(1).optional(),
  description: z.string().optional(),
  params: z
    .record(
      z.string(),
      z.union([paramValueSchema, paramRules], 'Give a number, a string, a boolean, or { default, … }.'),
    )
    .optional(),
  run: callable,
  reference: callable.optional(),
  outputs: z.unknown().optional(),
  tolerances: z.unknown().optional(),
  invariants: z.unknown().optional(),
});

const outputsSchema = z.record(
  z.string(),
  z.strictObject({
    type: z.enum(Object.keys(ELEMENT_BYTES) as ElementType[]).optional(),
    shape: z.array(z.int().nonnegative()).optional(),
    components: z.array(z.string()).min(1).optional(),
    planar: z.boolean().optional(),
    allowNaN: z.boolean().optional(),
  }),
);

export async function loadScenario(file: string, settings: ParamValues): Promise<LoadedScenario> {
  const shown = displayPath(file);
  const module = await guarded(`${shown} failed to load`, () => importScenario(file));
  if (module.default === undefined) {
    throw new InputError(`${shown} is no scenario: it needs \`export default { run({ device }) { … } }\`.`);
  }
  parseWith(scenarioSchema, module.default, shown);
  const definition = module.default as Scenario;
  const params = resolveParams(definition.params, settings);

  const part = async <Schema extends z.ZodType>(
    name: 'outputs' | 'invariants' | 'tolerances',
    schema: Schema,
    ...args: unknown[]
  ): Promise<z.output<Schema> | undefined> => {
    const given: unknown = definition[name];
    const value =
      typeof given === 'function' ? await guarded(`The scenario's ${name} threw`, () => given(params, ...args)) : given;
    return value === undefined ? undefined : parseWith(schema, value, `${shown}, in its ${name}`);
  };
  return {
    name: definition.name ?? defaultName(file),
    definition,
    params,
    outputs: (await part('outputs', outputsSchema)) ?? {},
    invariants: (await part('invariants', invariantsSchema)) ?? [],
    tolerances: (reduction) => part('tolerances', tolerancesSchema, reduction),
  };
}

/** `detcheck` always means this copy, so a scenario can import it from a folder where it is not installed. */
function importScenario(file: string): Promise<{ default?: unknown }> {
  const alias = { 'detcheck/reduce': ownFile('reduce/index'), detcheck: ownFile('index') };
  // Its interop freezes `export let`, and its cache hands out CommonJS packages without their default export.
  return createJiti(import.meta.url, { alias, interopDefault: false, moduleCache: false }).import(file);
}
