// Validation. Dawn's null backend judges shaders, descriptors and usages, on small stand-ins for the real objects.
// Limits, ranges and the state of objects are checked where the engine uses them.
import { BEYOND_DEFAULT_LIMITS, type LimitName, type Limits } from './limits.js';

/** A broken WebGPU rule. It never reaches the caller as an exception: it becomes a `GPUValidationError`. */
export class Invalid {
  constructor(readonly message: string) {}
}

export class Validator {
  private refusal: string | undefined;
  private readonly accepted = new Set<string>();

  constructor(
    private readonly dawn: GPUDevice,
    readonly limits: Limits,
  ) {
    // Dawn raises this event before the faulty call returns; an error scope would answer only later.
    dawn.addEventListener('uncapturederror', (event) => {
      event.preventDefault();
      this.refusal ??= event.error.message;
    });
  }

  /** Makes calls on Dawn. Gives their result, and the first error that they caused. */
  attempt<Result>(calls: (dawn: GPUDevice) => Result): [Result, Invalid | undefined] {
    this.refusal = undefined;
    const result = calls(this.dawn);
    return [result, this.refusal === undefined ? undefined : new Invalid(this.refusal)];
  }

  ask<Result>(calls: (dawn: GPUDevice) => Result): Result {
    const [result, refusal] = this.attempt(calls);
    if (refusal) throw refusal;
    return result;
  }

  /** Gives undefined where Dawn's only objection is a limit that the engine has raised. */
  askWithinDefaults<Result>(calls: (dawn: GPUDevice) => Result): Result | undefined {
    const [result, refusal] = this.attempt(calls);
    if (refusal && !BEYOND_DEFAULT_LIMITS.test(refusal.message)) throw refusal;
    return refusal ? undefined : result;
  }

  /** `key` holds all that Dawn's answer depends on. What it has accepted once is not put to it again. */
  askOnce(key: string, calls: (dawn: GPUDevice) => unknown): void {
    if (this.accepted.has(key)) return;
    this.ask(calls);
    this.accepted.add(key);
  }

  askEncoderOnce(key: string, record: (encoder: GPUCommandEncoder, dawn: GPUDevice) => void): void {
    this.askOnce(key, (dawn) => {
      const encoder = dawn.createCommandEncoder();
      record(encoder, dawn);
      encoder.finish();
    });
  }

  checkLimit(what: string, value: number, limit: LimitName): void {
    if (value > this.limits[limit]) {
      throw new Invalid(`${what} (${value}) exceeds the device's ${limit} limit (${this.limits[limit]}).`);
    }
  }
}

/** Converts an argument as WebIDL does for WebGPU's sizes, offsets and counts. */
export function unsigned(value: number): number {
  const whole = Math.trunc(value);
  if (whole >= 0 && whole <= Number.MAX_SAFE_INTEGER) return whole;
  throw new TypeError(`${value} is out of range for a WebGPU size, offset or count.`);
}
