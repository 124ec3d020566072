// Turning the system's file errors into messages that name the file and the cause.
import { getSystemErrorMap } from 'node:util';
import { DetcheckError, InputError } from '../base/errors.js';

export function accessing<Result>(verb: 'read' | 'write' | 'copy', path: string, access: () => Result): Result {
  try {
    return access();
  } catch (error) {
    const cause = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw cause ? new InputError(`Cannot ${verb} ${path}: ${cause}.`) : error;
  }
}

/** The result of `work`, unless a file is not what it seemed to be. */
export async function ifReadable<Result>(work: () => Result | Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof DetcheckError) return undefined;
    throw error;
  }
}
