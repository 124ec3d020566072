// What detcheck asks of one run of a program, and how that reaches each of its processes and threads.
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { ownFile, PACKAGE_ROOT } from '../base/version.js';
import type { RunSettings } from '../device/cpu/controls.js';
import type { OpenOptions } from '../device/open.js';
import type { TraceOptions } from '../trace/types.js';

export interface Order {
  open: OpenOptions;
  cpu: RunSettings;
  /** Every device gets the same, and counts its dispatches by itself. */
  trace?: TraceOptions;
  /** Asks for the bytes that are read back, except those with these digests, which detcheck already holds. */
  keepValues?: { except: ReadonlySet<string> };
}

/** Names the run's folder, which holds the order and receives a journal from each device. */
export const ORDER_VARIABLE = 'DETCHECK_RUN';

const PRELOAD = `--require ${JSON.stringify(ownFile('exec/guest/preload'))}`;

export function writeOrder(folder: string, order: Order): void {
  writeFileSync(join(folder, 'order'), serialize(order));
}

export function readOrder(folder: string): Order {
  return deserialize(readFileSync(join(folder, 'order')));
}

/** What to add to `env` so that a Node process takes part in the run. */
export function guestEnvironment(folder: string, { NODE_OPTIONS = '' }: NodeJS.ProcessEnv): Record<string, string> {
  const options = NODE_OPTIONS.includes(PRELOAD) ? NODE_OPTIONS : `${PRELOAD} ${NODE_OPTIONS}`;
  return { [ORDER_VARIABLE]: folder, NODE_OPTIONS: options, DETCHECK_PRELOAD: PRELOAD };
}

/** For the command itself, whose shell scripts also find a `node` that puts the preload back. */
export function commandEnvironment(folder: string): Record<string, string> {
  const { PATH } = process.env;
  const added = guestEnvironment(folder, process.env);
  if (process.platform === 'win32' || !PATH) return added;
  return { ...added, PATH: join(PACKAGE_ROOT, 'bin', 'path') + delimiter + PATH };
}
