// A sensitivity report for a terminal.
import type { Site } from '../base/source.js';
import { isFloat } from '../numeric/field.js';
import type { Contribution, Growth, OutputSensitivity, SensitivityReport } from '../sensitivity/types.js';
import { formatFigure } from './comparison.js';
import { describeEnvelope } from './envelope.js';
import { Terminal, type TextOptions, table } from './terminal.js';
import { assignments, counted, evenSample, listed } from './wording.js';

const OUTPUT_ROWS = 30;
const GROWTH_ROWS = 8;
const GROWTH_COLUMNS = 4;
const SITES_SHOWN = 3;
const NUDGED_NAMED = 3;
/** Cancellations are everywhere. They are worth showing only when an output has lost this many digits. */
const NOTABLE_LOSS = 1;

const FREEDOM_WORDS = {
  rounding: 'rounding direction',
  fusion: 'fused multiply-add',
  flush: 'flushed subnormals',
  builtins: 'built-ins',
};

export function formatSensitivity(report: SensitivityReport, options: TextOptions = {}): string {
  return `${new SensitivityPage(options).blocks(report).filter(Boolean).join('\n\n')}\n`;
}

class SensitivityPage extends Terminal {
  blocks(report: SensitivityReport): string[] {
    const { target, lines, cancellations, flips, outputs } = report;
    const hasLoss = outputs.some(({ type, digitsLost }) => isFloat(type) && digitsLost >= NOTABLE_LOSS);
    return [
      `${this.heading(report)}\n${this.say(describeEnsemble(report))}`,
      this.outputs(report),
      this.growth(report.growth),
      this.kernels(report),
      this.sites(`Lines that move ${target} most, each varied alone:`, lines, describeContribution, Infinity),
      this.sites(
        'Cancellations, which magnify the round-off before them:',
        hasLoss ? cancellations : [],
        ({ digits }) => `cancels ${digits.toFixed(1)} digits`,
      ),
      this.sites(
        'Comparisons that flip:',
        flips,
        (flip) => `its count of true outcomes moved by ${flip.flips} in ${counted(flip.evaluations, 'evaluation')}`,
      ),
      this.say(describeOutcome(report).join('\n')),
    ];
  }

  private outputs({ outputs }: SensitivityReport): string {
    const shown = outputs
      .filter(({ type, worst, unstable }) => isFloat(type) || worst !== null || unstable)
      .sort((a, b) => b.digitsLost - a.digitsLost);
    const header = ['output', 'digits', 'lost', 'L2 rel', 'L∞ rel', 'envelope', 'moved most'];
    const more = shown.length > OUTPUT_ROWS ? `\n… and ${shown.length - OUTPUT_ROWS} more; --json has them all.` : '';
    return table({ header, rows: shown.slice(0, OUTPUT_ROWS).map(outputRow) }) + more;
  }

  private growth(growth: readonly Growth[]): string {
    const series = growth.slice(0, GROWTH_COLUMNS);
    const { length } = series[0]?.points ?? [];
    if (length < 2) return '';
    const rows = evenSample(series[0].points, GROWTH_ROWS).map(({ step }) => {
      const spreads = series.map(({ points }) => points.find((point) => point.step === step)?.spread ?? 0);
      return [`${step}`, ...spreads.map(formatFigure)];
    });
    const header = ['step', ...series.map(({ name }) => name)];
    return `${this.say(`${describeGrowth(series[0])} Relative L1, step by step:`)}\n${table({ header, rows })}`;
  }

  private kernels({ kernels, target }: SensitivityReport): string {
    if (kernels.length === 0) return '';
    const header = ['kernel', 'of the spread', 'digits lost'];
    const rows = kernels.map(({ name, share, digitsLost }) => [name, percent(share), digitsLost.toFixed(1)]);
    return `${this.say(`Kernels that move ${target} most, each varied alone:`)}\n${table({ header, rows })}`;
  }

  private sites<Entry extends { site: Site }>(
    heading: string,
    entries: readonly Entry[],
    label: (entry: Entry) => string,
    most = SITES_SHOWN,
  ): string {
    if (entries.length === 0) return '';
    const excerpts = entries
      .slice(0, most)
      .flatMap((entry) => this.excerpt(entry.site, label(entry), this.colors.yellow));
    return [this.say(heading), ...excerpts, ...(entries.length > most ? ['  … and more; see --json.'] : [])].join('\n');
  }
}

const percent = (share: number): string => `${Math.round(100 * share)}%`;

function outputRow({
  name,
  type,
  digits,
  digitsLost,
  relative,
  envelope,
  worst,
  unstable,
}: OutputSensitivity): string[] {
  const counts = isFloat(type) ? [digits.toFixed(1), digitsLost.toFixed(1)] : ['-', '-'];
  const where = unstable ? 'NaN, infinite or resized in some runs' : (worst ?? 'never moved');
  return [name, ...counts, ...[relative.l2, relative.linf, envelope].map(formatFigure), where];
}

function describeEnsemble({ members, reduction, varied, nudged }: SensitivityReport): string {
  const kernels = nudged.length > NUDGED_NAMED ? counted(nudged.length, 'kernel') : listed(nudged);
  const changes = [
    varied.length > 0 && `varied ${listed(varied.map((freedom) => FREEDOM_WORDS[freedom]))}`,
    nudged.length > 0 && `moved the results of ${kernels} by one ULP`,
  ];
  return `${members} runs${reduction ? ` of ${reduction}` : ''} ${changes.filter(Boolean).join(', and ')}.`;
}

function describeGrowth({ name, fit }: Growth): string {
  if (!fit) return `The spread of ${name} shows no steady growth.`;
  const { law, rate } = fit;
  if (law === 'power') return `The spread of ${name} grows as step^${rate.toFixed(2)}.`;
  return `The spread of ${name} grows exponentially, by a factor of ${Math.exp(rate).toPrecision(3)} a step (a rate of ${rate.toPrecision(3)}).`;
}

function describeContribution({ share, digitsLost }: Contribution): string {
  return `${percent(share)} of the spread; ${digitsLost.toFixed(1)} digits lost`;
}

function describeOutcome({ outputs, target, untyped, varied, versus }: SensitivityReport): string[] {
  const [least] = outputs.filter(({ type }) => isFloat(type)).sort((a, b) => b.digitsLost - a.digitsLost);
  const change = `The change from ${assignments(versus?.params ?? {})}`;
  return [
    untyped.length > 0 && `Taken for integers, for want of a type: ${listed(untyped)}.`,
    varied.length === 0 && 'Round-off within kernels was not varied. On --engine cpu it is, by default, line by line.',
    target === null && least.worst === null && !least.unstable
      ? 'No float output moved.'
      : `Round-off leaves ${least.name}, the most sensitive output, ${least.digits.toFixed(1)} significant digits.`,
    versus && (versus.envelope ? describeEnvelope(change, versus.envelope) : `${change} leaves every float as it was.`),
  ].filter((sentence) => typeof sentence === 'string');
}
