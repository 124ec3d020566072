// Reruns any program and judges it by the files that it writes. Its kernels are out of sight, so no cause is named.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { addIfNew, groupBy } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import { secondsSince } from '../../base/time.js';
import { verdictOf } from '../../base/verdict.js';
import { emptyCoverage } from '../../diagnose/assemble.js';
import type { Setting } from '../../diagnose/file-report.js';
import type { Progress } from '../../diagnose/investigation.js';
import type { Finding, ScenarioReport, VariantFinding } from '../../diagnose/report.js';
import { accessing } from '../../formats/file-errors.js';
import { makeFolder } from '../../formats/folders.js';
import type { RawLayout } from '../../formats/raw-dump.js';
import { ComparisonTally } from './comparison-tally.js';
import { compareNumbers } from './difference.js';
import type { Output } from './outputs.js';
import { type ProgramOptions, type ProgramRun, ProgramRuns } from './program-runs.js';
import { type Environment, effectOf, environmentsOf } from './settings.js';
import { comparableLines, nanLines } from './text-output.js';

export interface FileOptions extends ProgramOptions {
  /** Runs for each combination of `vary`. */
  repeat: number;
  /** For a shard, how many runs of each combination come before its own. */
  firstRun?: number;
  workers: number;
  seed: number;
  /** Values to try, by the name of an environment variable. */
  vary: Record<string, string[]>;

  allowNaN: boolean;
  /** A new or empty folder that receives the outputs of the first run, and of the run that parted from it first. */
  keep?: string;
}

interface Repeats {
  first: ProgramRun;
  tally: ComparisonTally;
  /** Of each run, in order. The runs go round the environments. */
  digests: string[];
}

export async function diagnoseFiles(
  command: readonly string[],
  options: FileOptions,
  progress: Progress,
  signal?: AbortSignal,
): Promise<ScenarioReport> {
  const started = performance.now();
  const environments = environmentsOf(options.vary);
  const program = new ProgramRuns(command, options);
  try {
    if (options.keep) prepareKeepFolder(options.keep);
    const { first, tally, digests } = await repeat(program, environments, options, progress, signal);
    const settings = environments.map((environment, index) =>
      settingOf(
        environment,
        digests.filter((_, run) => run % environments.length === index),
      ),
    );
    const found = [...differenceFindings(tally, first, settings, options), ...(await nanFindings(first, options))];
    const findings = found.map(
      (finding): Finding => ({
        ...finding,
        reductions: [null],
        explains: finding.kind === 'unexplained' ? [null] : [],
      }),
    );
    const runs = digests.map((_, index) => first.run + index);
    const results = Array.from(
      groupBy(runs, (run) => digests[run - first.run]),
      ([digest, alike]) => ({ digest, runs: alike }),
    );
    const verdict = verdictOf(findings);
    const variant = {
      reduction: null,
      control: false,
      verdict,
      runs: digests.length,
      distinct: results.length,
      digest: results.length === 1 ? first.digest : null,
      results,
      digests: first.digests,
      ...tally.summary(),
      references: [],
      notes: {},
    };
    return {
      name: command.join(' '),
      verdict,
      params: {},
      seed: options.seed,
      workers: options.workers,
      seconds: secondsSince(started),
      variants: [variant],
      findings,
      coverage: {
        ...emptyCoverage(),
        untypedOutputs: unsearchedForNaN(first, options),
        files: { compared: first.outputs.map(({ name }) => name), sideFiles: first.sideFiles, settings },
      },
      problems: [],
    };
  } finally {
    program.close();
  }
}

function prepareKeepFolder(folder: string): void {
  accessing('write', folder, () => makeFolder(folder));
  if (readdirSync(folder).length > 0) {
    throw new InputError(`--keep needs a new or empty folder, and ${folder} holds files.`);
  }
}

