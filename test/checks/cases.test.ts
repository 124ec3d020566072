// Every race case, one launch at a time.
import { expect, test } from 'vitest';
import { verdictOf } from '../../src/base/verdict.js';
import { checkLaunch } from '../../src/engine/checks/index.js';
import { subjectOf } from '../../src/engine/checks/subject.js';
import { describeLaunchFinding } from '../../src/report/launch-findings.js';
import { CASE_NAMES, readCase } from './cases.js';

/** Where one launch alone cannot give the run's verdict. */
const LAUNCH_VERDICTS: Record<string, string> = { 'append-then-count': 'order-dependent' };
const DISCARDED_LOADS = ['unused-overread'];

test.each(CASE_NAMES)('%s', (name) => {
  const { launches, expected, lines } = readCase(name);
  const findings = launches.flatMap((launch) => {
    const before = structuredClone(launch);
    const check = checkLaunch(launch, { seed: 1, witnesses: true });
    expect(launch).toEqual(before);
    subjectOf(launch).plain(32).run(launch);
    return check.findings;
  });

  if (name in LAUNCH_VERDICTS) return expect(verdictOf(findings)).toBe(LAUNCH_VERDICTS[name]);
  if (expected === 'clean') {
    const warnings = DISCARDED_LOADS.includes(name) ? [{ kind: 'out-of-bounds', severity: 'warning' }] : [];
    return expect(findings).toMatchObject(warnings);
  }
  expect(verdictOf(findings)).toBe(expected === 'same-value' ? 'reproducible' : expected);
  const blamed = findings.flatMap(({ kind, sites }) => (kind === expected ? sites.map(({ line }) => line) : []));
  expect([...new Set(blamed)].sort((a, b) => a - b)).toEqual(lines);
  expect(JSON.parse(JSON.stringify(findings))).toEqual(findings);
  for (const finding of findings) {
    const words = describeLaunchFinding(finding);
    expect(words.siteLabels).toHaveLength(finding.sites.length + finding.context.length);
    expect(JSON.stringify(words)).not.toMatch(/undefined|null|""/);
  }
});
