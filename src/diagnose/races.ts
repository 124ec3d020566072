// Choosing which launches of a run to race-check, capturing them, and checking them.
import { groupBy } from '../base/collections.js';
import { randomStream } from '../base/random.js';
import type { CheckOutcome } from '../runner/check-worker.js';
import type { RunRecord } from '../runner/subject.js';
import type { CapturedLaunch, CaptureRequest, LaunchClass } from '../trace/types.js';
import { checkOptions, firstSeed, type Investigation, type Occurrence } from './investigation.js';
import { LaunchLedger } from './launch-ledger.js';

/** The survey captures launches on the chance that all of them fit in this. */
export const SURVEY_CAPTURE: CaptureRequest = { byteBudget: 2 ** 27 };

/** What one more run may capture, when the survey's did not hold them all. */
const WINDOW_BYTES = 2 ** 29;

/** A run is checked whole if that takes at most this much work, as the checker counts it. A sample gets the same. */
const WORK_BUDGET = 2 ** 29;
const LEAST_WORK_PER_LAUNCH = 2 ** 20;

/** What a launch gets that made runs differ, if a first look at it found nothing. */
const DIVERGING_WORK = 4 * WORK_BUDGET;

/** A sample of cheap launches is filled up at random to this much work, since state can change what a launch does. */
const FILLED_WORK = WORK_BUDGET / 4;

/** A step counter among the uniforms makes a class of every launch. */
const CLASSES_PER_KERNEL = 64;

/** The last launch of each class joins the sample while their bytes stay within this. */
const LATE_SAMPLE_BYTES = 2 ** 30;

export class RaceCheck {
  readonly ledger = new LaunchLedger();
  /** The keys of the classes that were checked. */
  readonly classes = new Set<string>();
  private readonly seed: number;
  /** The work of checking one whole launch, by dispatch. */
  private readonly costs = new Map<number, number>();
  /** The keys of the findings in launches that had an error, by kernel and dispatch. */
  private readonly faults = new Map<string, string[]>();

  constructor(
    private readonly investigation: Investigation,
    private readonly survey: RunRecord,
  ) {
    this.seed = firstSeed(investigation.options);
    this.noteRefusals(survey);
  }

  async checkRun(): Promise<void> {
    const { races } = this.investigation.options;
    const classes = this.survey.survey?.classes ?? [];
    if (races === 'auto' || races === 'sample') {
      const sample = sampleOf(classes);
      await this.checkDispatches(sample, Math.max(WORK_BUDGET / sample.length, LEAST_WORK_PER_LAUNCH));
    }
    if (races === 'all' || (races === 'auto' && this.estimatedWork(classes) <= WORK_BUDGET)) {
      const all = Array.from({ length: this.survey.dispatches }, (_, index) => index + 1);
      await this.checkDispatches(
        all.filter((dispatch) => !this.ledger.dispatches.get(dispatch)),
        Infinity,
      );
    } else if (races === 'auto') {
      await this.fillSample(classes);
    }
    for (const { key, firstDispatch, lastDispatch } of classes) {
      if (this.ledger.dispatches.has(firstDispatch) || this.ledger.dispatches.has(lastDispatch)) this.classes.add(key);
    }
    this.survey.launches = undefined;
  }

  /** For kernels that the survey's run did not dispatch, or that a rerun dispatched somewhere else. */
  async checkKernels(kernels: Map<string, { seed: number }>): Promise<void> {
    const { ledger } = this;
    for (const [id, { seed }] of kernels) {
      const missing = [...kernels.keys()].filter((each) => !ledger.kernels.has(each) && !ledger.refusals.has(each));
      if (!missing.includes(id)) continue;
      const { launches = [] } = await this.capture(seed, { firstOfKernels: missing, byteBudget: WINDOW_BYTES });
      await this.check(launches, seed, WORK_BUDGET / missing.length);
    }
  }

  /** Returns the keys of the launch's findings. */
  async checkOne({ launch, seed }: Occurrence): Promise<string[]> {
    const known = this.faults.get(`${launch.kernel.id} ${launch.at.dispatch}`);
    if (known) return known;
    const { races } = this.investigation.options;
    const { dispatch } = launch.at;
    const [keys] = await this.check([launch], seed, races === 'all' ? Infinity : WORK_BUDGET / 4);
    if (this.faults.has(`${launch.kernel.id} ${dispatch}`) || this.ledger.dispatches.get(dispatch) !== false)
      return keys;
    // It is known to differ, so its fault lies in workgroups that were left out.
    const [more] = await this.check([launch], seed, DIVERGING_WORK);
    return more;
  }

