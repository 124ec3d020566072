// Timing and tables for the benchmark suites.
import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';

/** Python's `resource` module is the one way to learn a child's peak memory that every GPU host has. */
const MEASURE = `import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(code, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)`;

export interface Cost {
  seconds: number;
  /** The peak of the largest process. */
  megabytes: number;
}

/** Runs Node with `args`. */
export function timeCommand(args: readonly string[], exitCodes = [0]): Cost {
  return timeProgram([process.execPath, ...args], exitCodes);
}

export function timeProgram(command: readonly string[], exitCodes = [0], cwd = tmpdir()): Cost {
  const { stdout, stderr } = spawnSync('python3', ['-c', MEASURE, ...command], {
    cwd,
    encoding: 'utf8',
  });
  const [code, seconds, megabytes] = stdout.split(' ').map(Number);
  if (!exitCodes.includes(code) || !seconds) throw new Error(`${command.join(' ')} failed:\n${stderr}`);
  return { seconds, megabytes };
}

const LONG_SECONDS = 10;

/** The median time and the greatest memory of three runs, or of one that is long. */
export function sampleProgram(...args: Parameters<typeof timeProgram>): Cost {
  const costs = [timeProgram(...args)];
  while (costs.length < 3 && costs[0].seconds < LONG_SECONDS) costs.push(timeProgram(...args));
  return {
    seconds: median(costs.map(({ seconds }) => seconds)),
    megabytes: Math.max(...costs.map(({ megabytes }) => megabytes)),
  };
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** The median wall time of `work` in milliseconds, after `warmups` untimed calls. */
export async function timeMs(work: () => unknown, { samples = 5, warmups = 1 } = {}): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < warmups + samples; round++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return median(times.slice(warmups));
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

export type Row = (string | number)[];

/** Prints a Markdown table, with numbers to three significant digits. */
export function printTable(header: readonly string[], rows: readonly Row[]): void {
  const cell = (value: string | number): string => (typeof value === 'number' ? `${+value.toPrecision(3)}` : value);
  for (const row of [header, header.map(() => '---'), ...rows]) console.log(`| ${row.map(cell).join(' | ')} |`);
  console.log();
}
