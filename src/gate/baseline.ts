// Comparing finished scenarios with a baseline, or recording them in it. The control has none.
import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { addIfNew } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { compareFields } from '../compare/fields.js';
import { sliceOfWidest } from '../compare/slice.js';
import { firstDifference } from '../diagnose/repeats.js';
import type { BaselineCheck, Finding, ScenarioReport, Upgrade, VariantReport } from '../diagnose/report.js';
import { loadFields } from '../formats/fields.js';
import { accessing } from '../formats/file-errors.js';
import { makeFolder, makeTemporaryFolder } from '../formats/folders.js';
import { NUMERICS_VERSION } from '../numeric/digest.js';
import type { Field } from '../numeric/field.js';
import { runDigest } from '../runner/subject.js';
import { type BaselineEntry, familyOf, keyOf, readBaseline, updateBaseline } from './baseline-file.js';
import { rejudged, withProblems } from './rejudge.js';

export interface BaselineOptions {
  /** The file of digests that the outputs must match. */
  baseline?: string;
  /** Records the digests there instead. */
  updateBaseline?: boolean;
  /** A folder for the outputs that go with those digests, so that a change can be measured. */
  baselineOutputs?: string;
  /** What to tell the user to run when the baseline has no entry. */
  updateCommand?: string;
}

/** Open it before the work, so that a damaged file is refused at once, and close it afterwards. */
export class Baseline {
  /** Where runs are to leave their outputs, if these are wanted. */
  readonly archive?: string;
  private readonly entries: BaselineEntry[];
  private readonly keysSeen = new Set<string>();

  constructor(
    private readonly file: string,
    private readonly options: BaselineOptions,
  ) {
    this.entries = readBaseline(file);
    if (options.baselineOutputs !== undefined) this.archive = makeTemporaryFolder();
  }

  close(): void {
    if (this.archive) rmSync(this.archive, { recursive: true, force: true });
  }

  async apply(scenario: ScenarioReport): Promise<ScenarioReport> {
    const own = new Map(
      scenario.variants.flatMap((variant) => entryOf(scenario, variant).map((entry) => [variant, entry])),
    );
    if ([...own.values()].some((entry) => !addIfNew(this.keysSeen, keyOf(entry)))) {
      const problem = `Two scenarios are named ${scenario.name}, so a baseline cannot tell them apart. Rename one.`;
      return withProblems(scenario, [problem]);
    }
    return this.options.updateBaseline ? this.record(scenario, own) : this.compare(scenario, own);
  }

  private async compare(scenario: ScenarioReport, own: Map<VariantReport, BaselineEntry>): Promise<ScenarioReport> {
    const checks = new Map<VariantReport, BaselineCheck>();
    const changes: Finding[] = [];
    for (const [variant, entry] of own) {
      const known = this.nearest(entry);
      const upgrades = known ? upgradesBetween(known, entry) : [];
      let outcome: BaselineCheck['outcome'] = 'missing';
      if (known) outcome = sameResult(known, entry) ? 'same' : 'changed';
      checks.set(variant, { file: this.file, outcome, upgrades });
      if (known && outcome === 'changed') changes.push(await this.change(known, variant, entry, upgrades));
    }
    const checked = withChecks(scenario, checks);
    const missing = [...own].find(([variant]) => checks.get(variant)?.outcome === 'missing');
    return withProblems(
      changes.length > 0 ? rejudged({ ...checked, findings: [...checked.findings, ...changes] }) : checked,
      missing ? [this.describeMissing(missing[1])] : [],
    );
  }

  /** After a driver upgrade, the earlier drivers' entries stand in, provided that they agree. */
  private nearest(entry: BaselineEntry): BaselineEntry | undefined {
    const family = this.entries.filter((known) => familyOf(known) === familyOf(entry));
    const exact = family.find(({ driver }) => driver === entry.driver);
    return exact ?? (family.every((known) => sameResult(known, family[0])) ? family.at(-1) : undefined);
  }

  private describeMissing({ scenario, adapter, driver }: BaselineEntry): string {
    const { updateCommand } = this.options;
    const remedy = updateCommand ? `To add it, run: ${updateCommand}` : 'Add it with `updateBaseline: true`.';
    return `${this.file} has no entry for ${scenario} with these parameters on ${adapter} (${driver}). ${remedy}`;
  }