  private async fillSample(classes: readonly LaunchClass[]): Promise<void> {
    const { dispatches } = this.survey;
    const bytes = classes.reduce((sum, { count, byteLength }) => sum + count * byteLength, 0);
    const spent = [...this.costs.values()].reduce((sum, cost) => sum + cost, 0);
    const share = Math.min((FILLED_WORK - spent) / this.estimatedWork(classes), WINDOW_BYTES / 2 / bytes);
    const count = Math.floor(share * dispatches);
    const random = randomStream(this.seed, 'sample');
    // One from each stretch of the run: a fixed stride could keep to one phase of a cycle.
    const chosen = Array.from(
      { length: count },
      (_, index) => 1 + Math.floor(((index + random()) * dispatches) / count),
    );
    await this.checkDispatches(
      [...new Set(chosen)].filter((dispatch) => !this.ledger.dispatches.has(dispatch)),
      FILLED_WORK,
    );
  }

  /** `dispatches` ascend. */
  private async checkDispatches(dispatches: number[], workBudget: number): Promise<void> {
    const wanted = new Set(dispatches);
    let held = this.survey;
    for (;;) {
      const from = held.captureStoppedAt ?? Infinity;
      const rest = dispatches.filter((dispatch) => dispatch >= from);
      const launches = (held.launches ?? []).filter(({ at }) => wanted.has(at.dispatch));
      const [next] = await Promise.all([
        rest.length > 0 ? this.capture(this.seed, { dispatches: rest, byteBudget: WINDOW_BYTES }) : undefined,
        this.check(launches, this.seed, workBudget),
      ]);
      if (!next) return;
      held = next;
    }
  }

  private async capture(seed: number, capture: CaptureRequest): Promise<RunRecord> {
    const record = await this.investigation.run({ seed, trace: { capture } });
    this.noteRefusals(record);
    return record;
  }

  private async check(launches: CapturedLaunch[], seed: number, workBudget: number): Promise<string[][]> {
    const { investigation } = this;
    const outcomes = await investigation.checker.check(launches, {
      ...checkOptions(investigation, this.survey),
      workBudget,
    });
    investigation.progress.launchesChecked += launches.length;
    return launches.map((launch, index) => {
      this.costs.set(launch.at.dispatch, wholeCost(outcomes[index]));
      const keys = this.ledger.add({ launch, seed }, outcomes[index]);
      const isFaulty = keys.some((key) => this.ledger.entries.get(key)?.finding.severity === 'error');
      if (isFaulty) this.faults.set(`${launch.kernel.id} ${launch.at.dispatch}`, keys);
      return keys;
    });
  }

  private noteRefusals({ uncapturable = {} }: RunRecord): void {
    for (const [id, reason] of Object.entries(uncapturable)) this.ledger.refusals.set(id, reason);
  }

  /** A class outside the sample is taken to cost as much as the dearest of its kernel. */
  private estimatedWork(classes: readonly LaunchClass[]): number {
    const costOf = ({ firstDispatch, lastDispatch }: LaunchClass): number =>
      Math.max(this.costs.get(firstDispatch) ?? 0, this.costs.get(lastDispatch) ?? 0);
    const dearest = new Map<string, number>();
    for (const each of classes) dearest.set(each.kernel, Math.max(dearest.get(each.kernel) ?? 0, costOf(each)));
    return classes.reduce(
      (sum, each) => sum + each.count * ((costOf(each) || (dearest.get(each.kernel) ?? 0)) + copyingCost(each)),
      0,
    );
  }
}

/** Capturing a launch and clearing its shadow memory, in the checker's units. */
function copyingCost({ byteLength }: LaunchClass): number {
  return 2000 + byteLength / 32;
}

function wholeCost(outcome: CheckOutcome): number {
  if ('unsupported' in outcome) return 0;
  const { checked, total } = outcome.coverage.workgroups;
  return (outcome.work * total) / Math.max(checked, 1);
}

/** The first and the last launch of each class. */
function sampleOf(classes: readonly LaunchClass[]): number[] {
  const byKernel = groupBy(classes, ({ kernel }) => kernel);
  const chosen = [...byKernel.values()].flatMap((own) => evenlySpaced(own, CLASSES_PER_KERNEL));
  const sample = new Set(chosen.map(({ firstDispatch }) => firstDispatch));
  let lateBytes = 0;
  for (const { lastDispatch, byteLength } of chosen.toSorted((a, b) => a.byteLength - b.byteLength)) {
    lateBytes += byteLength;
    if (lateBytes <= LATE_SAMPLE_BYTES) sample.add(lastDispatch);
  }
  return [...sample].sort((a, b) => a - b);
}

/** The first half are consecutive, since colours and sort passes cycle with a short period that a stride could miss. */
function evenlySpaced<Item>(items: readonly Item[], most: number): Item[] {
  if (items.length <= most) return [...items];
  const half = most / 2;
  const rest = Array.from(
    { length: half },
    (_, index) => items[half - 1 + Math.round(((index + 1) * (items.length - half)) / half)],
  );
  return [...items.slice(0, half), ...rest];
}
