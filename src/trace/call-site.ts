// Finding the line of the user's program that made a WebGPU call.
import { fileURLToPath } from 'node:url';
import type { CallSite } from '../base/source.js';
import { OWN_FOLDER } from '../base/version.js';

/** All that lies outside detcheck when a built-in scenario runs. */
const WORKER_POOL = /node_modules[\\/]piscina[\\/]/;

const DEEP_FRAMES = 100;
const SPARE_FRAMES = 4;

/** Stacks cost by the frame, and the user's is nearly always about as deep as it was the last time. */
let usualFrames = 8;

/** By a frame's file name. Null for Node's and detcheck's own code. */
const scripts = new Map<string, { file: string; isUsers: boolean } | null>();

/** Prefers the user's own code to that of a library in between. `inSource` looks a place up in its source map. */
export function callSite(inSource = (site: CallSite): CallSite => site): CallSite | undefined {
  let inLibrary: CallSite | undefined;
  for (const limit of [usualFrames, DEEP_FRAMES]) {
    const frames = stackFrames(limit);
    for (const [depth, frame] of frames.entries()) {
      const script = scriptOf(frame.getFileName() ?? 'node:');
      if (!script || (inLibrary && !script.isUsers)) continue;
      const running = { file: script.file, line: frame.getLineNumber() ?? 0, column: frame.getColumnNumber() ?? 0 };
      const site = script.isUsers ? inSource(running) : running;
      if (isUsers(site.file)) {
        usualFrames = depth + SPARE_FRAMES;
        return site;
      }
      inLibrary ??= site;
    }
    if (frames.length < limit) break;
    usualFrames = DEEP_FRAMES;
  }
  return inLibrary;
}

function isUsers(file: string): boolean {
  return !file.includes('node_modules');
}

function stackFrames(limit: number): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, frames) => frames;
  Error.stackTraceLimit = limit;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  Error.captureStackTrace(holder, callSite);
  const frames = holder.stack ?? [];
  Error.prepareStackTrace = prepareStackTrace;
  Error.stackTraceLimit = stackTraceLimit;
  return frames;
}

function scriptOf(name: string): { file: string; isUsers: boolean } | null {
  let script = scripts.get(name);
  if (script === undefined) {
    const file = name.startsWith('file:') ? fileURLToPath(name) : name;
    const hidden = /^(node|wasm):/.test(file) || file.startsWith(OWN_FOLDER) || WORKER_POOL.test(file);
    script = hidden ? null : { file, isUsers: isUsers(file) };
    scripts.set(name, script);
  }
  return script;
}
