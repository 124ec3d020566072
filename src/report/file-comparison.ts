// The text of `detcheck compare`: `fcompare`'s table for plotfiles, then what kind of difference each field shows.
// Regression scripts split lines at two spaces and expect numbers, so by default no added line has two in a row.
import { unreachable } from '../base/errors.js';
import type { FieldComparison } from '../compare/comparison.js';
import type { Discrepancy, FileComparison, Section } from '../compare/file-comparison.js';
import type { Zone } from '../compare/plotfile-zones.js';
import { isBitwise, type Norm } from '../compare/tolerances.js';
import { comparisonTable, describeComparison, describeTolerance } from './comparison.js';
import { plain } from './terminal.js';
import { textTable } from './text-table.js';

export interface FileComparisonView {
  /** The norm that the `fcompare` table shows. */
  norm: Norm;
  /** Adds the table of all norms, and readings of fields that passed. */
  details: boolean;
  zone?: Zone;
}

const ARRAYS_SHOWN = 40;
const COLUMN = 24;
const DIGITS = 10;

/** C's `%.10g`. */
export function generalNumber(value: number): string {
  if (!Number.isFinite(value)) return String(value).toLowerCase().replace('inity', '');
  if (Object.is(value, -0)) return '-0';
  const [digits, power] = value.toExponential(DIGITS - 1).split('e');
  const exponent = Number(power);
  if (exponent >= -4 && exponent < DIGITS) return String(Number(`${digits}e${power}`));
  return `${Number(digits)}e${power[0]}${power.slice(1).padStart(2, '0')}`;
}

function row(name: string, ...cells: string[]): string {
  return [` ${name}`, ...cells.map((cell) => cell.padStart(COLUMN))].join('  ');
}

/** Where `fcompare` has words for the same thing, they come first. */
export function describeDiscrepancy(discrepancy: Discrepancy): string {
  switch (discrepancy.kind) {
    case 'missing': {
      const { what, name, from } = discrepancy;
      return `${what} ${name} not found in ${what === 'variable' ? `plotfile ${from === 'A' ? 1 : 2}` : from}`;
    }
    case 'variable-count':
      return 'number of variables do not match';
    case 'dimensions':
      return `plotfiles have different numbers of spatial dimensions: ${discrepancy.a} and ${discrepancy.b}`;
    case 'levels':
      return `number of levels do not match${discrepancy.allowed ? '' : `: ${discrepancy.a} and ${discrepancy.b}`}`;
    case 'spacing':
      return `grid dx does not match on level ${discrepancy.level}`;
    case 'grids':
      return `grids do not match on level ${discrepancy.level}`;
    case 'coverage':
      return `grids do not cover same domain on level ${discrepancy.level}: ${discrepancy.smaller} lacks some cells`;
    case 'ghost-nan':
      return `NaN present in the ghost cells of ${discrepancy.name} on level ${discrepancy.level} of ${discrepancy.side}`;
    case 'shape':
      return `${discrepancy.name} has the shape (${discrepancy.a.join(', ')}) in A and (${discrepancy.b.join(', ')}) in B`;
    case 'unread':
      return `the folder ${discrepancy.name} was not compared`;
    default:
      return unreachable(discrepancy);
  }
}

function remedyFor(discrepancy: Discrepancy): string | undefined {
  if (discrepancy.kind === 'coverage') return discrepancy.smaller === 'B' ? '--allow-partial' : undefined;
  const flags: Partial<Record<Discrepancy['kind'], string>> = {
    missing: '--allow-missing',
    levels: '--allow_diff_num_levels',
    grids: '--allow_diff_grids',
  };
  return flags[discrepancy.kind];
}

function discrepancyLine(label: string, discrepancy: Discrepancy): string {
  return ` ${label}: ${discrepancy.plotfile ? `${discrepancy.plotfile}: ` : ''}${describeDiscrepancy(discrepancy)}`;
}

function errorCells(field: FieldComparison | undefined, norm: Norm): string[] {
  const note = (text: string): string[] => [`< ${text} > `.padEnd(2 * COLUMN + 2)];
  if (!field) return note('variable not present in both files');
  const { actual: inB, expected: inA } = field.tolerance.allowNaN ? { actual: 0, expected: 0 } : field.nans;
  if (inA > 0 && inB > 0) return note('NaN present in both A and B');
  if (inA > 0 || inB > 0) return note(`NaN present in ${inA > 0 ? 'A' : 'B'}`);
  return [field.absolute[norm], field.relative[norm]].map(generalNumber);
}

