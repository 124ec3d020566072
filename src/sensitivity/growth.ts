// How an ensemble's spread grows from step to step, and by what law.
import { isFloat } from '../numeric/field.js';
import type { Member } from './ensemble.js';
import type { Growth } from './types.js';

/** Past this spread, differences no longer grow in proportion to themselves. */
const SATURATION = 1e-2;
const LEAST_POINTS = 4;
/** A law is fitted only to a spread that grows by this factor. */
const LEAST_GROWTH = 3;

const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** One entry for each checkpointed float field that moved, widest at the end first. */
export function growthOf(members: readonly Member[]): Growth[] {
  const logs = new Map<string, Map<number, number[]>>();
  for (const { step, fields } of members.flatMap(({ steps }) => steps)) {
    for (const { name, type, relative } of fields) {
      if (!isFloat(type) || relative.l1 === 0) continue;
      const byStep = logs.get(name) ?? new Map<number, number[]>();
      logs.set(name, byStep.set(step, [...(byStep.get(step) ?? []), Math.log(relative.l1)]));
    }
  }
  const finalSpread = ({ points }: Growth): number => points[points.length - 1].spread;
  return [...logs]
    .map(([name, byStep]): Growth => {
      const points = [...byStep].map(([step, each]) => ({ step, spread: Math.exp(mean(each)) }));
      return { name, points: points.sort((a, b) => a.step - b.step), fit: fitLaw(points) };
    })
    .sort((a, b) => finalSpread(b) - finalSpread(a));
}

function fitLaw(points: Growth['points']): Growth['fit'] {
  const saturated = points.findIndex(({ spread }) => spread > SATURATION);
  const growing = saturated < 0 ? points : points.slice(0, saturated);
  if (growing.length < LEAST_POINTS || growing[growing.length - 1].spread < LEAST_GROWTH * growing[0].spread)
    return null;
  const fit = (from: Growth['points'], scale: (step: number) => number): ReturnType<typeof fitLine> =>
    fitLine(
      from.map(({ step }) => scale(step)),
      from.map(({ spread }) => Math.log(spread)),
    );
  const power = fit(growing, Math.log);
  if (power.misfit <= fit(growing, Number).misfit) return { law: 'power', rate: power.slope };
  // At first, fresh round-off adds as much as the old grows.
  return { law: 'exponential', rate: fit(growing.slice(Math.floor(growing.length / 4)), Number).slope };
}

/** By least squares. */
function fitLine(xs: readonly number[], ys: readonly number[]): { slope: number; misfit: number } {
  const [meanX, meanY] = [mean(xs), mean(ys)];
  const slope = mean(xs.map((x, index) => (x - meanX) * (ys[index] - meanY))) / mean(xs.map((x) => (x - meanX) ** 2));
  return { slope, misfit: mean(xs.map((x, index) => (ys[index] - meanY - slope * (x - meanX)) ** 2)) };
}
