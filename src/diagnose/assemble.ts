// Putting a report together: the order of its findings, its verdicts, and the parts that stand for nothing checked.
import type { Site } from '../base/source.js';
import { FINDING_KINDS, worstVerdict } from '../base/verdict.js';
import { VERSION } from '../base/version.js';
import type { Coverage, Finding, Report, ReportVerdict, ScenarioReport, Suppression } from './report.js';

/** Where it is at fault, then what explains it. */
export function placesOf(finding: Finding): Site[] {
  return 'context' in finding ? [...finding.sites, ...finding.context] : finding.sites;
}

/** Errors first, in order of precedence. */
export function rankOf({ kind, severity }: Finding): number {
  return FINDING_KINDS.indexOf(kind) + (severity === 'error' ? 0 : FINDING_KINDS.length);
}

/** A fault outranks what could not be checked, which outranks a pass. */
function combinedVerdict(verdicts: readonly ReportVerdict[]): ReportVerdict {
  const worst = worstVerdict(verdicts.filter((verdict) => verdict !== 'unchecked'));
  return worst === 'reproducible' && verdicts.includes('unchecked') ? 'unchecked' : worst;
}

export function scenarioVerdict({ findings, problems }: Pick<ScenarioReport, 'findings' | 'problems'>): ReportVerdict {
  const errors = findings.filter(({ severity }) => severity === 'error').map(({ kind }) => kind);
  return combinedVerdict(problems.length > 0 ? [...errors, 'unchecked'] : errors);
}

export function reportOf(scenarios: ScenarioReport[], suppressions: Suppression[] = []): Report {
  const verdict = combinedVerdict(scenarios.map((scenario) => scenario.verdict));
  return { schema: 1, detcheck: VERSION, verdict, scenarios, suppressions };
}

export function emptyCoverage(): Coverage {
  return {
    dispatches: 0,
    checked: 0,
    races: 'off',
    partial: 0,
    kernels: { checked: 0, total: 0 },
    classes: { checked: 0, total: 0 },
    unexecutedLines: [],
    unrepeatedBarrierLoops: [],
    renderPasses: 0,
    untypedOutputs: [],
  };
}

/** For a scenario that could not be run at all. */
export function failedScenario(
  about: Pick<ScenarioReport, 'name' | 'path' | 'params' | 'seed'>,
  problem: string,
): ScenarioReport {
  return {
    ...about,
    verdict: 'unchecked',
    workers: 0,
    seconds: 0,
    variants: [],
    findings: [],
    coverage: emptyCoverage(),
    problems: [problem],
  };
}
