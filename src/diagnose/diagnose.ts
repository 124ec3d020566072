// Diagnosing a subject: which variants it has, running them in turn, and putting its report together.
import { join } from 'node:path';
import pLimit from 'p-limit';
import { InputError, RunError } from '../base/errors.js';
import { awaitedLater } from '../base/promises.js';
import { secondsSince } from '../base/time.js';
import { verdictOf } from '../base/verdict.js';
import { saveFields } from '../formats/fields.js';
import { digestBytes } from '../numeric/digest.js';
import { REDUCTION_MODES, type ReductionMode } from '../reduce/types.js';
import { LaunchChecker } from '../runner/launch-checker.js';
import { ALL_OUTPUTS, fieldsOf, type RunRecord, type RunRequest, type Subject } from '../runner/subject.js';
import { emptyCoverage, placesOf, scenarioVerdict } from './assemble.js';
import { coverageOf, uncheckedKernels } from './coverage.js';
import { mergeFindings, type VariantEvidence, withStrictness } from './findings.js';
import { diagnoseHang } from './hang.js';
import type { DiagnoseOptions, Investigation, Progress } from './investigation.js';
import { firstSeed } from './investigation.js';
import { Locator } from './locate.js';
import { SURVEY_CAPTURE } from './races.js';
import { undecidedFindings } from './reach.js';
import { Tally } from './repeats.js';
import type { ScenarioReport } from './report.js';
import { diagnoseVariant, type VariantDiagnosis, type VariantRuns } from './variant.js';

type Outcome = Pick<
  ScenarioReport,
  'adapter' | 'variants' | 'findings' | 'ignoreComments' | 'sources' | 'coverage' | 'problems'
>;

/** `progress` is kept up to date, for the caller to look at. Rejects with a `DetcheckError` if a run fails. */
export async function diagnose(
  subject: Subject,
  options: DiagnoseOptions,
  progress: Progress,
): Promise<ScenarioReport> {
  const started = performance.now();
  const diagnosis = new Diagnosis(subject, options, progress);
  const outcome = await diagnosis.outcome().finally(() => diagnosis.close());
  const { name, path, params, concurrency: workers } = subject;
  const seconds = secondsSince(started);
  return { name, path, verdict: scenarioVerdict(outcome), params, seed: options.seed, workers, seconds, ...outcome };
}

class Diagnosis {
  private readonly checker: LaunchChecker;
  private readonly limit: ReturnType<typeof pLimit>;
  private readonly locator = new Locator();
  private adapter?: string;
  /** Once a run has failed, no further one starts. */
  private failure?: { error: unknown; request: RunRequest };

  constructor(
    private readonly subject: Subject,
    private readonly options: DiagnoseOptions,
    private readonly progress: Progress,
  ) {
    this.checker = new LaunchChecker(options.timeoutSeconds);
    this.limit = pLimit(subject.concurrency);
  }

  async outcome(): Promise<Outcome> {
    try {
      return this.summarise(await this.diagnoseVariants());
    } catch (error) {
      const { failure } = this;
      if (!(failure?.error instanceof RunError && failure.error.name === 'HangError')) throw error;
      return this.explainHang(failure.error, failure.request);
    }
  }

  close(): Promise<void> {
    return this.checker.close();
  }

  /** The surveys all start at once, so that race checks run beside the repeats; the repeats go variant by variant. */
  private async diagnoseVariants(): Promise<VariantDiagnosis[]> {
    const [mode, ...others] = this.options.reductions ?? REDUCTION_MODES;
    const variants = [this.start(mode, Promise.resolve())];
    if (this.options.races !== 'off') this.checker.start();
    if (!(await variants[0].survey).usedReduce) variants[0].reduction = null;
    else for (const other of others) variants.push(this.start(other, variants[variants.length - 1].repeats));
    return Promise.all(variants.map((runs) => diagnoseVariant(runs, this.subject.expectations)));
  }

  private start(reduction: ReductionMode, turn: Promise<void>): VariantRuns {
    const { options, progress } = this;
    const investigation = this.investigate(reduction);
    const trace = { survey: true, capture: options.races === 'off' ? undefined : SURVEY_CAPTURE };
    progress.runsTotal += options.repeat;
    const survey = investigation.run({ seed: firstSeed(options), trace, keepOutputs: ALL_OUTPUTS }).then((record) => {
      progress.runsDone++;
      return checkedForWork(record);
    });
    const tally = new Tally(investigation, survey);
    const repeats = awaitedLater(turn.then(() => tally.runAll()));
    return { investigation, reduction, survey: awaitedLater(survey), tally, repeats };
  }

