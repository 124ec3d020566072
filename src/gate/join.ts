// Joining the parts of one scenario that shards ran on like adapters, and comparing their digests.
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../base/collections.js';
import { keyOf, variantsOfBoth, weightOf } from '../diagnose/findings.js';
import { firstDifference } from '../diagnose/repeats.js';
import type { Divergence, Finding, ScenarioReport, VariantReport } from '../diagnose/report.js';
import { rejudged } from './rejudge.js';

export function joinParts(parts: readonly ScenarioReport[]): ScenarioReport {
  const ran = parts.filter(({ variants }) => variants.length > 0);
  // Every part race-checks a run of its own, so the one that checked most is a lower bound for all.
  const [fullest = parts[0]] = ran.toSorted((a, b) => b.coverage.checked - a.coverage.checked);
  const all = ran.flatMap(({ variants }) => variants);
  const variants = [...groupBy(all, ({ reduction }) => reduction).values()].map(joinVariants);
  const findings = joinFindings(parts.flatMap((part) => part.findings));
  const standing = new Set(findings.map(keyOf));
  const suppressed = joinFindings(parts.flatMap((part) => part.suppressed ?? []));
  const problems = parts.flatMap((part) => part.problems);
  if (ran.some((part) => !isDeepStrictEqual(part.params, fullest.params) || part.variants.length !== variants.length)) {
    problems.push('The shards ran it with different parameters or variants, so they did not have the same code.');
  }
  return rejudged({
    ...fullest,
    workers: parts.reduce((sum, { workers }) => sum + workers, 0),
    seconds: Math.max(...parts.map(({ seconds }) => seconds)),
    variants,
    findings: [...findings, ...variants.flatMap((variant) => acrossShards(variant, findings))],
    suppressed: suppressed.filter((finding) => !standing.has(keyOf(finding))),
    sources: Object.assign({}, ...parts.map(({ sources }) => sources)),
    problems: [...new Set(problems)],
  });
}

function joinVariants(parts: readonly VariantReport[]): VariantReport {
  const byDigest = groupBy(
    parts.flatMap((part) => part.results),
    ({ digest }) => digest,
  );
  const results = [...byDigest].map(([digest, alike]) => ({ digest, runs: alike.flatMap(({ runs }) => runs) }));
  // A part whose own runs differed has found out why.
  const telling = parts.find(({ distinct }) => distinct > 1) ?? parts[0];
  return {
    ...telling,
    runs: parts.reduce((sum, { runs }) => sum + runs, 0),
    distinct: results.length,
    digest: results.length === 1 ? results[0].digest : null,
    results,
    digests: parts[0].digests,
    firstDivergence: telling.firstDivergence ?? partingOf(parts),
    baseline: results.length === 1 ? telling.baseline : undefined,
  };
}

function partingOf([first, ...others]: readonly VariantReport[]): Divergence | null {
  const [earliest] = others
    .filter(({ digest }) => digest !== first.digest)
    .map(({ digests }) => firstDifference(first.digests, digests))
    .sort((a, b) => a.step - b.step);
  return earliest ? { step: earliest.step, dispatch: null, buffer: earliest.name, index: null } : null;
}

function joinFindings(findings: readonly Finding[]): Finding[] {
  const joined = new Map<string, Finding>();
  for (const finding of findings) {
    const known = joined.get(keyOf(finding)) ?? finding;
    joined.set(keyOf(finding), {
      ...(weightOf(finding) > weightOf(known) ? finding : known),
      ...variantsOfBoth(known, finding),
    });
  }
  return [...joined.values()];
}

/** Shards that each agree with themselves, but not with each other. */
function acrossShards({ reduction, control, firstDivergence }: VariantReport, findings: readonly Finding[]): Finding[] {
  const explained = findings.some(({ severity, explains }) => severity === 'error' && explains.includes(reduction));
  if (!firstDivergence || control || explained) return [];
  return [
    {
      kind: 'unexplained',
      severity: 'error',
      sites: [],
      origin: 'shards',
      checked: false,
      divergence: firstDivergence,
      reductions: [reduction],
      explains: [reduction],
    },
  ];
}
