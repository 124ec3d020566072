// Timing and tables for the benchmark suites.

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

/** Prints a Markdown table, with numbers to three significant digits. */
export function printTable(header: readonly string[], rows: readonly (string | number)[][]): void {
  const cell = (value: string | number): string => (typeof value === 'number' ? `${+value.toPrecision(3)}` : value);
  for (const row of [header, header.map(() => '---'), ...rows]) console.log(`| ${row.map(cell).join(' | ')} |`);
  console.log();
}
