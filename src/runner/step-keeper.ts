// Keeping checkpointed values within a memory budget, when the number of steps is not known beforehand.
import type { Tracer, Value } from '../trace/tracer.js';
import type { Pending } from '../trace/types.js';
import type { Values } from './subject.js';

export type PendingValues = [string, Pending<Uint8Array>][];

/** Keeps every step until half of the budget is spent, and ever fewer after that. */
export class StepKeeper {
  /** Whether any step that had a wanted value was left out. */
  skipped = false;
  private readonly kept: { step: number; values: PendingValues }[] = [];
  private spentBytes = 0;
  private nextStep = 1;

  constructor(
    private readonly tracer: Tracer,
    private readonly byteBudget: number,
    private readonly wanted: (name: string) => boolean,
  ) {}

  offer(step: number, values: Record<string, Value>): void {
    const entries = Object.entries(values).filter(([name]) => this.wanted(name));
    if (entries.length === 0) return;
    if (step < this.nextStep) {
      this.skipped = true;
      return;
    }
    this.kept.push({ step, values: entries.map(([name, value]) => [name, this.tracer.snapshot(value)]) });
    this.spentBytes += byteLengthOf(entries.map(([, value]) => value));
    // The gap doubles with each further sixteenth of the budget.
    this.nextStep = step + Math.ceil(2 ** Math.max(0, (16 * this.spentBytes) / this.byteBudget - 8));
  }

  /** Once the tracer has collected. */
  steps(): { step: number; values: Values }[] {
    return this.kept.map(({ step, values }) => ({ step, values: settled(values) }));
  }
}

export function byteLengthOf(values: readonly Value[]): number {
  return values.reduce((sum, value) => sum + (value instanceof Uint8Array ? value.length : value.size), 0);
}

export function settled(values: PendingValues): Values {
  return Object.fromEntries(values.map(([name, { value }]) => [name, value]));
}
