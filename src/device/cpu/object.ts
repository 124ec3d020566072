// What WebGPU objects have in common: a label, a device, and validity.
import { UnsupportedError } from '../../base/errors.js';
import type { DeviceContext } from './context.js';
import { Invalid } from './validator.js';

/** The members that a class must have to stand for a WebGPU interface. */
export type Members<Interface> = Record<Exclude<keyof Interface, '__brand'>, unknown>;

export abstract class CpuObject {
  label: string;
  /** False if creating the object broke a rule. Using it then breaks another. */
  valid = true;

  constructor(
    readonly context: DeviceContext,
    descriptor?: GPUObjectDescriptorBase,
  ) {
    this.label = descriptor?.label ?? '';
  }

  get kind(): string {
    return this.constructor.name.replace('Cpu', '');
  }

  get [Symbol.toStringTag](): string {
    return `GPU${this.kind}`;
  }

  toString(): string {
    return `[${this.kind} ${this.label ? `"${this.label}"` : '(unlabeled)'}]`;
  }

  /** Runs the checks of a creating call. The object is valid if they pass. */
  protected create<Result>(checks: () => Result): Result | undefined {
    try {
      return checks();
    } catch (thrown) {
      this.valid = false;
      this.context.report(`create${this.kind} for ${this}`, thrown);
      return undefined;
    }
  }
}

/** Memory that commands use. It can be destroyed or mapped between recording and submit. */
export abstract class CpuResource extends CpuObject {
  destroyed = false;

  checkAvailable(): void {
    if (this.destroyed) throw new Invalid(`${this} is used while destroyed.`);
  }
}

/** An argument as the engine's own class, provided that it is valid and belongs to this device. */
export function usable<Own extends CpuObject>(
  context: DeviceContext,
  type: abstract new (...args: never[]) => Own,
  value: unknown,
): Own {
  if (!(value instanceof type)) throw new TypeError(`Expected a ${type.name.replace('Cpu', 'GPU')} of the CPU engine.`);
  if (value.context !== context) throw new Invalid(`${value} belongs to another device.`);
  if (!value.valid) throw new Invalid(`${value} is invalid due to a previous error.`);
  return value;
}

export function refuse(what: string): never {
  throw new UnsupportedError(`The CPU engine does not support ${what}. Use --engine gpu.`);
}