function fcompareTable(sections: readonly Section[], norm: Norm): string[] {
  const lines = [
    '',
    row('variable name'.padStart(COLUMN), 'absolute error', 'relative error'),
    row(' '.repeat(COLUMN), '(||A - B||)', '(||A - B||/||A||)'),
    ` ${'-'.repeat(76)}`,
  ];
  for (const { plotfile, level, names, fields } of sections) {
    const byName = new Map(fields.map((field) => [field.name, field]));
    lines.push(` level = ${level}${plotfile ? ` of ${plotfile}` : ''}`);
    for (const name of names) lines.push(row(name.padEnd(COLUMN), ...errorCells(byName.get(name), norm)));
  }
  return lines;
}

function zoneLines({ variable, level, cell, values }: Zone): string[] {
  const rows = values.map(({ name, value }) => row(name.padStart(COLUMN), generalNumber(value)));
  return [
    '',
    ` maximum error in ${variable}`,
    `   level = ${level} (i,j,k) = (${[...cell, 0, 0].slice(0, 3)})`,
    ...rows,
  ];
}

/** Such as `plt00010, level 1`. Empty for arrays. */
function describeSection({ plotfile, level }: Pick<Section, 'plotfile' | 'level'>): string {
  return [plotfile, level === undefined ? '' : `level ${level}`].filter(Boolean).join(', ');
}

/** Of very many arrays, those that fail come before those that differ, and the rest are left to `--details`. */
function shownFields({ level, fields }: Section, details: boolean): FieldComparison[] {
  if (details || level !== undefined || fields.length <= ARRAYS_SHOWN) return fields;
  const weight = ({ passed, differing }: FieldComparison): number => (passed ? Math.sign(differing) : 2);
  return fields.toSorted((a, b) => weight(b) - weight(a)).slice(0, ARRAYS_SHOWN);
}

function normsTable(section: Section, details: boolean): string[] {
  const [title, shown] = [describeSection(section), shownFields(section, details)];
  const hidden = section.fields.length - shown.length;
  const failed = section.fields.filter(({ passed }) => !passed).length;
  const more = hidden > 0 ? [` … and ${hidden} more, which --details shows. In all, ${failed} failed.`] : [];
  return [title && `\n ${title}`, textTable(comparisonTable(shown)), ...more];
}

function readings({ sections }: FileComparison, details: boolean): string[] {
  return sections.flatMap((section) =>
    shownFields(section, details)
      .filter(({ passed, pattern }) => !passed || (details && pattern !== 'identical' && pattern !== 'negligible'))
      .map((field) => {
        const place = section.level === undefined ? '' : ` (${describeSection(section)})`;
        return ` ${field.passed ? 'ok' : 'FAILED'}${place}: ${describeComparison(field)}`;
      }),
  );
}

function agreement({ sections }: FileComparison): string {
  const fields = sections.flatMap((section) => section.fields);
  const agree = sections[0].plotfile === '' ? ' PLOTFILE AGREE' : ' FILES AGREE';
  if (fields.every(({ absolute }) => absolute.linf === 0)) return agree;
  const rules = new Set(fields.map(({ tolerance }) => describeTolerance(tolerance)));
  const { tolerance } = fields[0];
  if (rules.size > 1) return `${agree} to the tolerances of each field`;
  if (isBitwise(tolerance)) return `${agree} once rounded to the narrower type`;
  const bounds = `absolute = ${generalNumber(tolerance.absolute ?? 0)} relative = ${generalNumber(tolerance.relative ?? 0)}`;
  return `${agree} to specified tolerances: ${tolerance.norm ? bounds : describeTolerance(tolerance)}`;
}

export function fileComparisonText(comparison: FileComparison, { norm, details, zone }: FileComparisonView): string {
  const { sections, discrepancies, passed } = comparison;
  const levels = sections.filter(({ level }) => level !== undefined);
  const isMissingVariable = (each: Discrepancy): boolean => each.kind === 'missing' && each.what === 'variable';
  const isWarning = (each: Discrepancy): boolean => each.allowed || isMissingVariable(each);
  const warnings = discrepancies.filter(isWarning).map((each) => discrepancyLine('WARNING', each));
  const failures = [
    ...readings(comparison, details),
    ...discrepancies
      .filter(({ allowed }) => !allowed)
      .map((each) => discrepancyLine('ERROR', each) + (remedyFor(each) ? ` (${remedyFor(each)} accepts this)` : '')),
  ];
  const lines = [
    warnings.length > 0 ? ['', ...warnings] : [],
    levels.length > 0 ? fcompareTable(levels, norm) : [],
    zone ? zoneLines(zone) : [],
    discrepancies.some(isMissingVariable) ? ' WARNING: not all variables present in both files' : [],
    sections.filter(({ level }) => details || level === undefined).flatMap((section) => normsTable(section, details)),
    failures.length > 0 ? ['', ...failures] : [],
    passed ? agreement(comparison) : [],
  ];
  return plain(`${lines.flat().join('\n')}\n`);
}
