// Checking any program by the files that it writes: what `detcheck exec --outputs` does, for programs and tests.
import * as z from 'zod';
import { rawLayoutSchema } from '../compare/files.js';
import type { Report } from '../diagnose/report.js';
import { diagnoseFiles } from '../exec/files/diagnose-files.js';
import { parseWith } from '../formats/text-file.js';
import { checkProgram } from './exec.js';
import type { RunOptions } from './options.js';
import type { RunWatchers } from './run.js';

const patterns = z.array(z.string()).default([]);

const schema = z
  .strictObject({
    cwd: z.string().default('.'),
    outputs: patterns,
    share: patterns,
    stdout: z.boolean().default(false),
    ignoreLines: z.array(z.instanceof(RegExp)).default([]),
    vary: z
      .record(
        z.string(),
        z
          .array(z.string())
          .refine(
            (values) => new Set(values).size === values.length && values.length > 1,
            'Give two or more different values.',
          ),
      )
      .default({}),
    raw: rawLayoutSchema.optional(),
    allowNaN: z.boolean().default(false),
    keep: z.string().min(1).optional(),
  })
  .refine(
    ({ outputs, stdout }) => stdout || outputs.some((pattern) => !pattern.startsWith('!')),
    'Name what to compare, with --outputs or --stdout.',
  );

export type OutputOptions = z.input<typeof schema>;

/** Each run gets a private copy of the working folder. No kernel is checked for races. */
export async function execOutputs(
  command: readonly string[],
  compared: OutputOptions,
  given: RunOptions = {},
  watchers: RunWatchers = {},
): Promise<Report> {
  const files = parseWith(schema, compared, 'The options');
  return checkProgram(command, given, watchers, (options, progress) =>
    diagnoseFiles(command, { ...options, ...files }, progress, watchers.signal),
  );
}
