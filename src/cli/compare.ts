// `detcheck compare A B`: the flags of AMReX's `fcompare`, spelt as it spells them, and detcheck's own.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../base/errors.js';
import { jsonText } from '../base/json.js';
import type { CompareOptions, FileComparison } from '../compare/file-comparison.js';
import type { Zone } from '../compare/plotfile-zones.js';
import type { Norm, Tolerance, Tolerances } from '../compare/tolerances.js';
import { collect } from './option-values.js';
import { addRawDumpOptions, type RawDumpFlags, rawLayoutOf } from './raw-dump-options.js';
import { addReportOptions } from './report-options.js';

const NORMS: Record<string, Norm> = { 0: 'linf', 1: 'l1', 2: 'l2' };
const DIFFERENCES_FOLDER = 'diffs';

interface Flags extends RawDumpFlags {
  norm?: string;
  rel_tol?: number;
  abs_tol?: number;
  allow_diff_grids?: boolean;
  allow_diff_num_levels?: boolean;
  diffvar?: string;
  zone_info?: string;
  bitwise?: boolean;
  ulps?: number;
  perZone?: boolean;
  tolerances?: string;
  allowNan?: boolean;
  allowMissing?: boolean;
  allowPartial?: boolean;
  ignore?: string[];
  details?: boolean;
  json?: string;
}

function parseBound(text: string): number {
  const value = text.trim() === '' ? NaN : Number(text);
  if (!(value >= 0 && value < Infinity)) throw new InvalidArgumentError('Give a number that is not negative.');
  return value;
}

export function register(program: Command): void {
  const command = program
    .command('compare')
    .description('compare two plotfiles, NumPy files, raw dumps or folders of these')
    .argument('<A>', 'the reference')
    .argument('<B>', 'what is judged against it')
    .optionsGroup('As in fcompare:')
    .addOption(
      new Option('-n, --norm <n>', 'the norm to judge by: 0 (maximum, the default), 1 or 2').choices(
        Object.keys(NORMS),
      ),
    )
    .option('-r, --rel_tol <x>', 'relative tolerance', parseBound)
    .option('--abs_tol <x>', 'absolute tolerance; a variable passes within either', parseBound)
    .option('-a, --allow_diff_grids', 'accept levels that are cut into other boxes')
    .option('-l, --allow_diff_num_levels', 'compare only the levels that both have')
    .option('-d, --diffvar <variable>', `write |B - A| of a variable to the plotfile "${DIFFERENCES_FOLDER}"`)
    .option('-z, --zone_info <variable>', 'show the zone where a variable differs most')
    .addOption(
      new Option('--abort_if_not_all_found', 'fail if a variable is missing (the default)').conflicts('allowMissing'),
    )
    .optionsGroup('Tolerances:')
    .addOption(
      new Option('--bitwise', 'require equal bits').conflicts(['rel_tol', 'abs_tol', 'ulps', 'perZone', 'tolerances']),
    )
    .option('--ulps <n>', 'accept zones within n units in the last place; implies --per-zone', parseBound)
    .option('--per-zone', 'hold each zone to abs_tol + rel_tol × |A|, instead of a norm')
    .option('--tolerances <file>', 'a JSON file of tolerances per field')
    .option('--allow-nan', 'let a NaN match a NaN')
    .option('--allow-missing', 'accept a variable or file that only one side has')
    .option('--allow-partial', 'with -a, accept a B that covers only part of A')
    .option('--ignore <name>', 'leave out a variable, array or file (repeatable)', collect);
  addRawDumpOptions(command.optionsGroup('Raw dumps:'))
    .optionsGroup('Output:')
    .option('--details', 'show all three norms, ULPs and the pattern of every field');
  addReportOptions(command, ['json']).action(compare);
}

async function tolerancesOf(flags: Flags): Promise<Tolerances> {
  const { abs_tol: absolute = 0, rel_tol: relative = 0, ulps, allowNan } = flags;
  const perZone = flags.perZone || ulps !== undefined;
  const rule: Tolerance = flags.bitwise
    ? {}
    : { absolute, relative, ...(perZone ? { ulps } : { norm: NORMS[flags.norm ?? 0] }) };
  const file = flags.tolerances ? (await import('../compare/tolerances.js')).readToleranceFile(flags.tolerances) : {};
  const ruleIsGiven = (flags.abs_tol ?? flags.rel_tol ?? ulps) !== undefined;
  const withNaN = (tolerance: Tolerance): Tolerance => (allowNan ? { ...tolerance, allowNaN: true } : tolerance);
  return {
    default: withNaN(ruleIsGiven ? rule : (file.default ?? rule)),
    fields: Object.fromEntries(
      Object.entries(file.fields ?? {}).map(([name, tolerance]) => [name, withNaN(tolerance)]),
    ),
  };
}

async function compare(a: string, b: string, flags: Flags): Promise<void> {
  const options: CompareOptions = {
    tolerances: await tolerancesOf(flags),
    ignore: flags.ignore,
    raw: rawLayoutOf(flags),
    allowDifferentGrids: flags.allow_diff_grids,
    allowDifferentLevels: flags.allow_diff_num_levels,
    allowMissing: flags.allowMissing,
    allowPartial: flags.allowPartial,
  };
  const { compareFiles } = await import('../compare/files.js');
  const { fileComparisonText } = await import('../report/file-comparison.js');
  const comparison = await compareFiles(a, b, options);
  const zone = await lookCloser(comparison, flags, options);
  if (flags.json !== '-') {
    process.stdout.write(
      fileComparisonText(comparison, { norm: NORMS[flags.norm ?? 0], details: flags.details ?? false, zone }),
    );
  }
  if (flags.json) {
    const { writeOutput } = await import('./output.js');
    writeOutput(flags.json, jsonText({ schema: 1, ...comparison, zone }));
  }
  process.exitCode = comparison.passed ? 0 : 1;
}

/** Does what `-d` and `-z` ask. */
async function lookCloser(
  { a, b, sections }: FileComparison,
  { diffvar, zone_info }: Flags,
  options: CompareOptions,
): Promise<Zone | undefined> {
  if ((diffvar ?? zone_info) === undefined || sections.length === 0) return undefined;
  const { isPlotfile, openPlotfile } = await import('../formats/plotfile/header.js');
  const { checkSharedVariable, worstZone, writeDifferences } = await import('../compare/plotfile-zones.js');
  if (!isPlotfile(a)) throw new InputError('-d and -z need two plotfiles.');
  const [reference, other] = [a, b].map(openPlotfile);
  for (const name of [diffvar, zone_info]) if (name !== undefined) checkSharedVariable(reference, other, name);
  const zone = zone_info === undefined ? undefined : worstZone(reference, sections, zone_info);
  if (diffvar !== undefined) writeDifferences(DIFFERENCES_FOLDER, reference, other, diffvar, options);
  return zone;
}
