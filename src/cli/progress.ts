// Progress on standard error: a bar on a terminal, and elsewhere a plain line now and then.
import { SingleBar } from 'cli-progress';
import type { RunWatchers } from '../api/run.js';
import { RunError } from '../base/errors.js';
import { STOP_SIGNALS } from '../base/signals.js';

const PLAIN_INTERVAL_MS = 10_000;

/** Shows the progress of `work`, and lets a signal end it in good order. */
export async function watched<Result>(work: (watchers: RunWatchers) => Promise<Result>): Promise<Result> {
  const counts = '{name}: {value}/{total} runs{checked}';
  const bar = new SingleBar({
    format: process.stderr.isTTY ? `{bar} ${counts}` : counts,
    barsize: 24,
    barCompleteChar: '█',
    barIncompleteChar: '░',
    clearOnComplete: true,
    linewrap: true,
    noTTYOutput: true,
    notTTYSchedule: PLAIN_INTERVAL_MS,
  });
  const controller = new AbortController();
  let received: NodeJS.Signals | undefined;
  const interrupt = (signal: NodeJS.Signals): void => {
    received = signal;
    controller.abort(new RunError(`Interrupted by ${signal}.`));
  };
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  // A log needs no lines from a job that is over in a moment.
  const showAfter = performance.now() + (process.stderr.isTTY ? 0 : PLAIN_INTERVAL_MS / 2);
  let name = '';
  try {
    return await work({
      signal: controller.signal,
      onStart(started): void {
        name = started;
      },
      onProgress({ runsDone, runsTotal, launchesChecked }): void {
        if (runsTotal === 0 || performance.now() < showAfter) return;
        const checked = launchesChecked > 0 ? `, ${launchesChecked} launches race-checked` : '';
        if (!bar.isActive) bar.start(runsTotal, runsDone, { name, checked });
        bar.setTotal(runsTotal);
        bar.update(runsDone, { name, checked });
      },
      onOutput(line): void {
        if (process.stderr.isTTY) bar.stop();
        console.error(line);
      },
    });
  } finally {
    bar.stop();
    for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
    // Dying of the signal itself tells a calling shell to stop too. A library's listener would catch it instead.
    // A container's first process cannot die that way, and goes on to report the interruption.
    if (received) process.removeAllListeners(received).kill(process.pid, received);
  }
}
