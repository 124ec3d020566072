// Which kernels and lines an output's spread comes from: each is what is left when only it is varied.
import { mostEffective } from './bisect.js';
import { digitsAt, spreadOf } from './digits.js';
import type { Changes, Ensemble } from './ensemble.js';
import type { FloatPlaces, SourceLine } from './sites.js';
import type { Contribution, OutputSensitivity, SensitivityReport } from './types.js';

/** One pair, which between them moves every inexact result. */
const MEMBERS_PER_TRIAL = 2;

export interface Search {
  ensemble: Ensemble;
  places: FloatPlaces;
  changes: Changes;
  target: OutputSensitivity;
  /** The target's spread when everything is varied. */
  spread: number;
  top: number;
}

export async function findSources(search: Search): Promise<Pick<SensitivityReport, 'kernels' | 'lines'>> {
  const { ensemble, places, changes, target, spread, top } = search;
  const trial = async (lines: readonly SourceLine[], nudged: string[]): Promise<number> => {
    const byKernel: Record<string, number[]> = {};
    for (const { kernel, line } of lines.flatMap(({ uses }) => uses)) {
      byKernel[kernel.id] ??= [];
      byKernel[kernel.id].push(line);
    }
    const arithmetic = changes.arithmetic && { freedoms: changes.arithmetic.freedoms, lines: byKernel };
    return spreadOf(await ensemble.members(MEMBERS_PER_TRIAL, { arithmetic, nudged }), target.name);
  };
  const contribution = (effect: number): Contribution => ({
    share: effect / spread,
    digitsLost: digitsAt(target.type, effect).digitsLost,
  });

  const isNudged = (name: string): boolean => changes.nudged.includes(name);
  const candidates = ensemble.kernelNames.filter((name) => isNudged(name) || places.linesOf([name]).length > 0);
  const kernels = await mostEffective(candidates, top, (names) => trial(places.linesOf(names), names.filter(isNudged)));
  const lines = await mostEffective(places.linesOf(kernels.map(({ item }) => item)), top, (some) => trial(some, []));
  return {
    kernels: kernels.map(({ item, effect }) => ({ name: item, ...contribution(effect) })),
    lines: lines.map(({ item, effect }) => ({ site: places.site(item.uses[0]), ...contribution(effect) })),
  };
}
