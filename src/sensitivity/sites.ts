// The float operations of a run as places in files. A line that several kernels share counts once.

import { getOrCreate } from '../base/collections.js';
import { type Site, type Span, siteOf } from '../base/source.js';
import { Locator } from '../diagnose/locate.js';
import type { TalliedSite } from '../engine/variation.js';
import type { RunRecord } from '../runner/subject.js';
import type { KernelSource } from '../trace/types.js';
import type { Member } from './ensemble.js';
import type { Cancellation, Flip } from './types.js';

const LEAST_CANCELLED_DIGITS = 1;
const LISTED = 20;

/** A line of a file, as the lines of the kernels that hold it. */
export interface SourceLine {
  uses: { kernel: KernelSource; line: number; span: Span }[];
}

/** One operation's two tallies in the plain run, and its second one in each member. */
interface Totals {
  kernel: KernelSource;
  span: Span;
  whole: number;
  part: number;
  memberParts: number[];
}

export class FloatPlaces {
  private readonly locator = new Locator();
  private readonly kernels: KernelSource[];

  /** `floats` are those of a run with tallies and no changes. */
  constructor(
    { survey }: RunRecord,
    private readonly floats: NonNullable<Member['floats']> = {},
  ) {
    this.kernels = (survey?.kernels ?? []).filter(({ id }) => id in floats);
    this.locator.addFiles(survey?.shaderFiles ?? []);
    for (const kernel of this.kernels) this.locator.addKernel(kernel);
  }

  /** The lines with operations that may vary, in the kernels with these names. */
  linesOf(kernelNames: readonly string[]): SourceLine[] {
    const lines = new Map<string, SourceLine>();
    for (const kernel of this.kernels.filter(({ name }) => kernelNames.includes(name))) {
      for (const [line, span] of this.floats[kernel.id].lines) {
        getOrCreate(lines, this.keyOf(kernel, line), () => ({ uses: [] })).uses.push({ kernel, line, span });
      }
    }
    return [...lines.values()];
  }

  site({ kernel: { file, code }, span }: { kernel: KernelSource; span: Span }): Site {
    return this.locator.site(siteOf(file, code, span));
  }

  /** Comparisons of floats whose outcome round-off changed, most often first. */
  flips(members: readonly Member[]): Flip[] {
    return this.totals('comparison', members)
      .map((totals) => ({ totals, flips: Math.max(...totals.memberParts.map((part) => Math.abs(part - totals.part))) }))
      .filter(({ flips }) => flips > 0)
      .sort((a, b) => b.flips - a.flips)
      .slice(0, LISTED)
      .map(({ totals, flips }) => ({ site: this.site(totals), evaluations: totals.whole, flips }));
  }

  /** Sums whose results are far smaller than their operands. If those are exact, it loses nothing and is left out. */
  cancellations(members: readonly Member[]): Cancellation[] {
    return this.totals('sum', members)
      .filter(({ part, memberParts }) => memberParts.some((other) => other !== part))
      .map((totals) => ({
        totals,
        digits: Math.log10(totals.whole / (totals.part || Math.max(...totals.memberParts))),
      }))
      .filter(({ digits }) => digits >= LEAST_CANCELLED_DIGITS)
      .sort((a, b) => b.digits - a.digits)
      .slice(0, LISTED)
      .map(({ totals, digits }) => ({ site: this.site(totals), digits }));
  }

  private totals(wanted: TalliedSite['kind'], members: readonly Member[]): Totals[] {
    const merged = new Map<string, Totals>();
    for (const kernel of this.kernels) {
      const { tallied, tallies } = this.floats[kernel.id];
      for (const [index, { kind, span }] of tallied.entries()) {
        if (kind !== wanted) continue;
        const { line, column } = siteOf(kernel.file, kernel.code, span);
        const key = `${this.keyOf(kernel, line)}:${column}+${span.end - span.start}`;
        const totals = merged.get(key) ?? { kernel, span, whole: 0, part: 0, memberParts: members.map(() => 0) };
        totals.whole += tallies[2 * index];
        totals.part += tallies[2 * index + 1];
        for (const [member, { floats }] of members.entries()) {
          totals.memberParts[member] += floats?.[kernel.id]?.tallies[2 * index + 1] ?? 0;
        }
        merged.set(key, totals);
      }
    }
    return [...merged.values()];
  }

  private keyOf({ file }: KernelSource, line: number): string {
    const place = this.locator.inFile(file, line) ?? { file, line };
    return `${place.file}:${place.line}`;
  }
}
