// The processes that a program starts. It leads a session and a process group on every system but Windows.
import type { ChildProcess } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

export const HAS_SESSIONS = process.platform !== 'win32';

const POLL_MS = 20;

export function killWithDescendants({ pid }: ChildProcess): void {
  if (pid === undefined) return;
  for (const target of HAS_SESSIONS ? [-pid, ...survivorsOf(pid)] : [pid]) signal(target, 'SIGKILL');
}

/** Whether the processes that outlived the program have all ended within the time. */
export async function descendantsEnd({ pid }: ChildProcess, withinMs: number): Promise<boolean> {
  const deadline = performance.now() + withinMs;
  while (HAS_SESSIONS && pid !== undefined && survivorsOf(pid).length > 0) {
    if (performance.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}

/**
 * Targets for `kill`. Linux can list the session, which holds the groups that `timeout` and `mpirun` make too. Zombies
 * do not count: in a container whose first process reaps no orphans, they stay for ever.
 */
function survivorsOf(leader: number): number[] {
  if (process.platform !== 'linux') return signal(-leader, 0) ? [-leader] : [];
  const livingMember = new RegExp(String.raw`\) [^ZX] \d+ \d+ ${leader} `);
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && livingMember.test(statusOf(pid)));
}

/** False if the target has ended. */
function signal(target: number, name: 'SIGKILL' | 0): boolean {
  try {
    return process.kill(target, name);
  } catch {
    return false;
  }
}

function statusOf(pid: number): string {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'latin1');
  } catch {
    // It has just ended.
    return '';
  }
}
