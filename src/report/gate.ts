// The words for baselines, suppressions and shards, which every report format shares.
import type { BaselineCheck, Report, ScenarioReport, Suppression, Upgrade } from '../diagnose/report.js';
import { counted, listed } from './wording.js';

const UPGRADED = { driver: 'The driver', dawn: 'Dawn (the webgpu package)', numerics: "detcheck's numerics version" };

/** A change is told by its finding, and a missing entry by its problem. */
const OUTCOMES: Partial<Record<BaselineCheck['outcome'], string>> = {
  same: 'Same bits as the baseline in',
  added: 'Recorded a new baseline in',
  replaced: 'Replaced the baseline in',
  refused: 'Only a reproducible result can be a baseline, so nothing was recorded in',
};

export function describeUpgrades(upgrades: readonly Upgrade[]): string[] {
  return upgrades.map(
    ({ what, from, to }) => `${UPGRADED[what]} was "${from}" when the baseline was recorded, and is now "${to}".`,
  );
}

/** What the baseline and the suppressions did to one scenario, a sentence each. */
export function describeGate(scenario: ScenarioReport): string[] {
  const { suppressed = [] } = scenario;
  const excuses = suppressed.map(
    ({ kind, sites: [{ file, line }], suppression }) => `${kind} at ${file}:${line} ("${suppression}")`,
  );
  const count = counted(suppressed.length, 'finding');
  return [
    ...(excuses.length > 0 ? [`Suppressed ${count}: ${excuses.join('; ')}.`] : []),
    ...describeBaseline(scenario),
  ];
}

function describeBaseline({ variants }: ScenarioReport): string[] {
  const sentences = Object.entries(OUTCOMES).flatMap(([outcome, words]) => {
    const alike = variants.filter(({ baseline }) => baseline?.outcome === outcome);
    const modes = alike.flatMap(({ reduction }) => reduction ?? []);
    return alike.length > 0
      ? `${words} ${alike[0].baseline?.file}${modes.length > 0 ? ` (${listed(modes)})` : ''}.`
      : [];
  });
  const upgrades = variants.flatMap(({ baseline }) => (baseline?.outcome === 'same' ? baseline.upgrades : []));
  return [...sentences, ...new Set(describeUpgrades(upgrades))];
}

/** What a suppression of one shard does not match, another shard may. */
function staleSuppressions({ suppressions = [], shard }: Report): Suppression[] {
  return shard ? [] : suppressions.filter(({ stale }) => stale);
}

function describeStale({ kinds, reason, file, line, entry }: Suppression): string {
  const place = line === undefined ? `entry ${entry} of ${file}` : `${file}:${line}`;
  return `Stale suppression: ${place} ("${reason}") matched no ${kinds.join(' or ')} finding in this run.`;
}

/** What concerns the whole report, a sentence each. */
export function describeReportNotes(report: Report): string[] {
  const { shard } = report;
  return shard
    ? [`This is shard ${shard.index} of ${shard.count}. \`detcheck merge\` gives the verdict on all of them.`]
    : staleSuppressions(report).map(describeStale);
}
