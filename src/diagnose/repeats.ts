// Running a variant N times and tallying the results. Only a few records are kept, however many runs there are.
import { getOrCreate } from '../base/collections.js';
import { awaitedLater } from '../base/promises.js';
import type { FieldComparison } from '../compare/comparison.js';
import { compareFields } from '../compare/fields.js';
import { type Slice, sliceOfWidest } from '../compare/slice.js';
import { fieldsOf, type RunRecord, type RunRequest, type Values } from '../runner/subject.js';
import type { Digests, HostLog } from '../trace/types.js';
import type { Investigation } from './investigation.js';
import { withFloatsApart } from './structures.js';

/** Outputs up to this size are read back from every run that differs; larger ones from the first few. */
const SMALL_OUTPUT_BYTES = 2 ** 22;
const FIRST_FEW = 2;

/** Stands for an output's name when steps that hold no values differ in number. */
const STEP_COUNT = 'the number of steps';

/** Where a run first differs from the first run. */
export interface Parting {
  run: number;
  step: number;
  name: string;
}

type StepDigests = Pick<RunRecord, 'steps' | 'outputs' | 'finalStep'>;

export class Tally {
  readonly runsByDigest = new Map<string, number[]>();
  /** The seed of a run that dispatched each kernel, and its name, by the kernel's id. */
  readonly kernels = new Map<string, { seed: number; name: string }>();
  /** The widest difference of each output. */
  readonly spread = new Map<string, FieldComparison>();
  spreadRuns = 0;
  /** Through the first differing outputs that were read back. */
  slice?: Slice;
  earliest?: Parting;
  /** The first run whose host code did something else although it had seen the same. */
  hostRun?: number;
  private firstDigest?: string;

  /** `first` is the survey, which counts as the first run. */
  constructor(
    private readonly investigation: Investigation,
    private readonly first: Promise<RunRecord>,
  ) {}

  async runAll(): Promise<void> {
    const { options, concurrency, progress } = this.investigation;
    const { firstRun = 0, repeat, seed } = options;
    const tallied = [this.first.then((record) => this.add(firstRun, record, record))];
    let next = 1;
    const lane = async (): Promise<void> => {
      for (let index = next++; index < repeat; index = next++) {
        const run = firstRun + index;
        const record = await this.investigation.run({ seed: seed + run, keepOutputs: this.outputsWanted() });
        progress.runsDone++;
        // The survey is the slowest run, and the others need not wait for it.
        tallied.push(awaitedLater(this.first.then((first) => this.add(run, record, first))));
      }
    };
    await Promise.all([tallied[0], ...Array.from({ length: concurrency }, lane)]);
    await Promise.all(tallied);
  }

  /** Until the first run's digest is known, nothing says that a run differs, and large outputs would be read back in vain. */
  private outputsWanted(): RunRequest['keepOutputs'] {
    const unless = this.firstDigest === undefined ? [] : [this.firstDigest];
    const wantsLarge = unless.length > 0 && this.spreadRuns < FIRST_FEW;
    return { unless, mostBytes: wantsLarge ? Infinity : SMALL_OUTPUT_BYTES };
  }

  private add(run: number, record: RunRecord, first: RunRecord): void {
    this.firstDigest = first.digest;
    getOrCreate(this.runsByDigest, record.digest, () => []).push(run);
    const seed = this.investigation.options.seed + run;
    for (const [id, name] of Object.entries(record.kernels)) {
      if (!this.kernels.has(id)) this.kernels.set(id, { seed, name });
    }
    if (hostDiffers(first.host, record.host)) this.hostRun = Math.min(run, this.hostRun ?? run);
    if (record.digest === first.digest) return;

    const parting = { run, ...firstDifference(first, record) };
    if (isEarlier(parting, this.earliest)) this.earliest = parting;
    this.addSpread(record, first);
  }

  /** `record` differs from `first`. */
  addSpread(record: RunRecord, first: RunRecord): void {
    if (!record.outputValues) return;
    this.spreadRuns++;
    const { outputValues: expected = {}, layouts } = first;
    const compared = compareValues(record.outputValues, expected, layouts);
    this.slice ??= sliceOfWidest(compared, fieldsOf(record.outputValues, layouts), fieldsOf(expected, layouts));
    for (const field of compared) {
      const widest = this.spread.get(field.name);
      if (!widest || isWider(field, widest)) this.spread.set(field.name, field);
    }
  }
}

/** By step, then by run. */
export function isEarlier(a: Pick<Parting, 'step' | 'run'>, b: typeof a | undefined): boolean {
  return !b || (a.step - b.step || a.run - b.run) < 0;
}

export function isWider(a: FieldComparison, b: FieldComparison): boolean {
  return (a.relative.linf - b.relative.linf || a.relative.l1 - b.relative.l1 || a.differing - b.differing) > 0;
}

/** Compares the values that both runs have at the same length. */
export function compareValues(
  values: Values,
  others: Values,
  layouts: RunRecord['layouts'],
  { relative, floatsApart }: { relative?: number; floatsApart?: boolean } = {},
): FieldComparison[] {
  return fieldsOf(values, layouts).flatMap((field) => {
    const bytes = others[field.name];
    if (bytes?.length !== field.bytes.length) return [];
    const [parts, otherParts] = [field, { ...field, bytes }].map((each) =>
      floatsApart ? withFloatsApart(each, layouts?.[field.name]) : [each],
    );
    return parts.flatMap((part, index) => compareFields(part, otherParts[index], { allowNaN: true, relative }));
  });
}

function namesThatDiffer(a: Digests = {}, b: Digests = {}): string[] {
  return Object.keys({ ...a, ...b }).filter((name) => a[name] !== b[name]);
}

export function firstDifference(a: StepDigests, b: StepDigests): Omit<Parting, 'run'> {
  for (let index = 0; index < Math.max(a.steps.length, b.steps.length); index++) {
    const [name] = namesThatDiffer(a.steps[index], b.steps[index]);
    if (name !== undefined) return { step: index + 1, name };
  }
  const [name = STEP_COUNT] = namesThatDiffer(a.outputs, b.outputs);
  return { step: Math.min(a.finalStep, b.finalStep), name };
}

/** The outputs, and the checkpointed values that differ at any step. */
export function differingNames(a: StepDigests, b: StepDigests): string[] {
  const longer = a.steps.length >= b.steps.length ? a : b;
  const inSteps = longer.steps.flatMap((_, index) => namesThatDiffer(a.steps[index], b.steps[index]));
  const count = a.steps.length === b.steps.length ? [] : [STEP_COUNT];
  return [...new Set([...inSteps, ...namesThatDiffer(a.outputs, b.outputs), ...count])];
}

/** Whether uploads or commands differed although all that was read back until then was equal. */
export function hostDiffers(a: HostLog, b: HostLog): boolean {
  const index = (a.sent.length >= b.sent.length ? a : b).sent.findIndex((_, at) => a.sent[at] !== b.sent[at]);
  if (index < 0) return false;
  // When a read-back arrives, and in what order, is a matter of timing that the program cannot help.
  const seen = ({ received }: HostLog): string =>
    received
      .filter(({ afterSends }) => afterSends <= index)
      .map(({ digest }) => digest)
      .sort()
      .join();
  return seen(a) === seen(b);
}
