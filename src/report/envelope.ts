// How a difference compares with what round-off alone can do, in words.
import type { CheckedFinding, EnvelopeCheck, Finding } from '../diagnose/report.js';
import { formatFigure } from './comparison.js';

/** Whether its effect under a few schedules is no bound on its effect under others. */
export function isUnbounded(finding: Finding | CheckedFinding): boolean {
  if (finding.severity !== 'error') return false;
  if (finding.kind === 'order-dependent') return finding.effect === 'lost-update';
  return finding.kind === 'race' || finding.kind === 'out-of-bounds';
}

/** `subject` starts the sentence, as in "The spread". `unbounded` says that such a fault has a part in it. */
export function describeEnvelope(subject: string, { field, factor, method }: EnvelopeCheck, unbounded = false): string {
  if (factor <= 1) {
    if (unbounded) {
      return `${subject} was small this time, but it is not round-off, and other timing can make it larger.`;
    }
    return `${subject} is inside the round-off envelope (at most ${+(100 * factor).toPrecision(2)}% of it, in ${field}).`;
  }
  if (factor >= Number.MAX_VALUE) return `${subject} is beyond the round-off envelope: no round-off moves ${field} so.`;
  const times = factor < 1000 ? `${+factor.toPrecision(2)}` : formatFigure(+factor.toPrecision(3));
  const caveat = method === 'nudges' ? ' That envelope leaves out round-off within kernels.' : '';
  return `${subject} is ${times} times beyond the round-off envelope, in ${field}.${caveat}`;
}
