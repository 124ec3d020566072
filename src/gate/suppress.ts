// Applying suppressions to finished scenarios, and counting how much each one matched.
import type { Finding, ScenarioReport, Suppression } from '../diagnose/report.js';
import type { Config } from './config.js';
import { rejudged, withProblems } from './rejudge.js';
import { commentRules, configRules } from './rules.js';

/** `uses` has an entry for each suppression that could have applied. Give them to `tallySuppressions`. */
export function suppress(given: ScenarioReport, config: Config): { scenario: ScenarioReport; uses: Suppression[] } {
  const comments = commentRules(given);
  const rules = [...comments.rules, ...configRules(config, given.name)].map((rule) => ({
    ...rule,
    matched: given.findings.filter((finding) => rule.suppression.kinds.includes(finding.kind) && rule.covers(finding)),
  }));
  const findings: Finding[] = [];
  const suppressed: Finding[] = [];
  for (const finding of given.findings) {
    const suppression = rules.find(({ matched }) => matched.includes(finding))?.suppression.reason;
    if (suppression === undefined) findings.push(finding);
    else if (mayPartRuns(finding, given)) findings.push({ ...finding, suppression, overruled: true });
    else suppressed.push({ ...finding, suppression });
  }
  const checked = given.coverage.races !== 'off' && given.problems.length === 0;
  return {
    scenario: withProblems(
      suppressed.length > 0 ? rejudged({ ...given, findings, suppressed }) : { ...given, findings },
      comments.problems,
    ),
    uses: rules.map(({ suppression, matched }) => ({
      ...suppression,
      matches: matched.length,
      stale: checked && matched.length === 0,
    })),
  };
}

/** A suppression excuses a finding, never runs that differ. Where the cause is unknown, any error may be it. */
function mayPartRuns({ severity, reductions, explains }: Finding, { variants, findings }: ScenarioReport): boolean {
  const differing = variants.filter(
    ({ reduction, control, distinct }) => !control && distinct > 1 && reductions.includes(reduction),
  );
  return (
    severity === 'error' &&
    differing.some(
      ({ reduction }) => explains.includes(reduction) || !findings.some((other) => other.explains.includes(reduction)),
    )
  );
}

/** Adds up the uses of each suppression. It is stale only if it was so everywhere. */
export function tallySuppressions(uses: readonly Suppression[]): Suppression[] {
  const tally = new Map<string, Suppression>();
  for (const use of uses) {
    const key = JSON.stringify([use.file, use.line, use.entry]);
    const { matches = 0, stale = true } = tally.get(key) ?? {};
    tally.set(key, { ...use, matches: matches + use.matches, stale: stale && use.stale });
  }
  return [...tally.values()];
}
