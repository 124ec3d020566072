// From each variant's evidence to the scenario's findings: gated, placed in files, merged, and saved as reproducers.
import { join } from 'node:path';
import { findingKey } from '../base/launch-findings.js';
import { displayPath } from '../base/paths.js';
import { saveLaunch } from '../formats/launch-file.js';
import { launchOf } from '../runner/launch.js';
import type { CapturedLaunch } from '../trace/types.js';
import { rankOf } from './assemble.js';
import type { Evidence } from './evidence.js';
import type { DiagnoseOptions } from './investigation.js';
import type { Locator } from './locate.js';
import type { Finding, Reduction, VariantFinding } from './report.js';

const STRICT_KINDS = new Set(['same-value', 'never-written', 'overwritten-upload']);

export interface VariantEvidence {
  reduction: Reduction;
  control: boolean;
  evidence: readonly Evidence[];
}

export function withStrictness(finding: VariantFinding, strict: boolean): VariantFinding {
  return strict && STRICT_KINDS.has(finding.kind) ? { ...finding, severity: 'error' } : finding;
}

export function mergeFindings(
  variants: readonly VariantEvidence[],
  locator: Locator,
  options: DiagnoseOptions,
): Finding[] {
  const merged = new Map<string, { finding: Finding; launch?: CapturedLaunch; control: boolean }>();
  for (const { reduction, control, evidence } of variants) {
    for (const { finding: found, explains, launch } of evidence) {
      if (launch) locator.addKernel(launch.kernel);
      const excused = control && isExcusedInControl(found);
      const finding: Finding = {
        ...located(withStrictness(found, options.strict), locator),
        ...(excused && { severity: 'warning', control: true }),
        reductions: [reduction],
        explains: explains ? [reduction] : [],
      };
      const key = keyOf(finding);
      const known = merged.get(key);
      // Beside the control's own noise, reruns cannot tell what another order reaches. The gated variants' can.
      const overrules = known?.control && !control && finding.kind === 'order-dependent';
      const kept =
        !known || overrules || weightOf(finding) > weightOf(known.finding) ? { finding, launch, control } : known;
      merged.set(key, { ...kept, finding: { ...kept.finding, ...variantsOfBoth(known?.finding ?? finding, finding) } });
    }
  }
  return [...merged.values()]
    .sort((a, b) => rankOf(a.finding) - rankOf(b.finding))
    .map(({ finding, launch }, index) => {
      if (!launch || options.reproducers === undefined) return finding;
      const folder = join(options.reproducers, `${index + 1}-${finding.kind}`);
      return { ...finding, reproducer: displayPath(saveLaunch(folder, launchOf(launch))) };
    });
}

/** The errors that the naive reduction makes by design. */
function isExcusedInControl(finding: VariantFinding): boolean {
  if (finding.severity !== 'error') return false;
  return 'naiveSum' in finding || (finding.kind === 'wrong' && finding.cause === 'reference');
}

/** For two findings that are reported as one. */
export function variantsOfBoth(a: Finding, b: Finding): Pick<Finding, 'reductions' | 'explains'> {
  return {
    reductions: [...new Set([...a.reductions, ...b.reductions])],
    explains: [...new Set([...a.explains, ...b.explains])],
  };
}

/** Of two findings on the same lines, the one that says more is shown. */
export function weightOf(finding: Finding): number {
  const reachesOutput = 'reach' in finding && finding.reach?.outcome === 'output';
  return 2 * Number(finding.severity === 'error') + Number(reachesOutput);
}

/** Equal for findings that are reported as one. */
export function keyOf(finding: Finding): string {
  if (finding.kind === 'changed') return `changed ${finding.reductions}`;
  if (finding.sites.length > 0) return findingKey(finding);
  if (finding.kind === 'wrong' && finding.cause === 'nan') return `nan ${finding.output}`;
  if (finding.kind === 'wrong' && finding.cause === 'invariant') {
    return `${finding.violation.invariant} ${finding.violation.name}`;
  }
  if (finding.kind === 'wrong') return `reference ${finding.source} ${finding.reductions}`;
  if (finding.kind !== 'unexplained') return finding.kind;
  if (finding.origin === 'files') return `unexplained ${finding.file}`;
  return `unexplained ${finding.divergence.kernel ?? finding.divergence.buffer}`;
}

function located(finding: VariantFinding, locator: Locator): VariantFinding {
  const sites = finding.sites.map((site) => locator.site(site));
  return 'context' in finding
    ? { ...finding, sites, context: finding.context.map((site) => locator.site(site)) }
    : { ...finding, sites };
}
