// Counts a dispatch's work and ends it at its deadline. Loops burn fuel, and the clock is read only when it runs out.
import { type Span, siteOf } from '../../base/source.js';
import type { Program } from '../../wgsl/tree.js';
import { CONTROL } from '../control.js';
import { DeadlineError } from '../types.js';

const FUEL = 1 << 16;
/** Past the deadline, this many rounds are watched to find the outermost loop that goes round: the one that never ends. */
const WATCHED_ROUNDS = 1 << 20;

export class Clock {
  private deadline = Infinity;
  /** All the fuel handed out. */
  private issued = 0;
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
    this.issued = FUEL;
    this.watchedRounds = 0;
    this.outermost = undefined;
    this.control[CONTROL.fuel] = FUEL;
  }

  get work(): number {
    return this.issued - this.control[CONTROL.fuel];
  }

  /** Called when a round of this loop has taken the fuel to -1. */
  refuel(loopNumber: number): number {
    if (!this.outermost && Date.now() <= this.deadline) {
      this.issued += FUEL + 1;
      return FUEL;
    }
    const loop = this.loops[loopNumber];
    if (!this.outermost || loop.depth < this.outermost.depth) this.outermost = loop;
    if (++this.watchedRounds > WATCHED_ROUNDS) this.expire();
    return 0;
  }

  /** Called before each workgroup. */
  spend(invocations: number): void {
    const { control } = this;
    control[CONTROL.fuel] -= invocations;
    if (control[CONTROL.fuel] >= 0) return;
    if (Date.now() > this.deadline) this.expire();
    this.issued += FUEL;
    control[CONTROL.fuel] += FUEL;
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
