// Turning the system's file errors into messages that name the file and the cause.
import { getSystemErrorMap } from 'node:util';
import { InputError } from '../base/errors.js';

export function accessing<Result>(verb: 'read' | 'write' | 'copy', path: string, access: () => Result): Result {
  try {
    return access();
  } catch (error) {
    const cause = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw cause ? new InputError(`Cannot ${verb} ${path}: ${cause}.`) : error;
  }
}
