// Runs a program in private copies of the working folder, and keeps each run's outputs apart.
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { VariantReport } from '../../diagnose/report.js';
import { accessing } from '../../formats/file-errors.js';
import { makeTemporaryFolder } from '../../formats/folders.js';
import { type RawLayout, rawItemType } from '../../formats/raw-dump.js';
import { runDigest } from '../../runner/subject.js';
import { programError, runChild } from '../child.js';
import { type FolderPlan, planFolder } from './folder-plan.js';
import { digestFile, digestOutputs, type RunOutputs } from './outputs.js';
import { Patterns } from './patterns.js';
import { RealFolder, spellingsOf } from './real-folder.js';
import type { Environment } from './settings.js';
import { Workspace } from './workspace.js';

const STANDARD_OUTPUT = 'standard output';

export interface ProgramOptions {
  /** The program's working folder. */
  cwd: string;
  /** Patterns for the files to compare. */
  outputs: string[];
  /** Patterns for large inputs, which the runs share instead of each having a copy. */
  share: string[];
  stdout: boolean;
  /** Lines of text that match are left out. */
  ignoreLines: RegExp[];
  /** How to read binary files of no known format. */
  raw?: RawLayout;
  timeoutSeconds: number;
}

export interface ProgramRun extends RunOutputs {
  run: number;
  /** Holds the outputs, until it is discarded. */
  folder: string;
  digests: VariantReport['digests'];
  digest: string;
}

export class ProgramRuns {
  private readonly original: string;
  private readonly outputs: Patterns;
  private readonly plan: FolderPlan;
  private readonly realFolder: RealFolder;
  private readonly commandInCopy: string[];
  private readonly scratch: string;
  private runsStarted = 0;
  private readonly idle: Workspace[] = [];

  constructor(
    private readonly command: readonly string[],
    private readonly options: ProgramOptions,
  ) {
    const spellings = spellingsOf(options.cwd);
    this.original = spellings[0];
    this.outputs = new Patterns(options.outputs);
    // A misspelt type is better refused before the runs than after.
    if (options.raw) rawItemType(options.raw.dtype);
    this.plan = planFolder(this.original, this.outputs, new Patterns(options.share));
    this.realFolder = new RealFolder(spellings, this.plan, this.outputs);
    this.commandInCopy = this.realFolder.commandInCopy(command);
    this.scratch = makeTemporaryFolder();
  }

  /** In the first run every pattern must match. After it, a file that is absent is a difference. */
  async run(run: number, environment: Environment, signal: AbortSignal): Promise<ProgramRun> {
    const { command, options } = this;
    const isFirst = this.runsStarted++ === 0;
    const workspace = this.idle.pop() ?? new Workspace(join(this.scratch, `copy-${run}`), this.original, this.plan);
    workspace.restore();
    const folder = join(this.scratch, `run-${run}`);
    const printed = join(folder, STANDARD_OUTPUT);
    mkdirSync(folder);
    let lostOutput: unknown;
    const record = (chunk: Buffer): void => {
      try {
        accessing('write', printed, () => appendFileSync(printed, chunk));
      } catch (error) {
        lostOutput = error;
      }
    };
    if (options.stdout) writeFileSync(printed, '');
    const { failure, tail } = await runChild({
      command: this.commandInCopy,
      cwd: workspace.folder,
      env: { ...environment, PWD: workspace.folder },
      timeoutSeconds: options.timeoutSeconds,
      onStdout: options.stdout ? record : undefined,
      signal,
    }).finally(() => this.realFolder.checkUntouched(workspace));
    const settings = Object.entries(environment).map(([name, value]) => `${name}=${value}`);
    const fail = (what: string): Error => programError([...settings, ...command], `${what} in run ${run}`, tail);
    if (failure) throw fail(failure);
    if (lostOutput) throw lostOutput;

    const { files, otherLinks } = workspace.collect(this.outputs, folder);
    this.idle.push(workspace);
    const [unmatched] = isFirst ? this.outputs.unmatched(files.map(({ path }) => path)) : [];
    if (unmatched !== undefined) {
      throw fail(`wrote no file that matches "${unmatched}" within its copy of the working folder`);
    }
    const rules = { ignoreLines: options.ignoreLines, workspace: workspace.folder };
    const { outputs, sideFiles } = await digestOutputs(folder, files, rules);
    if (options.stdout) outputs.push(await digestFile(STANDARD_OUTPUT, printed, rules));
    if (isFirst && outputs.every(({ empty }) => empty)) throw fail('produced nothing to compare');
    const digests = {
      steps: [],
      outputs: Object.fromEntries(outputs.map(({ name, digest }) => [name, digest])),
      finalStep: 1,
    };
    return { run, folder, outputs, sideFiles: [...sideFiles, ...otherLinks], digests, digest: runDigest(digests) };
  }

  discard({ folder }: ProgramRun): void {
    rmSync(folder, { recursive: true });
  }

  close(): void {
    rmSync(this.scratch, { recursive: true, force: true });
  }
}
