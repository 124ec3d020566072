// Starting a program with pipes for its output. Node's own "pipes" are sockets, and on Linux a program that opens
// /dev/stdout then fails, or loses what it writes there.
import { type ChildProcess, execFileSync, type SpawnOptions } from 'node:child_process';
import { closeSync, constants, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import spawn from 'cross-spawn';
import { makeTemporaryFolder } from '../formats/folders.js';

export interface Piped {
  child: ChildProcess;
  stdout: Readable;
  stderr: Readable;
}

interface Pipe {
  reading: number;
  writing: number;
}

/** Starting `mkfifo` takes as long as a small run, so one call serves several. */
const PIPES_AT_ONCE = 16;
const stock: Pipe[] = [];

export function spawnPiped([program, ...args]: readonly string[], options: SpawnOptions): Piped {
  if (process.platform !== 'linux') {
    const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
    return { child, stdout: child.stdout as Readable, stderr: child.stderr as Readable };
  }
  if (stock.length === 0) stock.push(...openPipes());
  const pipes = stock.splice(0, 2);
  const [stdout, stderr] = pipes.map(({ reading }) => new Socket({ fd: reading, writable: false }));
  const writingEnds = pipes.map(({ writing }) => writing);
  try {
    return { child: spawn(program, args, { ...options, stdio: ['ignore', ...writingEnds] }), stdout, stderr };
  } finally {
    for (const end of writingEnds) closeSync(end);
  }
}

function openPipes(): Pipe[] {
  const folder = makeTemporaryFolder();
  try {
    const paths = Array.from({ length: PIPES_AT_ONCE }, (_, index) => join(folder, `${index}`));
    execFileSync('mkfifo', paths);
    return paths.map((path) => ({
      reading: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK),
      writing: openSync(path, constants.O_WRONLY),
    }));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
