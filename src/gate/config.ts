// The config file, which holds suppressions for shaders that the user cannot edit.
import { existsSync } from 'node:fs';
import * as z from 'zod';
import { SUPPRESSIBLE_KINDS } from '../base/verdict.js';
import { readJsonFile } from '../formats/text-file.js';

const DEFAULT_CONFIG = 'detcheck.config.json';

const selector = z.string().trim().min(1).optional();
const NEEDS_REASON = 'Every suppression needs a reason.';

const suppressionSchema = z
  .strictObject({
    kind: z.enum(SUPPRESSIBLE_KINDS),
    reason: z.string(NEEDS_REASON).trim().min(1, NEEDS_REASON),
    code: selector,
    file: selector,
    kernel: selector,
    scenario: selector,
  })
  .refine(({ code, file, kernel }) => code ?? file ?? kernel, 'Say where it applies, with `code`, `file` or `kernel`.');

const configSchema = z.strictObject({ suppressions: z.array(suppressionSchema).default([]) });

export type ConfiguredSuppression = z.output<typeof suppressionSchema>;

export interface Config {
  path: string;
  suppressions: ConfiguredSuppression[];
}

/** Without a path, the working folder's config, if it has one. */
export function readConfig(given: string | undefined): Config {
  const path = given ?? DEFAULT_CONFIG;
  if (given === undefined && !existsSync(path)) return { path, suppressions: [] };
  return { path, ...readJsonFile(path, configSchema) };
}
