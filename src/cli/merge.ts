// `detcheck merge`: joins the reports of a sharded job into one verdict.
import type { Command } from 'commander';
import { addBaselineOptions, type BaselineFlags, baselineOptions } from './baseline-options.js';
import { addReportOptions, type ReportFlags } from './report-options.js';

export function register(program: Command): void {
  const command = program
    .command('merge')
    .description('join the JSON reports of all shards into one verdict')
    .argument('<report...>', 'what each --shard wrote with --json');
  addReportOptions(addBaselineOptions(command)).action(async (paths: string[], flags: BaselineFlags & ReportFlags) => {
    const [{ merge }, { present }] = await Promise.all([import('../api/merge.js'), import('./present.js')]);
    await present(flags, () => merge(paths, baselineOptions(flags)));
  });
}
