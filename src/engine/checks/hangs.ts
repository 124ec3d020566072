// Findings for waits that only another invocation could end.
import type { HangFinding } from '../../base/launch-findings.js';
import type { Found, Trial, Trials } from './trials.js';

export function findHangs(trials: Trials, trial: Trial): Found[] {
  const { census, siteOf } = trials.subject;
  return trial.waits.map(({ loop, polls, workgroup, lane, endedBy }) => {
    const polled = census.sites.find(({ span }) => span.start === polls[0]?.start);
    const finding: HangFinding = {
      kind: 'hang',
      severity: 'error',
      sites: (polls.length > 0 ? polls : [loop]).map(siteOf),
      context: polls.length > 0 ? [siteOf(loop)] : [],
      count: 1,
      variable: polled?.variable.name ?? null,
      invocation: trials.invocation(workgroup, lane),
      endedBy: endedBy === 'nothing' ? 'nothing' : 'other',
    };
    return { finding };
  });
}
