// A plain run of a subject, and runs with their last bits changed, compared with it.
import pLimit from 'p-limit';
import { InputError } from '../base/errors.js';
import type { FieldComparison } from '../compare/comparison.js';
import type { Progress } from '../diagnose/investigation.js';
import { compareValues } from '../diagnose/repeats.js';
import { FREEDOMS, type Freedom } from '../engine/variation.js';
import type { RunRecord, RunRequest, Subject } from '../runner/subject.js';
import { ALL_OUTPUTS } from '../runner/subject.js';
import type { Perturbation } from '../trace/types.js';
import { type StepSpread, stepSpreads } from './growth.js';

/** What every run of an ensemble shares. They have one schedule too, so that on the CPU engine even races replay. */
export type Setting = Pick<RunRequest, 'seed' | 'reduction' | 'cpuSeconds' | 'keepSteps'>;

export type Changes = Omit<Perturbation, 'seed'>;

/** How one run differed from the plain one. Values that changed length are missing. */
export interface Member {
  outputs: FieldComparison[];
  steps: { step: number; fields: StepSpread[] }[];
  floats: RunRecord['floats'];
}

export class Ensemble {
  private readonly limit: ReturnType<typeof pLimit>;

  private constructor(
    private readonly subject: Subject,
    private readonly setting: Setting,
    private readonly progress: Progress,
    readonly plain: RunRecord,
  ) {
    this.limit = pLimit(subject.concurrency);
  }

  /** Makes the plain run twice: if they differ, the members' differences would mean nothing. */
  static async open(subject: Subject, setting: Setting, progress: Progress): Promise<Ensemble> {
    const [plain, again] = await Promise.all([
      subject.run({ ...setting, trace: { survey: true }, keepOutputs: ALL_OUTPUTS }),
      subject.run({ ...setting, keepSteps: false }),
    ]);
    if (plain.digest !== again.digest) {
      const advice = plain.adapter.engine === 'cpu' ? '' : ', or give --engine cpu, where the schedule is fixed';
      throw new InputError(
        `Two plain runs differ, so round-off cannot be told apart. Find the cause with \`detcheck run\`${advice}.`,
      );
    }
    return new Ensemble(subject, setting, progress, plain);
  }

  get kernelNames(): string[] {
    return [...new Set(Object.values(this.plain.kernels))];
  }

  /** The plain run against itself: one entry for each component of each output. */
  get fields(): FieldComparison[] {
    return this.compare(this.plain);
  }

  compare({ outputValues = {} }: RunRecord): FieldComparison[] {
    return compareValues(outputValues, this.plain.outputValues ?? {}, this.plain.layouts);
  }

  /** Members come in pairs that round in opposite directions. */
  members(count: number, changes: Changes, keepSteps = false): Promise<Member[]> {
    this.progress.runsTotal += count;
    return Promise.all(
      Array.from({ length: count }, (_, index) => this.limit(() => this.member(index, changes, keepSteps))),
    );
  }

  private async member(index: number, { arithmetic, ...nudges }: Changes, keepSteps: boolean): Promise<Member> {
    const { setting, plain } = this;
    const perturb = {
      seed: 2 * setting.seed + index,
      arithmetic: arithmetic && { ...arithmetic, freedoms: freedomsOf(index, arithmetic.freedoms) },
      ...nudges,
    };
    const record = await this.subject.run({ ...setting, keepSteps, trace: { perturb }, keepOutputs: ALL_OUTPUTS });
    this.progress.runsDone++;
    const plainSteps = new Map(plain.stepValues?.map(({ step, values }) => [step, values]));
    const steps = (record.stepValues ?? []).map(({ step, values }) => ({
      step,
      fields: stepSpreads(values, plainSteps.get(step) ?? {}, plain.layouts),
    }));
    return { outputs: this.compare(record), steps, floats: record.floats };
  }
}

/** A device either fuses or does not, and flushes or does not, so the members try each way. */
function freedomsOf(index: number, allowed: readonly Freedom[]): readonly Freedom[] {
  if (!allowed.includes('rounding')) return allowed;
  // Members 2n and 2n + 1 are a pair, and four pairs take all four combinations.
  const pair = index >> 1;
  const taken = { rounding: true, builtins: true, fusion: pair % 2 === 1, flush: (pair + (pair >> 1)) % 2 === 1 };
  return FREEDOMS.filter((freedom) => allowed.includes(freedom) && taken[freedom]);
}
