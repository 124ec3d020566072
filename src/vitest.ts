// `import 'detcheck/vitest'` adds `toBeReproducible` and `toBeRaceFree` to `expect`.
import { fileURLToPath } from 'node:url';
import { expect, type MatcherState } from 'vitest';
import type { RunOptions } from './api/options.js';
import { run } from './api/run.js';
import { InputError, RunError } from './base/errors.js';
import type { FindingKind } from './base/verdict.js';
import type { Report } from './diagnose/report.js';
import { formatReport } from './report/text.js';

declare module 'vitest' {
  // biome-ignore lint/suspicious/noExplicitAny: it must repeat vitest's own declaration.
  interface Matchers<T = any> {
    /** Passes when `detcheck run` on this scenario would. */
    toBeReproducible(options?: RunOptions): Promise<T>;
    /** Passes when no access races or is out of bounds. Runs may still differ, as with atomics. */
    toBeRaceFree(options?: RunOptions): Promise<T>;
  }
}

interface MatcherResult {
  pass: boolean;
  message(): string;
}

/** A store out of bounds may land on any element of its buffer, so it can race with anything. */
const RACY_KINDS: readonly FindingKind[] = ['race', 'same-value', 'out-of-bounds'];

expect.extend({
  async toBeReproducible(scenario: unknown, options: RunOptions = {}): Promise<MatcherResult> {
    const report = await runInTest(this, scenario, options);
    return judged(report, 'reproducible', report.verdict !== 'reproducible' && report.verdict !== 'unchecked');
  },

  async toBeRaceFree(scenario: unknown, options: RunOptions = {}): Promise<MatcherResult> {
    if (options.races === 'off') throw new InputError('toBeRaceFree cannot work with race checks off.');
    const report = await runInTest(this, scenario, { repeat: 2, ...options });
    const errors = report.scenarios.flatMap(({ findings }) => findings).filter(({ severity }) => severity === 'error');
    const racy = errors.some(({ kind }) => RACY_KINDS.includes(kind));
    return judged(report, 'race-free', racy);
  },
});

/** A test that forgets its `await` would pass whatever the verdict, and one that times out would leave the run going. */
async function runInTest({ task }: MatcherState, scenario: unknown, options: RunOptions): Promise<Report> {
  const controller = new AbortController();
  let settled = false;
  task?.context.onTestFinished(() => {
    if (settled) return;
    controller.abort(new RunError('The test ended before detcheck did. Await the matcher, and give the test time.'));
    throw controller.signal.reason;
  });
  try {
    return await run(pathsOf(scenario), options, { signal: controller.signal });
  } finally {
    settled = true;
  }
}

function pathsOf(scenario: unknown): string[] {
  return [scenario].flat().map((each) => {
    if (each instanceof URL) return fileURLToPath(each);
    if (typeof each === 'string') return each;
    throw new InputError('Give `expect` the path or URL of a scenario, or a list of them. It runs in another process.');
  });
}

/** What could not be checked is thrown, so that `.not` cannot turn it into a pass. */
function judged(report: Report, quality: string, faulty: boolean): MatcherResult {
  const names = report.scenarios.map(({ name }) => name).join(', ');
  const text = formatReport(report);
  if (!faulty && report.scenarios.some(({ problems }) => problems.length > 0))
    throw new RunError(`Could not check whether ${names} is ${quality}.\n\n${text}`);
  return { pass: !faulty, message: () => `Expected ${names} ${faulty ? 'to' : 'not to'} be ${quality}.\n\n${text}` };
}
