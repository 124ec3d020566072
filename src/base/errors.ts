// The three ways in which detcheck can fail to check. Each ends in exit code 2, never in a pass.

/** A failure whose message is all that the user needs: it is shown without a stack trace. */
export class DetcheckError extends Error {
  override name = 'DetcheckError';
}

/** The user's option, file or program is wrong. */
export class InputError extends DetcheckError {
  override name = 'InputError';
}

/** The input is valid, but uses a feature or a size that detcheck does not handle. */
export class UnsupportedError extends DetcheckError {
  override name = 'UnsupportedError';
}

/** The program under test did not finish: it threw, crashed, timed out or lost its device. */
export class RunError extends DetcheckError {
  override name = 'RunError';
}

/** An error as plain data, since its class does not survive the trip to another thread or process. */
export interface ErrorData {
  name: string;
  message: string;
}

/** Only detcheck's own bugs keep their stack. */
export function errorData(error: unknown): ErrorData {
  if (error instanceof DetcheckError) return { name: error.name, message: error.message };
  if (isFromEnvironment(error)) return { name: 'RunError', message: `The system refused: ${error.message}.` };
  return { name: 'Error', message: `internal error: ${error instanceof Error ? error.stack : error}` };
}

/** A system call that failed, or memory that ran out. */
function isFromEnvironment(error: unknown): error is Error {
  return error instanceof Error && ('syscall' in error || /allocation failed/i.test(error.message));
}

export function errorFrom({ name, message }: ErrorData): DetcheckError {
  const Kind = [InputError, UnsupportedError].find((kind) => kind.name === name) ?? RunError;
  return Object.assign(new Kind(message), { name });
}

/** A bug in detcheck. */
export function internalError(message: string): Error {
  return new Error(`internal error: ${message}`);
}

/** Makes the compiler find a missing case. */
export function unreachable(value: never): never {
  throw internalError(`unhandled case ${JSON.stringify(value)}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
