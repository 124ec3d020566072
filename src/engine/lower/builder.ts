// Collects the steps of a kernel, and hands out its registers, labels and memory.
import { UnsupportedError } from '../../base/errors.js';
import type { Code } from '../hooks.js';
import { type Pause, type Register, type RegisterKind, registersIn, type Step, type StepOf } from '../steps.js';

/** After inlining. */
const MAX_PARTS = 1_000_000;
const MAX_NESTING = 500;

export class Builder {
  /** Steps, registers and labels are numbered from one counter, so a number tells what was made before what. */
  count = 0;
  /** The code of each derived register. One comes after those that it uses. */
  readonly derived = new Map<Register, Code>();
  /** Values that generated code knows as `import0`, `import1` and so on. */
  readonly imports = new Map<unknown, Code>();
  /** The words of workgroup state handed out so far. */
  stateWords = 0;
  /** The bytes of each invocation's own memory: those in use, and the most that ever were. */
  ownBytes = 0;
  peakOwnBytes = 0;

  private steps: Step[] = [];
  private nesting = 0;
  private readonly derivedByCode = new Map<Code, Register>();
  private readonly exited = new Set<number>();
  private readonly file: string;

  constructor(file: string) {
    this.file = file;
  }

  add(step: Step): void {
    this.nextNumber();
    this.steps.push(step);
  }

  /** The steps that `build` adds, which go nowhere else. */
  collect(build: () => void): Step[] {
    if (++this.nesting > MAX_NESTING) this.refuse(`nests deeper than ${MAX_NESTING} levels`);
    const outer = this.steps;
    this.steps = [];
    build();
    const inner = this.steps;
    this.steps = outer;
    this.nesting--;
    return inner;
  }

  register(kind: RegisterKind): Register {
    return `_${kind}${this.nextNumber()}`;
  }

  set(target: Register, code: Code, poll?: StepOf<'set'>['poll']): void {
    this.add({ kind: 'set', target, code, uses: registersIn(code), poll });
  }

  /** A new register that holds what `code` gives now. */
  read(kind: RegisterKind, code: Code, poll?: StepOf<'set'>['poll']): Register {
    const target = this.register(kind);
    this.set(target, code, poll);
    return target;
  }

  /** Like `read`, for code that depends on nothing but its registers. It is hoisted if all invocations share them. */
  compute(kind: RegisterKind, code: Code): Register {
    const uses = registersIn(code);
    if (uses.every((register) => register[1] === 'u')) return this.derive('u', code);
    const target = this.register(kind);
    this.add({ kind: 'set', target, code, uses, poll: undefined });
    return target;
  }

  derive(level: 'u' | 'l', code: Code): Register {
    let register = this.derivedByCode.get(code);
    if (!register) {
      register = `_${level}${this.nextNumber()}`;
      this.derivedByCode.set(code, register);
      this.derived.set(register, code);
    }
    return register;
  }

  effect(code: Code, changes?: Code): void {
    this.add({ kind: 'effect', code, uses: registersIn(code), changes });
  }

  /** Inlines what a hook returned. */
  hook(code: Code | undefined): void {
    if (code) this.effect(`{${code}\n}`);
  }

  when(code: Code, build: () => void, buildOtherwise?: () => void): StepOf<'if'> {
    const body = this.collect(build);
    const otherwise = buildOtherwise ? this.collect(buildOtherwise) : [];
    // A branch that is never taken is still built, so that hooks learn of it.
    if (code === 'true') otherwise.length = 0;
    if (code === 'false') body.length = 0;
    const step: Step = { kind: 'if', code, uses: registersIn(code), body, otherwise };
    this.add(step);
    return step;
  }

  /** Runs `build` with a label that `exit` can jump to the end of. */
  block(build: (label: number) => void): void {
    const label = this.nextNumber();
    const body = this.collect(() => build(label));
    if (this.exited.has(label)) this.add({ kind: 'block', label, body });
    else for (const step of body) this.steps.push(step);
  }

  /** Keeps the steps that `build` adds in one block, so that no cut lets another invocation run between them. */
  indivisible<Result>(build: () => Result): Result {
    let result: Result | undefined;
    const body = this.collect(() => {
      result = build();
    });
    this.add({ kind: 'block', label: this.nextNumber(), body, isIndivisible: true });
    return result as Result;
  }

  exit(label: number): void {
    this.exited.add(label);
    this.add({ kind: 'exit', label });
  }

  pause(pause: Pause): void {
    this.add({ kind: 'pause', pause });
  }

  import(value: unknown): Code {
    if (!this.imports.has(value)) this.imports.set(value, `import${this.imports.size}`);
    return this.imports.get(value) as Code;
  }

  /** Returns the first of the words. */
  reserveState(words: number): number {
    this.stateWords += words;
    return this.stateWords - words;
  }

  /** Returns the first of the bytes. They are free again when `ownBytes` is set back. */
  reserveOwn(bytes: number): number {
    const start = this.ownBytes;
    this.ownBytes += Math.ceil(bytes / 4) * 4;
    this.peakOwnBytes = Math.max(this.peakOwnBytes, this.ownBytes);
    return start;
  }

  private nextNumber(): number {
    if (this.count === MAX_PARTS) this.refuse(`has more than ${MAX_PARTS} steps and values`);
    return this.count++;
  }

  private refuse(problem: string): never {
    throw new UnsupportedError(
      `${this.file} is too large for the CPU engine: with its functions inlined, it ${problem}. ` +
        'Split the kernel, or make repeated calls from a loop.',
    );
  }
}
