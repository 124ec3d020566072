// Small pieces of wording that every part of a report uses.
import { displayPath } from '../base/paths.js';
import type { CallSite } from '../base/source.js';
import type { DispatchRef } from '../base/verdict.js';

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? noun : plural}`;
}

export function listed(items: readonly unknown[]): string {
  return new Intl.ListFormat('en-GB').format(items.map(String));
}

/** `a, b, c and 5 more`. */
export function firstFew(names: readonly string[], most = 8): string {
  const more = names.length > most ? [`${names.length - most} more`] : [];
  return listed([...names.slice(0, most), ...more]);
}

/** `size=16 steps=4`. */
export function assignments(values: Record<string, unknown>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}=${value}`)
    .join(' ');
}

/** Up to `most` of two or more items, evenly spaced from the first to the last. */
export function evenSample<Item>(items: readonly Item[], most: number): Item[] {
  const length = Math.min(items.length, most);
  return Array.from({ length }, (_, index) => items[Math.round((index * (items.length - 1)) / (length - 1))]);
}

export function describeCallSite({ file, line }: CallSite): string {
  return `${displayPath(file)}:${line}`;
}

export function describeDispatch({ step, dispatch, kernel, callSite }: DispatchRef): string {
  return `step ${step}, dispatch ${dispatch} (${kernel}${callSite ? `, from ${describeCallSite(callSite)}` : ''})`;
}

/** `3, 7-9, 12`. */
export function lineRanges(lines: readonly number[]): string {
  const ranges: [number, number][] = [];
  for (const line of lines) {
    const last = ranges.at(-1);
    if (last?.[1] === line - 1) last[1] = line;
    else ranges.push([line, line]);
  }
  return ranges.map(([from, to]) => (from === to ? `${from}` : `${from}-${to}`)).join(', ');
}
