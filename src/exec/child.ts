// Running the user's command once: no shell, a time limit, the end of its output, and no process left behind.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf, RunError } from '../base/errors.js';
import { STOP_SIGNALS } from '../base/signals.js';
import { timerDelayMs } from '../base/time.js';
import { DRIVER_CHATTER } from '../device/dawn.js';
import { descendantsEnd, HAS_SESSIONS, killWithDescendants } from './descendants.js';
import { spawnPiped } from './piped.js';

export interface ChildRequest {
  /** The program and its arguments. */
  command: readonly string[];
  cwd?: string;
  /** Added to this process's environment. */
  env?: Record<string, string>;
  timeoutSeconds: number;
  /** Added to the limit, for a program that can stop by itself and say why. */
  graceSeconds?: number;
  onStdout?(chunk: Buffer): void;
  /** Kills the program. The run then fails. */
  signal?: AbortSignal;
}

export interface ChildResult {
  /** What went wrong, such as "exited with code 3". Undefined if the program succeeded. */
  failure?: string;
  /** The last lines of standard output and error together. */
  tail: string;
}

const TAIL_BYTES = 4000;
const TAIL_LINES = 20;
/** How long the processes that a program started may go on after it has ended. */
const STRAGGLER_SECONDS = 5;
/** How long the pipes may then stay open, held by a daemon in a session of its own. */
const LINGER_MS = 1000;

const running = new Set<ChildProcess>();
let interruptedBy: string | undefined;

/** Throws only if the program cannot be started, or detcheck is interrupted. */
export async function runChild({
  command,
  cwd,
  env,
  timeoutSeconds,
  graceSeconds = 0,
  onStdout,
  signal,
}: ChildRequest): Promise<ChildResult> {
  checkNotInterrupted();
  const { child, stdout, stderr } = spawnPiped(command, {
    cwd,
    env: { ...process.env, ...env },
    detached: HAS_SESSIONS,
  });
  let output = Buffer.alloc(0);
  const keepEnd = (chunk: Buffer): void => {
    output = Buffer.concat([output, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
  };
  const streams = [stdout, stderr].map((stream) => stream.on('data', keepEnd));
  if (onStdout) stdout.on('data', onStdout);

  let failure: string | undefined;
  const stop = (why: string) => (): void => {
    failure ??= why;
    killWithDescendants(child);
  };
  const cancel = stop('was stopped');
  const timer = setTimeout(
    stop(`ran past the time limit of ${timeoutSeconds} s`),
    timerDelayMs(timeoutSeconds + graceSeconds),
  );
  const closed = Promise.allSettled(streams.map((stream) => once(stream, 'close')));
  signal?.addEventListener('abort', cancel);
  if (signal?.aborted) cancel();
  watch(child);
  try {
    const [code, killedBy] = await once(child, 'exit');
    clearTimeout(timer);
    if (code !== 0) failure ??= killedBy ? `was killed by ${killedBy}` : `exited with code ${code}`;
    if (!failure && !(await descendantsEnd(child, STRAGGLER_SECONDS * 1000))) {
      failure = `neither waited for nor stopped a process that it started, which was still running ${STRAGGLER_SECONDS} s later`;
    }
    await Promise.race([closed, sleep(LINGER_MS, undefined, { ref: false })]);
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new InputError(`Cannot start "${command[0]}": ${missing ? 'there is no such program' : messageOf(error)}.`);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
    if (failure || interruptedBy) killWithDescendants(child);
    release(child);
    for (const stream of streams) stream.destroy();
  }
  checkNotInterrupted();
  const lines = output
    .toString()
    .split(/\r?\n/)
    .filter((line) => !DRIVER_CHATTER.test(line));
  return { failure, tail: lines.slice(-TAIL_LINES).join('\n') };
}

/** For example `programError(command, 'wrote no file', tail)`. */
export function programError(command: readonly string[], what: string, tail: string): RunError {
  const ending = tail ? `Its output ended with:\n${tail.replace(/^/gm, '  ')}` : 'It printed nothing.';
  return new RunError(`"${command.join(' ')}" ${what.replace(/\.?$/, '.')} ${ending}`);
}

function killAll(): void {
  running.forEach(killWithDescendants);
}

/** The terminal's signals do not reach a process group of its own, so they are passed on. */
function interrupt(signal: string): void {
  interruptedBy = signal;
  killAll();
}

function checkNotInterrupted(): void {
  if (interruptedBy) throw new RunError(`Interrupted by ${interruptedBy}.`);
}

function watch(child: ChildProcess): void {
  if (running.size === 0) listen('on');
  running.add(child);
}

function release(child: ChildProcess): void {
  running.delete(child);
  if (running.size === 0) listen('off');
}

function listen(method: 'on' | 'off'): void {
  for (const signal of STOP_SIGNALS) process[method](signal, interrupt);
  process[method]('exit', killAll);
}
