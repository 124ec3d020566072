// The options of a run, as programs and the command line give them, with their defaults.
import { availableParallelism } from 'node:os';
import { z } from 'zod';
import type { EngineChoice } from '../device/open.js';
import { type DiagnoseOptions, RACE_MODES } from '../diagnose/investigation.js';
import { parseWith } from '../formats/text-file.js';
import { REDUCTION_MODES } from '../reduce/types.js';
import type { SubjectOptions } from '../runner/scenario-subject.js';
import type { ParamValues } from '../scenario/params.js';

export interface SettledOptions extends DiagnoseOptions, SubjectOptions {
  engine: EngineChoice;
  /** Part of the name of the GPU to use. */
  adapter?: string;
  /** Values for the scenario's parameters. */
  params: ParamValues;
}

export type RunOptions = Partial<SettledOptions>;

/** More threads than this only queue up for one GPU. */
const MOST_DEFAULT_WORKERS = 8;

const path = z.string().min(1).optional();

export const runSchema = z.strictObject({
  repeat: z.int().min(2, 'It takes at least 2 runs to compare.').max(1e6).default(20),
  firstRun: z.int().nonnegative().optional(),
  workers: z.int().min(1).max(256).optional(),
  engine: z.enum(['auto', 'gpu', 'cpu']).default('auto'),
  adapter: z.string().optional(),
  seed: z.int().nonnegative().default(0),
  params: z.record(z.string(), z.union([z.number(), z.string(), z.boolean()])).default({}),
  reductions: z
    .array(z.enum(REDUCTION_MODES))
    .min(1)
    .transform((modes) => [...new Set(modes)])
    .optional(),
  races: z.enum(RACE_MODES).default('auto'),
  strict: z.boolean().default(false),
  timeoutSeconds: z.number().positive().default(300),
  save: path,
  saveFormat: z.enum(['npy', 'plotfile']).optional(),
  against: path,
  tolerances: path,
  reproducers: path,
});

export function settleOptions(given: RunOptions): SettledOptions {
  const options = parseWith(runSchema, given, 'The options');
  return { ...options, workers: options.workers ?? defaultWorkers(options.repeat) };
}

export function defaultWorkers(runs: number): number {
  return Math.min(availableParallelism(), MOST_DEFAULT_WORKERS, runs);
}
