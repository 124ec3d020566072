// What checking a variant's launches has found and covered so far.
import { findingKey, type LaunchCheck, type LaunchCoverage, mergeCoverage } from '../base/launch-findings.js';
import type { CheckOutcome } from '../runner/check-worker.js';
import type { KernelSource } from '../trace/types.js';
import type { Occurrence } from './investigation.js';
import type { CheckedFinding } from './report.js';

export interface LedgerEntry {
  finding: CheckedFinding;
  /** The launch that the finding describes, then up to two later ones that show it too. */
  occurrences: Occurrence[];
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
        });
      } else if (isNew && found.severity === entry.finding.severity) {
        entry.finding.launches++;
        entry.finding.count += found.count;
        entry.occurrences[Math.min(entry.occurrences.length, 2)] = occurrence;
      }
      return key;
    });
  }
}

export function isWhole({ coverage }: LaunchCheck): boolean {
  return coverage.workgroups.checked === coverage.workgroups.total;
}