  private investigate(reduction: ReductionMode): Investigation {
    const { options, checker, progress, subject } = this;
    return {
      options,
      checker,
      progress,
      concurrency: subject.concurrency,
      poolsBuffers: subject.poolsBuffers,
      run: (request) => this.limit(() => this.run({ ...request, reduction })),
    };
  }

  private async run(request: RunRequest): Promise<RunRecord> {
    if (this.failure && !request.trace?.stepwise) throw this.failure.error;
    const record = await this.subject.run(request).catch((error) => {
      this.failure ??= { error, request };
      throw error;
    });
    this.adapter ??= record.adapter.name;
    if (record.adapter.name !== this.adapter) {
      throw new RunError(
        `Runs got different adapters: ${this.adapter} and ${record.adapter.name}. Choose one with --adapter or --engine.`,
      );
    }
    this.locator.addFiles(record.survey?.shaderFiles ?? []);
    for (const kernel of record.survey?.kernels ?? []) this.locator.addKernel(kernel);
    return record;
  }

  private summarise(variants: VariantDiagnosis[]): Outcome {
    const { options, locator } = this;
    const judged = variants.map(({ report, evidence }) => {
      const control = options.reductions === undefined && report.reduction === 'naive';
      const verdict = verdictOf(evidence.map(({ finding }) => withStrictness(finding, options.strict)));
      return { report: { ...report, control, verdict }, reduction: report.reduction, control, evidence };
    });
    const { save, saveFormat = 'npy', archive } = options;
    for (const { report, survey } of variants) {
      const fields = fieldsOf(survey.outputValues ?? {}, survey.layouts);
      if (save) saveFields(variants.length > 1 ? join(save, report.reduction ?? '') : save, fields, saveFormat);
      if (archive) saveFields(join(archive, survey.digest), fields, 'npy');
    }
    return {
      adapter: variants[0].survey.adapter,
      variants: judged.map(({ report }) => report),
      ...this.located(judged),
      coverage: coverageOf(variants, options.races, locator),
      problems: options.races === 'off' ? [] : [...uncheckedKernels(variants), ...undecidedFindings(judged)],
    };
  }

  private located(variants: readonly VariantEvidence[]): Pick<Outcome, 'findings' | 'ignoreComments' | 'sources'> {
    const { locator, options } = this;
    const findings = mergeFindings(variants, locator, options);
    const ignoreComments = locator.ignoreComments();
    return { findings, ignoreComments, sources: locator.sourcesOf([...findings.flatMap(placesOf), ...ignoreComments]) };
  }

  private async explainHang(error: RunError, { reduction, seed }: RunRequest): Promise<Outcome> {
    const { evidence, record } = await diagnoseHang(this.investigate(reduction), seed);
    const variant = { reduction: record.usedReduce ? reduction : null, control: false, evidence };
    return {
      adapter: record.adapter,
      variants: [],
      ...this.located([variant]),
      coverage: { ...emptyCoverage(), dispatches: record.dispatches, checked: 1, races: 'sample' },
      problems: [`No run finished, so nothing after dispatch ${record.dispatches} was checked. ${error.message}`],
    };
  }
}

/** Two runs that did nothing always agree. */
function checkedForWork(record: RunRecord): RunRecord {
  if (record.dispatches === 0) throw new InputError('No dispatch was submitted, so there is nothing to check.');
  const classes = record.survey?.classes ?? [];
  const skipped = classes.find(({ idle }) => idle === 'too-large');
  if (skipped) {
    throw new InputError(
      `Dispatch ${skipped.firstDispatch} (${record.kernels[skipped.kernel]}) never ran: its indirect size is above maxComputeWorkgroupsPerDimension, ` +
        'so WebGPU skips it without an error. The size counts workgroups, not invocations.',
    );
  }
  if (classes.length > 0 && classes.every(({ idle }) => idle)) {
    throw new InputError('Every dispatch had zero workgroups, so no shader ran and there is nothing to check.');
  }
  const digests = [record.outputs, ...record.steps].flatMap((each) => Object.values(each));
  const empty = digestBytes(new Uint8Array());
  if (digests.some((digest) => digest !== empty)) return record;
  if (digests.length > 0) throw new InputError('Every output is empty, so there is nothing to compare.');
  throw new InputError('There are no outputs to compare. Return them from `run`, as in `return { density, mass }`.');
}
