// The worker's side of a pool: a task's error travels as data.
import { type ErrorData, errorData } from '../base/errors.js';

export type Outcome<Result> = { result: Result } | { error: ErrorData };

/** Makes a worker's default export. */
export function taskHandler<Task, Result>(
  handle: (task: Task) => Result | Promise<Result>,
): (task: Task) => Promise<Outcome<Result>> {
  return async (task) => {
    try {
      return { result: await handle(task) };
    } catch (error) {
      return { error: errorData(error) };
    }
  };
}
