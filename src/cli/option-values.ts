// Parsers for the values of options, in the form that commander takes.
import { InvalidArgumentError } from 'commander';

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

export function positiveNumber(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('It must be a positive number.');
  return Number(text);
}

/** Collects `--set name=value`. */
export function setting(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const match = /^([^=]+)=(.*)$/s.exec(text);
  if (!match) throw new InvalidArgumentError('It must be name=value.');
  return { ...earlier, [match[1].trim()]: match[2] };
}

export function commaList(text: string): string[] {
  return text.split(',').map((item) => item.trim());
}

/** Collects an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
