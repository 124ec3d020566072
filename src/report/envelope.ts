// How a difference compares with what round-off alone can do, in words.
import type { EnvelopeCheck } from '../diagnose/report.js';
import { formatFigure } from './comparison.js';

/** `subject` starts the sentence, as in "The spread". */
export function describeEnvelope(subject: string, { field, factor, method }: EnvelopeCheck): string {
  if (factor <= 1) {
    return `${subject} is inside the round-off envelope (at most ${+(100 * factor).toPrecision(2)}% of it, in ${field}).`;
  }
  if (factor >= Number.MAX_VALUE) return `${subject} is beyond the round-off envelope: no round-off moves ${field} so.`;
  const times = factor < 1000 ? `${+factor.toPrecision(2)}` : formatFigure(+factor.toPrecision(3));
  const caveat = method === 'nudges' ? ' That envelope leaves out round-off within kernels.' : '';
  return `${subject} is ${times} times beyond the round-off envelope, in ${field}.${caveat}`;
}
