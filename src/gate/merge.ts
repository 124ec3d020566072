// Joining the reports of all shards into one, after making sure that they are all there and belong together.
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { groupBy } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { VERSION } from '../base/version.js';
import { reportOf } from '../diagnose/assemble.js';
import type { Report, ScenarioReport, ShardInfo } from '../diagnose/report.js';
import { readJsonFile } from '../formats/text-file.js';
import { joinParts } from './join.js';
import { sharesOf } from './shards.js';
import { tallySuppressions } from './suppress.js';

type ShardReport = Report & { shard: ShardInfo; path: string };

const list = z.array(z.unknown());

const headSchema = z.looseObject({
  schema: z.literal(1, 'This is not a report that `detcheck --json` wrote.'),
  detcheck: z.literal(VERSION, `Another release than ${VERSION} wrote it. Merge it with that one.`),
  shard: z.looseObject({ index: z.int(), count: z.int(), plan: z.looseObject({}) }, 'It was not run with --shard.'),
  scenarios: z.array(z.looseObject({ variants: list, findings: list, problems: list, coverage: z.looseObject({}) })),
});

export function mergeShards(paths: readonly string[]): Report {
  const shards = paths
    .map((path): ShardReport => ({ ...(readJsonFile(path, headSchema) as unknown as ShardReport), path }))
    .sort((a, b) => a.shard.index - b.shard.index);
  checkWhole(shards);
  const { scenarios: names, repeat } = shards[0].shard.plan;
  const parts: ScenarioReport[][] = names.map(() => []);
  for (const { shard, scenarios, path } of shards) {
    const shares = sharesOf(names.length, repeat, shard);
    if (shares.length !== scenarios.length) throw new InputError(`${path} does not hold its share of the scenarios.`);
    for (const [at, { scenario }] of shares.entries()) parts[scenario].push(scenarios[at]);
  }
  return reportOf(
    parts.flatMap(byAdapter).map(joinParts),
    tallySuppressions(shards.flatMap(({ suppressions = [] }) => suppressions)),
  );
}

function checkWhole(shards: readonly ShardReport[]): void {
  const [first] = shards;
  if (!first) throw new InputError('No report was named.');
  const settingsOf = ({ shard }: ShardReport): Record<string, unknown> => ({ shards: shard.count, ...shard.plan });
  for (const [at, other] of shards.entries()) {
    const [ours, theirs] = [first, other].map(settingsOf);
    const key = Object.keys({ ...ours, ...theirs }).find((name) => !isDeepStrictEqual(ours[name], theirs[name]));
    if (key !== undefined) {
      const values = [ours, theirs].map((settings) => JSON.stringify(settings[key]) ?? 'none').join(' and ');
      throw new InputError(`${first.path} and ${other.path} are not of one job: they differ in ${key} (${values}).`);
    }
    if (shards[at - 1]?.shard.index === other.shard.index) {
      throw new InputError(`Shard ${other.shard.index} is given twice: ${shards[at - 1].path} and ${other.path}.`);
    }
  }
  const { count } = first.shard;
  const present = new Set(shards.map(({ shard }) => shard.index));
  const missing = Array.from({ length: count }, (_, at) => at + 1).filter((index) => !present.has(index));
  if (missing.length > 0) {
    const which =
      missing.length > 1 ? `Shards ${missing.join(', ')} of ${count} are` : `Shard ${missing} of ${count} is`;
    throw new InputError(`${which} missing, so there is no verdict.`);
  }
}

/** Only runs on like adapters must agree. A part that never ran has no adapter, and goes with the first that did. */
function byAdapter(parts: readonly ScenarioReport[]): ScenarioReport[][] {
  const fallback = parts.find(({ adapter }) => adapter)?.adapter;
  const groups = groupBy(parts, ({ adapter = fallback }) =>
    JSON.stringify([adapter?.name, adapter?.driver, adapter?.dawn]),
  );
  return [...groups.values()];
}
