// The report as JUnit XML: a suite for each scenario, and a test for each of its variants.
import xmlbuilder from 'xmlbuilder';
import { reportOf } from '../diagnose/assemble.js';
import type { Report, ScenarioReport } from '../diagnose/report.js';
import { describeFinding } from './findings.js';
import { formatFinding, formatReport } from './text.js';

interface TestCase {
  name: string;
  /** An `error` is something that could not be checked. */
  fault?: { tag: 'failure' | 'error'; type: string; message: string; text: string };
}

export function formatJunit(report: Report): string {
  const suites = report.scenarios.map((scenario) => ({ scenario, cases: casesOf(scenario) }));
  const root = xmlbuilder
    .create('testsuites', { encoding: 'UTF-8', invalidCharReplacement: '\uFFFD' })
    .att({ name: 'detcheck', ...countsOf(suites.flatMap(({ cases }) => cases)) });
  for (const { scenario, cases } of suites) {
    const suite = root.ele('testsuite', { name: scenario.name, ...countsOf(cases), time: scenario.seconds });
    for (const { name, fault } of cases) {
      const time = (scenario.seconds / cases.length).toFixed(3);
      const test = suite.ele('testcase', { name, classname: scenario.name, file: scenario.path, time });
      if (fault) test.ele(fault.tag, { type: fault.type, message: fault.message }, fault.text);
    }
    suite.ele('system-out', {}, formatReport(reportOf([scenario])));
  }
  return `${root.end({ pretty: true })}\n`;
}

function casesOf(scenario: ScenarioReport): TestCase[] {
  const { name, variants, findings, problems } = scenario;
  const errors = findings.filter(({ severity }) => severity === 'error');
  // A run that hangs leaves a finding, but no variant.
  const modes = new Set([...variants.map(({ reduction }) => reduction), ...errors.flatMap((each) => each.reductions)]);
  const cases = [...modes].map((mode): TestCase => {
    const own = errors.filter(({ reductions }) => reductions.includes(mode));
    const control = variants.some((variant) => variant.reduction === mode && variant.control);
    const text = own.map((finding) => formatFinding(finding, scenario)).join('\n\n');
    return {
      name: mode ? `${name} (${mode}${control ? ', control' : ''})` : name,
      fault: own[0] && { tag: 'failure', type: own[0].kind, message: describeFinding(own[0]).headline, text },
    };
  });
  if (problems.length === 0) return cases;
  const fault = { tag: 'error', type: 'unchecked', message: problems[0], text: problems.join('\n') } as const;
  return [...cases, { name: `${name} (could not check)`, fault }];
}

function countsOf(cases: readonly TestCase[]): Record<string, number> {
  const count = (tag: string): number => cases.filter(({ fault }) => fault?.tag === tag).length;
  return { tests: cases.length, failures: count('failure'), errors: count('error') };
}
