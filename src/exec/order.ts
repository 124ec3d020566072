// What detcheck asks of one run of a program, and how that reaches each of its processes and threads.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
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
const WRAPPER_FOLDER = join(PACKAGE_ROOT, 'bin', 'path');
const HAS_BASH = existsSync('/bin/bash');

export function writeOrder(folder: string, order: Order): void {
  writeFileSync(join(folder, 'order'), serialize(order));
}

export function readOrder(folder: string): Order {
  return deserialize(readFileSync(join(folder, 'order')));
}

/** What to add to `env` so that a Node process takes part in the run, even if a script replaces its NODE_OPTIONS. */
export function guestEnvironment(folder: string, env: NodeJS.ProcessEnv): Record<string, string> {
  const { NODE_OPTIONS = '', PATH } = env;
  const lacksWrapper = HAS_BASH && PATH && !PATH.split(delimiter).includes(WRAPPER_FOLDER);
  return {
    [ORDER_VARIABLE]: folder,
    DETCHECK_PRELOAD: PRELOAD,
    NODE_OPTIONS: NODE_OPTIONS.includes(PRELOAD) ? NODE_OPTIONS : `${PRELOAD} ${NODE_OPTIONS}`,
    ...(lacksWrapper && { PATH: WRAPPER_FOLDER + delimiter + PATH }),
  };
}
