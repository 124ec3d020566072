// Running a job in a process of its own. A driver's crash takes every thread with it, and must still end in a report.
import { fork } from 'node:child_process';
import { createInterface } from 'node:readline';
import { addIfNew } from '../base/collections.js';
import { errorData, errorFrom, RunError } from '../base/errors.js';
import { DRIVER_CHATTER } from '../device/dawn.js';
import type { Progress } from '../diagnose/investigation.js';
import type { Outcome } from '../runner/task.js';

export interface Watchers {
  onProgress?(progress: Progress): void;
  /** Gets what the scenario prints, each distinct line once. */
  onOutput?(line: string): void;
  /** Ends the job and its process. */
  signal?: AbortSignal;
}

type Message<Result> = { progress: Progress } | Outcome<Result>;

export const PROGRESS_INTERVAL_MS = 100;
const DISTINCT_LINES = 1000;
const TAIL_LINES = 12;
const LINGER_MS = 200;
const OUT_OF_MEMORY = /\bOOM\b|out of memory|bad_alloc/;

/** `entry` is a module that calls `serve`. When this settles, the process is gone. */
export function supervise<Job, Result>(
  entry: string,
  job: Job,
  { onProgress, onOutput, signal }: Watchers,
): Promise<Result> {
  const child = fork(entry, {
    execArgv: [],
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    serialization: 'advanced',
    signal,
    killSignal: 'SIGKILL',
  });
  const seen = new Set<string>();
  let tail: string[] = [];
  for (const input of [child.stdout, child.stderr]) {
    if (!input) continue;
    createInterface({ input }).on('line', (line) => {
      if (DRIVER_CHATTER.test(line)) return;
      tail = [...tail, line].slice(-TAIL_LINES);
      if (seen.size < DISTINCT_LINES && addIfNew(seen, line)) onOutput?.(line);
    });
  }
  return new Promise((resolve, reject) => {
    let last: Outcome<Result> | undefined;
    child.on('message', (message: Message<Result>) => {
      if ('progress' in message) return onProgress?.(message.progress);
      last ??= message;
      // Ending threads that hold devices can crash a driver, and nothing in that process is needed any more.
      child.kill('SIGKILL');
    });
    child.on('error', (error) => {
      if (child.pid === undefined) reject(new RunError(`Cannot start a process: ${error.message}`));
    });
    child.on('exit', (code, killedBy) => {
      // A process that the scenario started may hold the pipes open.
      const timer = setTimeout(finish, LINGER_MS);
      child.on('close', finish);
      function finish(): void {
        clearTimeout(timer);
        for (const pipe of [child.stdout, child.stderr]) pipe?.destroy();
        if (signal?.aborted) reject(signal.reason);
        else if (!last) reject(crash(killedBy ?? `exit code ${code}`, tail, onOutput !== undefined));
        else if ('error' in last) reject(errorFrom(last.error));
        else resolve(last.result);
      }
    });
    child.send(job as object, () => {});
  });
}

function crash(how: string, tail: readonly string[], tailWasShown: boolean): RunError {
  let cause = 'A driver or a worker crashed.';
  if (how === 'SIGKILL') cause = 'It was killed, perhaps for using too much memory. Try fewer --workers.';
  if (tail.some((line) => OUT_OF_MEMORY.test(line))) cause = 'It ran out of memory. Try fewer --workers.';
  const lines = [`The process that holds the device ended early (${how}). ${cause}`, ...(tailWasShown ? [] : tail)];
  return new RunError(lines.join('\n'));
}

/** The child's side. `progress` is sent as it changes. */
export function serve<Job, Result>(progress: Progress, work: (job: Job) => Promise<Result>): void {
  const send = (message: Message<Result>): unknown => process.send?.(message, undefined, undefined, () => {});
  const die = (): unknown => process.kill(process.pid, 'SIGKILL');
  process.on('disconnect', die);
  if (!process.connected) die();
  process.on('uncaughtException', (error) => send({ error: errorData(error) }));
  setInterval(() => send({ progress }), PROGRESS_INTERVAL_MS);
  process.on('message', (job: Job) => {
    work(job).then(
      (result) => send({ result }),
      (error) => send({ error: errorData(error) }),
    );
  });
}