  private async change(
    known: BaselineEntry,
    { reduction, digests }: VariantReport,
    entry: BaselineEntry,
    upgrades: Upgrade[],
  ): Promise<Finding> {
    const [before, now] = await Promise.all([
      savedOutputs(this.options.baselineOutputs, known),
      savedOutputs(this.archive, entry),
    ]);
    const fields = now.flatMap((field) => {
      const earlier = before.find(({ name, shape }) => name === field.name && `${shape}` === `${field.shape}`);
      return earlier ? compareFields(field, earlier, { allowNaN: true }) : [];
    });
    const parts = runDigest(known) !== runDigest(entry);
    return {
      kind: 'changed',
      severity: 'error',
      sites: [],
      reductions: [reduction],
      explains: [],
      baseline: this.file,
      digests: [known.digest, entry.digest],
      first: parts ? firstDifference({ ...known, finalStep: digests.finalStep }, digests) : null,
      outputs: Object.keys({ ...known.outputs, ...entry.outputs }).filter(
        (name) => known.outputs[name] !== entry.outputs[name],
      ),
      upgrades,
      fields: fields.length > 0 ? fields.filter(({ differing }) => differing > 0) : undefined,
      slice: sliceOfWidest(fields, now, before),
    };
  }

  private async record(scenario: ScenarioReport, own: Map<VariantReport, BaselineEntry>): Promise<ScenarioReport> {
    const { file } = this;
    if (scenario.verdict !== 'reproducible') {
      const gated = scenario.variants.filter(({ control }) => !control);
      return withChecks(scenario, new Map(gated.map((each) => [each, { file, outcome: 'refused', upgrades: [] }])));
    }
    const fresh = [...own.values()];
    for (const entry of fresh) this.keepOutputs(entry);
    const { before, after } = await updateBaseline(file, fresh);
    this.dropOutputs(before.filter(({ digest }) => !after.some((entry) => entry.digest === digest)));
    const checkOf = (entry: BaselineEntry): BaselineCheck => {
      const known = before.find((each) => keyOf(each) === keyOf(entry));
      if (!known) return { file, outcome: 'added', upgrades: [] };
      return { file, outcome: sameResult(known, entry) ? 'same' : 'replaced', upgrades: [] };
    };
    return withChecks(scenario, new Map([...own].map(([variant, entry]) => [variant, checkOf(entry)])));
  }

  /** Each result has a folder named for its digest, so saved outputs cannot be taken for those of another. */
  private keepOutputs({ digest }: BaselineEntry): void {
    const { baselineOutputs: folder } = this.options;
    const { archive } = this;
    if (folder === undefined || archive === undefined) return;
    accessing('write', folder, () => {
      makeFolder(folder);
      cpSync(join(archive, digest), join(folder, digest), { recursive: true });
    });
  }

  private dropOutputs(entries: readonly BaselineEntry[]): void {
    const { baselineOutputs: folder } = this.options;
    if (folder === undefined) return;
    for (const { digest } of entries) rmSync(join(folder, digest), { recursive: true, force: true });
  }
}

/** None for the control, or for runs that differ. */
function entryOf({ name, params, seed, adapter }: ScenarioReport, variant: VariantReport): BaselineEntry[] {
  const { reduction, control, digest, digests } = variant;
  if (control || digest === null) return [];
  return [
    {
      scenario: name,
      params,
      seed,
      reduction,
      adapter: adapter?.name ?? 'none',
      driver: adapter?.driver ?? 'none',
      dawn: adapter?.engine === 'gpu' ? adapter.dawn : null,
      numerics: NUMERICS_VERSION,
      digest,
      outputs: digests.outputs,
      steps: digests.steps,
    },
  ];
}

function sameResult(a: BaselineEntry, b: BaselineEntry): boolean {
  return a.digest === b.digest && runDigest(a) === runDigest(b);
}

function upgradesBetween(known: BaselineEntry, entry: BaselineEntry): Upgrade[] {
  return (['driver', 'dawn', 'numerics'] as const)
    .filter((what) => known[what] !== entry[what])
    .map((what) => ({ what, from: String(known[what]), to: String(entry[what]) }));
}

function withChecks(scenario: ScenarioReport, checks: Map<VariantReport, BaselineCheck>): ScenarioReport {
  return { ...scenario, variants: scenario.variants.map((variant) => ({ ...variant, baseline: checks.get(variant) })) };
}

/** They only add detail to a change, so a folder that is absent or damaged must not hide it. */
async function savedOutputs(folder: string | undefined, { digest }: BaselineEntry): Promise<Field[]> {
  if (folder === undefined || !existsSync(join(folder, digest))) return [];
  return loadFields(join(folder, digest)).catch((error) => {
    if (error instanceof InputError) return [];
    throw error;
  });
}
