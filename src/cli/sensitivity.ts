// `detcheck sensitivity`: how far round-off alone moves each output, and which lines cause it.
import { type Command, Option } from 'commander';
import type { SensitivityOptions } from '../api/sensitivity.js';
import { jsonText } from '../base/json.js';
import { commaList, setting, wholeNumber } from './option-values.js';
import { addReportOptions } from './report-options.js';
import { addEngineOptions, type SharedFlags } from './shared-options.js';

interface SensitivityFlags extends Omit<SensitivityOptions, 'params'>, Pick<SharedFlags, 'timeout' | 'json'> {
  set?: SensitivityOptions['params'];
  tolerances?: string;
}

export function register(program: Command): void {
  const command = program
    .command('sensitivity')
    .description('measure how far round-off alone moves each output, and which lines cause it')
    .argument('<scenario>', 'a .ts, .js or .mjs file, its folder, or the name of a bundled one')
    .option('--set <name=value>', 'set a parameter; may be repeated', setting)
    .option('-n, --members <N>', 'how many runs with changed last bits (default: 8)', wholeNumber)
    .option('--vary <freedoms>', 'on the CPU engine, vary these of rounding,fusion,flush,builtins', commaList)
    .option('--nudge <kernels>', "move these kernels' results by one ULP; also `reductions` or `all`", commaList)
    .addOption(new Option('--reduction <mode>', 'the mode of `reduce` (default: tree)').choices(['tree', 'exact']))
    .option('--output <name>', 'seek the sources of this output (default: the one with the fewest digits)')
    .option('--top <N>', 'how many kernels and lines to find; 0 skips the search (default: 3)', wholeNumber)
    .option('--versus <name=value>', 'tell whether changing a parameter changes more than round-off', setting)
    .option('--tolerances <file>', 'write the measured tolerances');
  addReportOptions(addEngineOptions(command), ['json']).action(measure);
}

async function measure(
  scenario: string,
  { set, timeout, json, tolerances, ...options }: SensitivityFlags,
): Promise<void> {
  const [
    { sensitivity },
    { writeToleranceFile },
    { formatSensitivity },
    { prepareOutput, textOptionsFor, writeOutput },
    { watched },
  ] = await Promise.all([
    import('../api/sensitivity.js'),
    import('../compare/tolerances.js'),
    import('../report/sensitivity.js'),
    import('./output.js'),
    import('./progress.js'),
  ]);
  prepareOutput(tolerances);
  const report = await watched((watchers) =>
    sensitivity(scenario, { ...options, params: set, timeoutSeconds: timeout }, watchers),
  );
  const screen = json === '-' ? process.stderr : process.stdout;
  screen.write(formatSensitivity(report, textOptionsFor(screen)));
  if (json !== undefined) writeOutput(json, jsonText(report));
  if (tolerances !== undefined) {
    const note = `Measured by detcheck sensitivity on ${report.name}, with ${report.members} members on ${report.adapter?.name}.`;
    writeToleranceFile(tolerances, report.tolerances, note);
  }
  process.exitCode = (report.versus?.envelope?.factor ?? 0) > 1 ? 1 : 0;
}
