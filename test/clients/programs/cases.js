// Runs the cases named on the command line, or all of them. With ANSWERS set, writes their results to that file.
import { writeFileSync } from 'node:fs';

/** The same values in every run, between -1 and 1. */
export function noise(length, seed = 1) {
  return Float32Array.from({ length }, (_, index) => Math.sin(index * 12.9898 + seed * 78.233));
}

export async function runCases(cases) {
  const answers = {};
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(cases)) {
    answers[name] = Array.from(await cases[name](), Number);
  }
  if (process.env.ANSWERS) writeFileSync(process.env.ANSWERS, JSON.stringify(answers));
}
