// Bringing a scenario's verdicts and the order of its findings up to date, after findings were added or taken away.
import { verdictOf } from '../base/verdict.js';
import { rankOf, scenarioVerdict } from '../diagnose/assemble.js';
import type { ScenarioReport } from '../diagnose/report.js';

export function rejudged(scenario: ScenarioReport): ScenarioReport {
  const findings = scenario.findings.toSorted((a, b) => rankOf(a) - rankOf(b));
  const variants = scenario.variants.map((variant) => {
    const own = findings
      .filter(({ reductions }) => reductions.includes(variant.reduction))
      .map(({ kind, severity, control }) => ({ kind, severity: control ? ('error' as const) : severity }));
    return { ...variant, verdict: verdictOf(own) };
  });
  return { ...scenario, variants, findings, verdict: scenarioVerdict(scenario) };
}

export function withProblems(scenario: ScenarioReport, problems: readonly string[]): ScenarioReport {
  const troubled = { ...scenario, problems: [...scenario.problems, ...problems] };
  return { ...troubled, verdict: scenarioVerdict(troubled) };
}
