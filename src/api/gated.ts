// What `run`, `exec` and `check` all do around their diagnosis: shards before it, suppressions and baselines after it.
import { reportOf } from '../diagnose/assemble.js';
import type { Report, ScenarioReport, ShardInfo, Suppression } from '../diagnose/report.js';
import { readConfig } from '../gate/config.js';
import { sharesOf } from '../gate/shards.js';
import { suppress, tallySuppressions } from '../gate/suppress.js';
import { type RunOptions, type SettledOptions, settleOptions } from './options.js';

/** One scenario, program or launch. */
export interface Job {
  /** The same on every machine. */
  name: string;
  diagnose(options: SettledOptions): Promise<ScenarioReport>;
}

export async function gated(jobs: readonly Job[], given: RunOptions): Promise<Report> {
  const options = settleOptions(given);
  const config = readConfig(options.config);
  const shares = sharesOf(jobs.length, options.repeat, options.shard ?? { index: 1, count: 1 });
  const baseline =
    options.baseline === undefined
      ? undefined
      : new (await import('../gate/baseline.js')).Baseline(options.baseline, options);
  const scenarios: ScenarioReport[] = [];
  const uses: Suppression[] = [];
  try {
    for (const { scenario: at, firstRun, repeat } of shares) {
      const diagnosed = await jobs[at].diagnose({ ...options, firstRun, repeat, archive: baseline?.archive });
      const { scenario, uses: own } = suppress(diagnosed, config);
      scenarios.push((await baseline?.apply(scenario)) ?? scenario);
      uses.push(...own);
    }
  } finally {
    baseline?.close();
  }
  return { ...reportOf(scenarios, tallySuppressions(uses)), shard: shardInfo(jobs, options) };
}

function shardInfo(jobs: readonly Job[], options: SettledOptions): ShardInfo | undefined {
  const { shard, batch, repeat, seed, params, reductions, races, strict, stress, baseline } = options;
  const scenarios = jobs.map(({ name }) => name);
  const compared = baseline !== undefined;
  return (
    shard && { ...shard, plan: { batch, scenarios, repeat, seed, params, reductions, races, strict, stress, compared } }
  );
}
