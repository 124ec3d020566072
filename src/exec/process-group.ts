// A program and the processes that it starts, which share its process group on every system but Windows.
import type { ChildProcess } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

export const HAS_PROCESS_GROUPS = process.platform !== 'win32';

const POLL_MS = 10;

export function killGroup(leader: ChildProcess): void {
  signalGroup(leader, 'SIGKILL');
}

/** Whether the processes that outlived `leader` have all ended within the time. */
export async function groupEnds(leader: ChildProcess, withinMs: number): Promise<boolean> {
  const deadline = performance.now() + withinMs;
  while (HAS_PROCESS_GROUPS && signalGroup(leader, 0) && !holdsOnlyZombies(leader)) {
    if (performance.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}

/** False if the group has ended. */
function signalGroup({ pid }: ChildProcess, signal: 'SIGKILL' | 0): boolean {
  try {
    return pid !== undefined && process.kill(HAS_PROCESS_GROUPS ? -pid : pid, signal);
  } catch {
    return false;
  }
}

/** In a container whose first process reaps no orphans, they stay in the group for ever. */
function holdsOnlyZombies({ pid }: ChildProcess): boolean {
  if (process.platform !== 'linux') return false;
  const livingMember = new RegExp(String.raw`\) [^ZX] \d+ ${pid} `);
  return !readdirSync('/proc').some((name) => /^\d+$/.test(name) && livingMember.test(statusOf(name)));
}

function statusOf(pid: string): string {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'latin1');
  } catch {
    // It has just ended.
    return '';
  }
}
