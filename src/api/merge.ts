// Joining sharded reports: what `detcheck merge` does, for programs and tests.
import { InputError } from '../base/errors.js';
import { reportOf } from '../diagnose/assemble.js';
import type { Report, ScenarioReport } from '../diagnose/report.js';
import { Baseline, type BaselineOptions } from '../gate/baseline.js';
import { mergeShards } from '../gate/merge.js';
import { withProblems } from '../gate/rejudge.js';
import { STRESS_AND_BASELINE, settleOptions } from './options.js';

export type MergeOptions = Omit<BaselineOptions, 'baselineOutputs'>;

/** `paths` are the JSON reports of all shards. One that is missing, repeated or of another job throws an `InputError`. */
export async function merge(paths: readonly string[], given: MergeOptions = {}): Promise<Report> {
  const options = settleOptions(given);
  const merged = mergeShards(paths);
  const baseline = options.baseline === undefined ? undefined : new Baseline(options.baseline, options);
  if (baseline && merged.scenarios.some(({ variants }) => variants.some((variant) => variant.baseline))) {
    throw new InputError('The shards were compared with a baseline already. Give --baseline to them or to merge.');
  }
  if (baseline && merged.scenarios.some(({ stressed }) => stressed)) throw new InputError(STRESS_AND_BASELINE);
  const comparing = baseline !== undefined && !options.updateBaseline;
  const scenarios: ScenarioReport[] = [];
  for (const joined of merged.scenarios) {
    const scenario = comparing ? joined : withLoneRunsNoted(joined);
    scenarios.push((await baseline?.apply(scenario)) ?? scenario);
  }
  return reportOf(scenarios, merged.suppressions);
}

function withLoneRunsNoted(scenario: ScenarioReport): ScenarioReport {
  const lone = scenario.variants.some(({ runs, control, baseline }) => runs < 2 && !control && !baseline);
  const problem = `Only one run was on ${scenario.adapter?.name}, so it was compared with nothing. Raise --repeat.`;
  return withProblems(scenario, lone ? [problem] : []);
}
