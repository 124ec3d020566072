// How an ensemble's spread grows from step to step, and by what law.

import { getOrCreate } from '../base/collections.js';
import { numbersOf, splitComponents } from '../numeric/elements.js';
import { isFloat } from '../numeric/field.js';
import { fieldsOf, type RunRecord, type Values } from '../runner/subject.js';
import type { Growth } from './types.js';

/** Past these, many differences are too large to grow in proportion to themselves. */
const SATURATION = { spread: 1e-2, typical: 1e-3 };
const LEAST_POINTS = 4;
/** A law is fitted only to a spread that grows by this factor. */
const LEAST_GROWTH = 3;

const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

type Measure = 'spread' | 'typical';

/** One member's difference from the plain run, in one field at one step. */
export type StepSpread = { name: string } & Record<Measure, number>;

/** For the float fields that moved. Elements that are not finite on both sides are left out. */
export function stepSpreads(values: Values, plain: Values, layouts: RunRecord['layouts']): StepSpread[] {
  const comparable = fieldsOf(values, layouts).filter(
    ({ name, type, bytes }) => isFloat(type) && plain[name]?.length === bytes.length,
  );
  return comparable.flatMap((field) => {
    const plainParts = splitComponents({ ...field, bytes: plain[field.name] });
    return splitComponents(field).flatMap((part, component) => {
      const [actual, expected] = [numbersOf(part), numbersOf(plainParts[component])];
      let [magnitudes, gaps, logs, differing] = [0, 0, 0, 0];
      for (let index = 0; index < actual.length; index++) {
        const gap = Math.abs(actual[index] - expected[index]);
        if (gap < Infinity) magnitudes += Math.abs(expected[index]);
        if (!(gap > 0 && gap < Infinity)) continue;
        gaps += gap;
        logs += Math.log(gap);
        differing++;
      }
      if (differing === 0) return [];
      const scale = magnitudes || gaps;
      return [{ name: part.name, spread: gaps / scale, typical: (Math.exp(logs / differing) * actual.length) / scale }];
    });
  });
}

/** One entry for each checkpointed float field that moved, widest at the end first. */
export function growthOf(steps: readonly { step: number; fields: StepSpread[] }[]): Growth[] {
  const byName = new Map<string, Map<number, StepSpread[]>>();
  for (const { step, fields } of steps) {
    for (const field of fields) {
      const byStep = getOrCreate(byName, field.name, () => new Map<number, StepSpread[]>());
      getOrCreate(byStep, step, () => []).push(field);
    }
  }
  const finalSpread = ({ points }: Growth): number => points[points.length - 1].spread;
  const series = [...byName].map(([name, byStep]): Growth => {
    const points = [...byStep].map(([step, members]) => {
      const average = (measure: Measure): number => Math.exp(mean(members.map((member) => Math.log(member[measure]))));
      return { step, spread: average('spread'), typical: average('typical') };
    });
    points.sort((a, b) => a.step - b.step);
    // A norm follows the luckiest elements, and so overstates a rate. But only it sees an instability in a few cells.
    const typical = fitLaw(points, 'typical');
    return { name, points, fit: typical?.law === 'exponential' ? typical : fitLaw(points, 'spread') };
  });
  return series.sort((a, b) => finalSpread(b) - finalSpread(a));
}

function fitLaw(points: Growth['points'], measure: Measure): Growth['fit'] {
  const saturated = points.findIndex((point) => point[measure] > SATURATION[measure]);
  const growing = saturated < 0 ? points : points.slice(0, saturated);
  const { length } = growing;
  if (length < LEAST_POINTS || growing[length - 1][measure] < LEAST_GROWTH * growing[0][measure]) return null;
  const fitTo = (from: Growth['points'], scale: (step: number) => number): ReturnType<typeof fitLine> =>
    fitLine(
      from.map(({ step }) => scale(step)),
      from.map((point) => Math.log(point[measure])),
    );
  const power = fitTo(growing, Math.log);
  if (power.misfit <= fitTo(growing, Number).misfit) return { law: 'power', rate: power.slope };
  // At first, fresh round-off adds as much as the old grows.
  return { law: 'exponential', rate: fitTo(growing.slice(Math.floor(length / 3)), Number).slope };
}

/** By least squares. */
function fitLine(xs: readonly number[], ys: readonly number[]): { slope: number; misfit: number } {
  const [meanX, meanY] = [mean(xs), mean(ys)];
  const slope = mean(xs.map((x, index) => (x - meanX) * (ys[index] - meanY))) / mean(xs.map((x) => (x - meanX) ** 2));
  return { slope, misfit: mean(xs.map((x, index) => (ys[index] - meanY - slope * (x - meanX)) ** 2)) };
}
