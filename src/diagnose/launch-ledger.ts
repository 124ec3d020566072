// What checking a variant's launches has found and covered so far.
import { findingKey, type LaunchCheck, type LaunchCoverage, mergeCoverage } from '../base/launch-findings.js';
import type { CheckOutcome } from '../runner/check-worker.js';
import type { KernelSource } from '../trace/types.js';
import type { Occurrence } from './investigation.js';
import type { CheckedFinding } from './report.js';

const FIRST_OCCURRENCES = 4;
const MOST_OCCURRENCES = 16;

export interface LedgerEntry {
  finding: CheckedFinding;
  /** The launch that the finding describes, then some later ones that show it too, and the latest. */
  occurrences: Occurrence[];
  /** The ids of the kernels that show it: entry points and overrides can share a line. */
  kernels: Set<string>;
}

export class LaunchLedger {
  readonly entries = new Map<string, LedgerEntry>();
  readonly kernels = new Map<string, { source: KernelSource; coverage: LaunchCoverage }>();
  /** Whether each checked dispatch was checked whole. */
  readonly dispatches = new Map<number, boolean>();
  /** Why a kernel could not be checked, by its id. */
  readonly refusals = new Map<string, string>();

  /** Returns the keys of the launch's findings. */
  add(occurrence: Occurrence, outcome: CheckOutcome): string[] {
    const { kernel, at } = occurrence.launch;
    if ('unsupported' in outcome) {
      this.refusals.set(kernel.id, outcome.unsupported);
      return [];
    }
    const known = this.kernels.get(kernel.id)?.coverage;
    this.kernels.set(kernel.id, {
      source: kernel,
      coverage: known ? mergeCoverage(known, outcome.coverage) : outcome.coverage,
    });
    const isNew = !this.dispatches.has(at.dispatch);
    this.dispatches.set(at.dispatch, isWhole(outcome) || this.dispatches.get(at.dispatch) === true);
    return outcome.findings.map((found) => {
      const key = findingKey(found);
      const entry = this.entries.get(key);
      if (!entry || (found.severity === 'error' && entry.finding.severity !== 'error')) {
        this.entries.set(key, {
          finding: { ...found, at, launches: (entry?.finding.launches ?? 0) + 1 },
          occurrences: [occurrence],
          kernels: new Set(),
        });
      } else if (isNew && found.severity === entry.finding.severity) {
        entry.finding.launches++;
        entry.finding.count += found.count;
        keep(entry.occurrences, occurrence);
      }
      const kept = this.entries.get(key);
      if (kept?.finding.severity === found.severity) kept.kernels.add(kernel.id);
      return key;
    });
  }

  /** The ids of the kernels that have an error. */
  faultyKernels(): Set<string> {
    const errors = [...this.entries.values()].filter(({ finding }) => finding.severity === 'error');
    return new Set(errors.flatMap(({ kernels }) => [...kernels]));
  }
}

/** One kernel may serve several ends, of which only one reaches an output, so launches on other buffers are kept too. */
function keep(occurrences: Occurrence[], latest: Occurrence): void {
  const last = occurrences.length - 1;
  const isRepeat = occurrences.findIndex(({ launch }) => launch.command === occurrences[last].launch.command) < last;
  if (last >= FIRST_OCCURRENCES && (isRepeat || occurrences.length >= MOST_OCCURRENCES)) occurrences.pop();
  occurrences.push(latest);
}

function isWhole({ coverage }: LaunchCheck): boolean {
  return coverage.workgroups.checked === coverage.workgroups.total;
}
