// Compares each new result with the first run's, and remembers the earliest and the widest differences.
import type { FieldComparison } from '../../compare/comparison.js';
import type { FileDifference } from '../../diagnose/file-report.js';
import { isEarlier, isWider } from '../../diagnose/repeats.js';
import type { Divergence, GrowthPoint, VariantReport } from '../../diagnose/report.js';
import type { RawLayout } from '../../formats/raw-dump.js';
import { ulpDistance } from '../../numeric/floats.js';
import { differenceOf } from './difference.js';
import type { ProgramRun } from './program-runs.js';

/** A file is a step, counted from 1 in the order in which the first run wrote them. */
export interface Parting {
  run: number;
  step: number;
  file: string;
  where: FileDifference;
}

export class ComparisonTally {
  earliest?: Parting;
  readonly differingFiles = new Set<string>();
  /** By step, the widest difference of each field. */
  private readonly widest = new Map<number, Map<string, FieldComparison>>();
  private comparedRuns = 0;

  constructor(
    private readonly first: ProgramRun,
    private readonly raw: RawLayout | undefined,
  ) {}

  async add(result: ProgramRun): Promise<void> {
    const { run } = result;
    const [before, now] = [this.first, result].map(
      ({ outputs }) => new Map(outputs.map((output) => [output.name, output])),
    );
    this.comparedRuns++;
    for (const [index, file] of [...new Set([...before.keys(), ...now.keys()])].entries()) {
      if (before.get(file)?.digest === now.get(file)?.digest) continue;
      const step = index + 1;
      const { where, fields } = await differenceOf(before.get(file), now.get(file), this.raw);
      this.differingFiles.add(file);
      if (isEarlier({ step, run }, this.earliest)) this.earliest = { run, step, file, where };
      const widest = this.widest.get(step) ?? new Map<string, FieldComparison>();
      for (const field of fields.filter(({ differing }) => differing > 0)) {
        const known = widest.get(field.name);
        if (!known || isWider(field, known)) this.widest.set(step, widest.set(field.name, field));
      }
    }
  }

  /** The spread is that of the last file whose numbers differ; a text file counts only if no other has any. */
  summary(): Pick<VariantReport, 'firstDivergence' | 'spread' | 'growth'> {
    const { earliest, first } = this;
    if (!earliest) return { firstDivergence: null };
    const all = [...this.widest]
      .sort(([a], [b]) => a - b)
      .map(([step, byName]) => ({ step, fields: [...byName.values()] }));
    const typed = all.filter(({ step }) => first.outputs[step - 1].format !== 'text');
    const steps = typed.length > 0 ? typed : all;
    const growth = steps.map(({ step, fields }): GrowthPoint => {
      const { name, relative } = fields.reduce((a, b) => (isWider(b, a) ? b : a));
      return { step, name, relative };
    });
    return {
      firstDivergence: divergenceOf(earliest),
      spread: { runs: this.comparedRuns, fields: steps.at(-1)?.fields ?? [] },
      growth,
    };
  }
}

function divergenceOf({ step, file, where }: Parting): Divergence {
  const place = { step, dispatch: null, file };
  if (where.kind === 'line') return { ...place, buffer: file, index: where.line };
  if (where.kind === 'bytes') return { ...place, buffer: file, index: where.byteOffset };
  if (where.kind !== 'values' || !where.field.first) return { ...place, buffer: file, index: null };
  const { name, type, first } = where.field;
  const ulps = ulpDistance(Number(first.actual), Number(first.expected), type);
  const element = where.level ? `${first.label} on level ${where.level}` : first.label;
  return {
    ...place,
    buffer: name,
    index: first.index,
    element,
    values: [first.expected, first.actual],
    ulps: ulps > 0 && ulps < Infinity ? ulps : undefined,
  };
}
