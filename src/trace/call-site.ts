// Finding the line of the user's program that made a WebGPU call.
import { fileURLToPath } from 'node:url';
import type { CallSite } from '../base/source.js';

const OWN_FOLDER = fileURLToPath(new URL('..', import.meta.url));
/** All that lies outside detcheck when a built-in scenario runs. */
const WORKER_POOL = /node_modules[\\/]piscina[\\/]/;

/** Stacks cost by the frame, and the user's is nearly always among the first few. */
const SHALLOW_FRAMES = 8;
const DEEP_FRAMES = 100;

const paths = new Map<string, string>();

/** Prefers the user's own code to that of a library in between. `inSource` looks a place up in its source map. */
export function callSite(inSource = (site: CallSite): CallSite => site): CallSite | undefined {
  let frames: CallSite[] = [];
  for (const limit of [SHALLOW_FRAMES, DEEP_FRAMES]) {
    frames = foreignFrames(limit);
    for (const frame of frames) {
      const site = isUsers(frame) && inSource(frame);
      if (site && isUsers(site)) return site;
    }
  }
  return frames.find(({ file }) => !WORKER_POOL.test(file));
}

function isUsers({ file }: CallSite): boolean {
  return !file.includes('node_modules');
}

function foreignFrames(limit: number): CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, frames) => frames;
  Error.stackTraceLimit = limit;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  Error.captureStackTrace(holder, callSite);
  const frames = holder.stack ?? [];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return frames.flatMap((frame) => {
    const file = pathOf(frame.getFileName() ?? 'node:');
    if (file.startsWith('node:') || file.startsWith('wasm:') || file.startsWith(OWN_FOLDER)) return [];
    return [{ file, line: frame.getLineNumber() ?? 0, column: frame.getColumnNumber() ?? 0 }];
  });
}

function pathOf(name: string): string {
  const path = paths.get(name) ?? (name.startsWith('file:') ? fileURLToPath(name) : name);
  paths.set(name, path);
  return path;
}
