// Measuring round-off: what `detcheck sensitivity` does, for programs and tests.
import * as z from 'zod';
import { InputError } from '../base/errors.js';
import { ownFile } from '../base/version.js';
import { FREEDOMS } from '../engine/variation.js';
import { parseWith } from '../formats/text-file.js';
import { defaultName, findScenarios } from '../scenario/find.js';
import type { ParamValues } from '../scenario/params.js';
import type { MeasureOptions, SensitivityReport } from '../sensitivity/types.js';
import { runSchema, type SettledOptions } from './options.js';
import type { RunWatchers } from './run.js';
import { supervise } from './supervised.js';

interface Settled
  extends MeasureOptions,
    Pick<SettledOptions, 'engine' | 'adapter' | 'params' | 'workers' | 'timeoutSeconds'> {
  /** Parameters to change for one more plain run, which is set against the envelope. */
  versus?: ParamValues;
}

export type SensitivityOptions = Partial<Settled>;

export interface SensitivityJob {
  file: string;
  options: Settled;
}

const schema = runSchema
  .pick({ engine: true, adapter: true, params: true, workers: true, timeoutSeconds: true, seed: true })
  .extend({
    members: z.int().min(2, 'It takes at least 2 members to round both ways.').max(1000).default(8),
    reduction: z.enum(['tree', 'exact']).default('tree'),
    vary: z.array(z.enum(FREEDOMS)).min(1).optional(),
    nudge: z.array(z.string()).min(1).optional(),
    output: z.string().optional(),
    top: z.int().min(0).max(100).default(3),
    versus: runSchema.shape.params.unwrap().optional(),
  });

/** `scenario` is a file, a folder, or the name of a bundled scenario. Rejects with a `DetcheckError` if it cannot be measured. */
export async function sensitivity(
  scenario: string,
  given: SensitivityOptions = {},
  watchers: RunWatchers = {},
): Promise<SensitivityReport> {
  const options = parseWith(schema, given, 'The options');
  const [file, ...others] = findScenarios([scenario]);
  if (others.length > 0) throw new InputError(`${scenario} holds ${others.length + 1} scenarios. Name one of them.`);
  watchers.onStart?.(defaultName(file));
  const entry = ownFile('api/sensitivity-process');
  return supervise<SensitivityJob, SensitivityReport>(entry, { file, options }, watchers);
}
