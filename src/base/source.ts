// Places in shader and host source.

/** UTF-16 offsets into a shader's code; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

/** A place in a shader. Lines and columns count from 1. */
export interface Site {
  file: string;
  line: number;
  column: number;
  /** How many characters of the line to underline. */
  length: number;
  /** The whole line. */
  text: string;
}

/** The place in host code that made a WebGPU call. */
export interface CallSite {
  file: string;
  line: number;
  column: number;
}

export function siteOf(file: string, code: string, span: Span): Site {
  const before = code.slice(0, span.start).split(/\r\n|\r|\n/);
  const head = before[before.length - 1];
  const tail = /^[^\r\n]*/.exec(code.slice(span.start))?.[0] ?? '';
  return {
    file,
    line: before.length,
    column: head.length + 1,
    length: Math.max(1, Math.min(span.end - span.start, tail.length)),
    text: head + tail,
  };
}
