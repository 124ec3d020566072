// The exported functions that work on the host, small and large, each beside the plainest code for a like job.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  compareFields,
  exactSum,
  fieldOf,
  formatReport,
  formatReportAs,
  loadFields,
  type Report,
  readRawDump,
  run,
  saveFields,
} from 'detcheck';
import seedrandom from 'seedrandom';
import { inTemporaryFolder } from '../files.ts';
import { printTable, type Row, timeMs } from '../measure.ts';

type Match = [call: string, work: () => unknown, baseline: string, plain: () => unknown];

function plainSum(values: Float32Array): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index];
  return sum;
}

function widestGap(a: Float32Array, b: Float32Array): number {
  let widest = 0;
  for (let index = 0; index < a.length; index++) widest = Math.max(widest, Math.abs(a[index] - b[index]));
  return widest;
}

function onArrays(folder: string, edge: number): Match[] {
  const random = seedrandom.alea('library');
  const values = new Float32Array(edge ** 3).map(() => 2 * random() - 1);
  const noisy = values.map((value) => value * (1 + 2e-7 * random()));
  const [field, noisyField] = [values, noisy].map((each) => fieldOf('x', each, { shape: [edge, edge, edge] }));
  const dump = join(folder, 'dump');
  const [write, read] = [() => writeFileSync(dump, values), () => readFileSync(dump)];
  const files = (['npy', 'plotfile'] as const).flatMap((format): Match[] => [
    [`\`saveFields\`, ${format}`, () => saveFields(join(folder, format), [field], format), '`writeFileSync`', write],
    [`\`loadFields\`, ${format}`, () => loadFields(join(folder, format)), '`readFileSync`', read],
  ]);
  return [
    ['`exactSum`', () => exactSum(values), 'a plain sum', () => plainSum(values)],
    ['`compareFields`, noise', () => compareFields(noisyField, field), 'L∞ alone', () => widestGap(noisy, values)],
    ...files,
    ['`readRawDump`', () => readRawDump(dump, 'f32'), '`readFileSync`', read],
  ];
}

function onReport(one: Report, scenarios: number): Match[] {
  const report = { ...one, scenarios: new Array(scenarios).fill(one.scenarios[0]) };
  const plain = ['`JSON.stringify`', () => JSON.stringify(report)] as const;
  return [
    ['`formatReport`', () => formatReport(report), ...plain],
    ...(['json', 'junit', 'sarif', 'markdown', 'html'] as const).map(
      (format): Match => [`\`formatReportAs\`, ${format}`, () => formatReportAs(format, report), ...plain],
    ),
  ];
}

async function printMatches(sizes: Record<string, Match[]>): Promise<void> {
  const columns = Object.values(sizes);
  const rows: Row[] = columns[0].map(([call, , baseline]) => [call, baseline]);
  for (const matches of columns) {
    for (const [index, [, work, , plain]] of matches.entries())
      rows[index].push(await timeMs(work), await timeMs(plain));
  }
  printTable(['call', 'baseline', ...Object.keys(sizes).flatMap((size) => [`${size}, ms`, 'baseline, ms'])], rows);
}

export default async function (): Promise<void> {
  await inTemporaryFolder((folder) =>
    printMatches({ '16³ values': onArrays(folder, 16), '256³ values': onArrays(folder, 256) }),
  );
  const racy = await run('collapse', { repeat: 10, params: { race: true } });
  await printMatches({ '1 scenario': onReport(racy, 1), '100 scenarios': onReport(racy, 100) });
}
