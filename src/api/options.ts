// The options of a run, as programs and the command line give them, with their defaults.
import * as z from 'zod';
import { InputError } from '../base/errors.js';
import type { EngineChoice } from '../device/open.js';
import { type DiagnoseOptions, RACE_MODES } from '../diagnose/investigation.js';
import { parseWith } from '../formats/text-file.js';
import type { BaselineOptions } from '../gate/baseline.js';
import type { Shard } from '../gate/shards.js';
import { REDUCTION_MODES } from '../reduce/types.js';
import type { SubjectOptions } from '../runner/scenario-subject.js';
import type { ParamValues } from '../scenario/params.js';
import { paramValueSchema } from '../scenario/params.js';

export interface SettledOptions extends DiagnoseOptions, Omit<SubjectOptions, 'repeat'>, BaselineOptions {
  engine: EngineChoice;
  /** Part of the name of the GPU to use. */
  adapter?: string;
  /** Values for the scenario's parameters. */
  params: ParamValues;
  /** Rewrites the shaders so that timing and the placing of invocations vary from run to run. Needs a GPU. */
  stress?: boolean;
  /** The file of suppressions. By default `detcheck.config.json`, if the working folder has one. */
  config?: string;
  /** Does only this part of the runs. */
  shard?: Shard;
  /** Names the job to which the shard belongs, so that one left over from another is refused. */
  batch?: string;
}

export type RunOptions = Partial<Omit<SettledOptions, 'firstRun' | 'archive'>>;

const TOO_FEW_RUNS = 'It takes at least 2 runs to compare, or 1 run and a baseline.';

export const STRESS_AND_BASELINE =
  '--stress rewrites the shaders, which may change how floats round, so its runs have no baseline. Use each in a run of its own.';

const path = z.string().min(1).optional();

export const runSchema = z.strictObject({
  repeat: z.int().min(1, TOO_FEW_RUNS).max(1e6).default(20),
  workers: z.int().min(1).max(256).optional(),
  engine: z.enum(['auto', 'gpu', 'cpu']).default('auto'),
  adapter: z.string().optional(),
  seed: z.int().nonnegative().default(0),
  params: z.record(z.string(), paramValueSchema).default({}),
  reductions: z
    .array(z.enum(REDUCTION_MODES))
    .min(1)
    .transform((modes) => [...new Set(modes)])
    .optional(),
  races: z.enum(RACE_MODES).default('auto'),
  stress: z.boolean().optional(),
  strict: z.boolean().default(false),
  timeoutSeconds: z.number().positive().default(300),
  save: path,
  saveFormat: z.enum(['npy', 'plotfile']).optional(),
  against: path,
  tolerances: path,
  reproducers: path,
  baseline: path,
  updateBaseline: z.boolean().optional(),
  baselineOutputs: path,
  updateCommand: z.string().optional(),
  config: path,
  shard: z
    .strictObject({ index: z.int(), count: z.int() })
    .refine(({ index, count }) => index >= 1 && index <= count, 'Shards count from 1 up to their number.')
    .optional(),
  batch: z.string().min(1).optional(),
});

export function settleOptions(given: RunOptions): SettledOptions {
  const options = parseWith(runSchema, given, 'The options');
  const conflict = conflictIn(options);
  if (conflict) throw new InputError(conflict);
  return options;
}

function conflictIn({
  repeat,
  baseline,
  updateBaseline,
  baselineOutputs,
  shard,
  stress,
}: RunOptions): string | undefined {
  if (stress && baseline !== undefined) return STRESS_AND_BASELINE;
  if (baseline === undefined && (updateBaseline || baselineOutputs !== undefined)) {
    return `${updateBaseline ? '--update-baseline' : '--baseline-outputs'} needs --baseline, to name the file.`;
  }
  if (updateBaseline && shard) {
    return 'One shard cannot show that a result is reproducible. Give --update-baseline to `detcheck merge`.';
  }
  return repeat === 1 && (baseline === undefined || updateBaseline) ? TOO_FEW_RUNS : undefined;
}
