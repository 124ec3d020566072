// What all objects of one device share: its validator, its error scopes and its dispatcher.
import { operationError } from '../call-arguments.js';
import { Dispatcher } from './dispatcher.js';
import { Invalid, type Validator } from './validator.js';

interface ErrorScope {
  filter: GPUErrorFilter;
  error: GPUError | null;
}

export class DeviceContext {
  readonly dispatcher = new Dispatcher();
  /** Destroying the device unmaps these. */
  readonly mappedBuffers = new Set<{ unmap(): void }>();
  /** A lost device runs nothing and reports no errors. */
  lost = false;
  private readonly scopes: ErrorScope[] = [];

  constructor(
    readonly validator: Validator,
    private readonly onUncaptured: (error: GPUError) => void,
  ) {}

  pushScope(filter: GPUErrorFilter): void {
    this.scopes.push({ filter, error: null });
  }

  popScope(): GPUError | null {
    const scope = this.scopes.pop();
    if (!scope && !this.lost) throw operationError('There is no error scope to pop.');
    return scope?.error ?? null;
  }

  raise(filter: GPUErrorFilter, error: GPUError): void {
    if (this.lost) return;
    const scope = this.scopes.findLast((candidate) => candidate.filter === filter);
    if (scope) scope.error ??= error;
    else this.onUncaptured(error);
  }

  /** Raises a broken rule as a validation error of the method `call`. Anything else is thrown on. */
  report(call: string, thrown: unknown): void {
    this.raise('validation', new GPUValidationError(describeFailure(call, thrown)));
  }

  /** The result of `work`, or undefined if it broke a rule. */
  guard<Result>(call: string, work: () => Result): Result | undefined {
    try {
      return work();
    } catch (thrown) {
      this.report(call, thrown);
      return undefined;
    }
  }
}

export function describeFailure(call: string, thrown: unknown): string {
  if (!(thrown instanceof Invalid)) throw thrown;
  return thrown.message.includes('\n - While') ? thrown.message : `${thrown.message}\n - While calling ${call}.\n`;
}
