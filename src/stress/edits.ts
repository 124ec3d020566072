// Changes to a shader's text that leave every line where it was.
import type { Span } from '../base/source.js';

export class Edits {
  private readonly changes: (Span & { text: string })[] = [];

  /** `prefix` stands for each `$` in added text, so that added names cannot meet the shader's own. */
  constructor(
    private readonly code: string,
    private readonly prefix: string,
  ) {}

  /** Texts added at one place keep the order in which they were added. */
  insert(at: number, text: string): void {
    this.replace({ start: at, end: at }, text);
  }

  replace({ start, end }: Span, text: string): void {
    const lineBreaks = this.code.slice(start, end).replace(/[^\r\n]+/g, ' ');
    this.changes.push({ start, end, text: text.replaceAll('$', this.prefix) + lineBreaks });
  }

  wrap({ start, end }: Span, before: string, after: string): void {
    this.insert(start, before);
    this.insert(end, after);
  }

  applied(): string {
    let result = '';
    let position = 0;
    for (const { start, end, text } of this.changes.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
      result += this.code.slice(position, start) + text;
      position = end;
    }
    return result + this.code.slice(position);
  }
}
