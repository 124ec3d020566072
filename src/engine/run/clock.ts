// Counts a dispatch's work and ends it at its deadline. Loops burn fuel, and the clock is read only when it runs out.
import { type Span, siteOf } from '../../base/source.js';
import type { Program } from '../../wgsl/tree.js';
import { CONTROL, type Sweep } from '../control.js';
import { DeadlineError } from '../types.js';

const FUEL = 1 << 16;
/** V8 throws optimised code away when it first reaches a call, so a new kernel gets no fuel until its loops have called. */
const EMPTY_REFILLS = 20_000;
/** Past the deadline, this many rounds are watched to find the outermost loop that goes round: the one that never ends. */
const WATCHED_ROUNDS = 1 << 20;

export class Clock {
  private deadline = Infinity;
  /** All the fuel that this dispatch was given. */
  private issued = 0;
  private refills = 0;
  private watchedRounds = 0;
  private outermost: { span: Span; depth: number } | undefined;
  private readonly control: Int32Array;
  private readonly program: Program;
  private readonly loops: readonly { span: Span; depth: number }[];

  constructor(control: Int32Array, program: Program, loops: readonly { span: Span; depth: number }[]) {
    this.control = control;
    this.program = program;
    this.loops = loops;
  }

  start(deadline: number): void {
    this.deadline = deadline;
    // Fuel carries over, so that a long series of small dispatches reads the clock too.
    this.issued = this.control[CONTROL.fuel];
    this.watchedRounds = 0;
    this.outermost = undefined;
  }

  get work(): number {
    return this.issued - this.control[CONTROL.fuel];
  }

  /** Called when rounds of this loop have taken the fuel below 0. */
  refuel(loopNumber: number, left = -1): number {
    if (!this.outermost && Date.now() <= this.deadline) return this.refill(left);
    const loop = this.loops[loopNumber];
    if (!this.outermost || loop.depth < this.outermost.depth) this.outermost = loop;
    this.watchedRounds -= left;
    if (this.watchedRounds > WATCHED_ROUNDS) this.expire();
    return 0;
  }

  /** Makes the sweep from a loop's barrier pay for all of its rounds at once, which keeps that out of the inner loop. */
  metered(sweep: Sweep, loopNumber: number): Sweep {
    const { control } = this;
    return (from, to, resumes) => {
      const left = control[CONTROL.fuel] - (to - from);
      control[CONTROL.fuel] = left < 0 ? this.refuel(loopNumber, left) : left;
      return sweep(from, to, resumes);
    };
  }

  /** Called before each workgroup. */
  spend(invocations: number): void {
    const { control } = this;
    control[CONTROL.fuel] -= invocations;
    if (control[CONTROL.fuel] >= 0) return;
    control[CONTROL.fuel] = this.refill(control[CONTROL.fuel]);
    if (control[CONTROL.fuel] > 0 && Date.now() > this.deadline) this.expire();
  }

  private refill(left: number): number {
    const fuel = this.refills++ < EMPTY_REFILLS ? 0 : FUEL;
    this.issued += fuel - left;
    return fuel;
  }

  private expire(): never {
    const { file, code, entryPoint } = this.program;
    const loop = this.outermost?.span;
    const where = loop ? `the loop at ${file}:${siteOf(file, code, loop).line}` : file;
    throw new DeadlineError(
      `Time ran out while "${entryPoint.name}" was running ${where}. ` +
        `${loop ? 'Check that the loop can end, or allow' : 'Allow'} more time.`,
      loop,
    );
  }
}