/** Only the first run's outputs, those that part from them first, and those being compared are ever on disk. */
async function repeat(
  program: ProgramRuns,
  environments: Environment[],
  options: FileOptions,
  progress: Progress,
  signal?: AbortSignal,
): Promise<Repeats> {
  const failed = new AbortController();
  const stop = signal ? AbortSignal.any([signal, failed.signal]) : failed.signal;
  const digests: string[] = [];
  const total = options.repeat * environments.length;
  progress.runsTotal = total;
  const firstRun = (options.firstRun ?? 0) * environments.length;
  const runOne = async (index: number): Promise<ProgramRun> => {
    stop.throwIfAborted();
    const result = await program.run(firstRun + index, environments[index % environments.length], stop);
    digests[index] = result.digest;
    progress.runsDone++;
    return result;
  };
  const first = await runOne(0);
  const tally = new ComparisonTally(first, options.raw);
  const seen = new Set([first.digest]);
  const kept = new Set([first]);
  let next = 1;
  const lane = async (): Promise<void> => {
    for (let index = next++; index < total; index = next++) {
      const result = await runOne(index);
      if (addIfNew(seen, result.digest)) await tally.add(result);
      kept.add(result);
      for (const held of kept) {
        if (held === first || held.run === tally.earliest?.run) continue;
        kept.delete(held);
        program.discard(held);
      }
    }
  };
  await Promise.all(Array.from({ length: options.workers }, () => lane().catch((error) => failed.abort(error))));
  stop.throwIfAborted();
  const { keep } = options;
  if (keep) {
    for (const { run, folder } of kept) {
      accessing('write', keep, () => cpSync(folder, join(keep, `run-${run}`), { recursive: true }));
    }
  }
  return { first, tally, digests };
}

function settingOf(environment: Environment, digests: string[]): Setting {
  const distinct = new Set(digests).size;
  return { environment, runs: digests.length, distinct, digest: distinct === 1 ? digests[0] : null };
}

function differenceFindings(
  tally: ComparisonTally,
  first: ProgramRun,
  settings: Setting[],
  { vary }: FileOptions,
): VariantFinding[] {
  if (!tally.earliest) return [];
  const { run, file, where } = tally.earliest;
  const growth = (tally.summary().growth ?? []).map(({ step, name, relative }) => ({
    file: first.outputs[step - 1].name,
    name,
    relative: relative.linf,
  }));
  const variables = Object.keys(vary).map((name) => effectOf(name, settings));
  return [
    {
      kind: 'unexplained',
      severity: 'error',
      sites: [],
      origin: 'files',
      runs: [first.run, run],
      file,
      where,
      differingFiles: [...tally.differingFiles],
      growth,
      variables,
    },
  ];
}

/** Runs that all blow up alike agree in every bit. */
async function nanFindings({ outputs }: ProgramRun, { raw, allowNaN }: FileOptions): Promise<VariantFinding[]> {
  for (const output of allowNaN ? [] : outputs) {
    const nans = await nansIn(output, raw);
    if (nans) return [{ kind: 'wrong', severity: 'error', sites: [], cause: 'nan', output: output.name, ...nans }];
  }
  return [];
}

async function nansIn(output: Output, raw?: RawLayout): Promise<{ element: string; count: number } | undefined> {
  if (output.format === 'text') {
    const lines = nanLines(comparableLines(output.path, output.rules) ?? []);
    return lines.length > 0 ? { element: `line ${lines[0]}`, count: lines.length } : undefined;
  }
  const findings = await compareNumbers(output, output, raw, {});
  const field = findings?.sections.flatMap(({ fields }) => fields).find(({ nans }) => nans.actual > 0);
  return field?.first ? { element: field.first.label, count: field.nans.actual } : undefined;
}

function unsearchedForNaN({ outputs }: ProgramRun, { raw, allowNaN }: FileOptions): string[] {
  return (allowNaN ? [] : outputs).flatMap(({ name, format, untyped = [] }) =>
    format === 'bytes' && !raw ? name : untyped.map((member) => `${member} in ${name}`),
  );
}
