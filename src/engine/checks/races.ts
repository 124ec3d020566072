// Turns conflicts between plain accesses into findings: one for each pair of lines, with its likely fix.
import type {
  AddressSpace,
  BarrierName,
  RaceFinding,
  RaceFix,
  RacingAccess,
  SameValueFinding,
} from '../../base/launch-findings.js';
import { type AccessSite, type Census, SPACE_ORDERED_BY, TEXEL_BYTES } from './census.js';
import { elementName } from './difference.js';
import type { Conflict, Party } from './replay.js';
import type { CheckedTrial, Found, Trials } from './trials.js';

export interface FoundRace extends Found<RaceFinding | SameValueFinding> {
  trial: CheckedTrial;
  /** The example first. */
  conflicts: Conflict[];
}

const BARRIER_FOR: Record<AddressSpace, BarrierName> = {
  workgroup: 'workgroupBarrier',
  storage: 'storageBarrier',
  texture: 'textureBarrier',
};

const stores = ({ site }: Party): boolean => site.class !== 'read';
const isComponent = ({ site }: Party): boolean => site.byteLength < site.reachBytes;

export const isBetweenAtomics = ({ parties }: Conflict): boolean => parties.every(({ site }) => site.atomic);

/** Whether the code goes from one site to another without a barrier for their space, and without looping back. */
function leadsTo({ sequence }: Census, from: AccessSite, to: AccessSite, space: AddressSpace): boolean {
  let open = false;
  for (const step of sequence) {
    if (open && step === to) return true;
    if (step === from) open = true;
    else if ('name' in step && SPACE_ORDERED_BY[step.name] === space) open = false;
  }
  return false;
}

/** `parties` are the example's, in program order. */
function fixFor(census: Census, conflicts: Conflict[], [first, second]: Party[]): RaceFix {
  const { space } = conflicts[0].region;
  const apart = [first, second].sort((a, b) => a.byteOffset - b.byteOffset);
  if (apart[0].byteOffset + apart[0].site.byteLength <= apart[1].byteOffset) return { action: 'whole-vector' };
  const storesRace = conflicts.some(({ parties }) => parties.every(stores));
  const loadsRace = conflicts.some(({ parties }) => !parties.every(stores));
  if (storesRace && loadsRace) return { action: 'use-atomics' };
  if (first.site === second.site) return { action: 'one-writer' };
  if (conflicts.some(({ acrossWorkgroups }) => acrossWorkgroups)) {
    if (storesRace) return { action: 'one-writer' };
    return { action: stores(first) ? 'split-dispatch' : 'two-buffers' };
  }
  // If only a loop or a second call leads from one to the other, the barrier belongs before the first.
  const before = leadsTo(census, first.site, second.site, space) ? 1 : 0;
  return { action: 'add-barrier', barrier: BARRIER_FOR[space], before };
}

function findingFor(trials: Trials, conflicts: Conflict[]): FoundRace['finding'] {
  const { census, siteOf } = trials.subject;
  const [{ region, parties, barrier, tally, harmful }] = conflicts;
  const { variable, space } = region;
  const inOrder = parties.toSorted((a, b) => a.site.id - b.site.id);
  const oneSpan = inOrder[0].site.span.start === inOrder[1].site.span.start;
  const accessOf = (party: Party): RacingAccess => ({
    site: oneSpan ? 0 : inOrder.indexOf(party),
    access: stores(party) ? 'store' : 'load',
    component: isComponent(party),
    invocation: trials.invocation(party.workgroup, party.lane),
  });
  const byteOffset = Math.max(parties[0].byteOffset, parties[1].byteOffset);
  const fix = fixFor(census, conflicts, inOrder);
  const reason = parties[0].workgroup === parties[1].workgroup ? 'other-address-space' : 'other-workgroup';
  return {
    ...(harmful ? { kind: 'race', severity: 'error' } : { kind: 'same-value', severity: 'warning' }),
    sites: inOrder.slice(0, oneSpan ? 1 : 2).map(({ site }) => siteOf(site.span)),
    context: barrier ? [siteOf(barrier.span)] : [],
    count: tally.count,
    variable: variable.name,
    space,
    element: elementName(variable, trials.bindingOf(variable), byteOffset / (space === 'texture' ? TEXEL_BYTES : 1)),
    accesses: [accessOf(parties[0]), accessOf(parties[1])],
    barrier: barrier ? { name: barrier.name, reason } : null,
    fix: oneSpan && fix.action === 'add-barrier' ? { ...fix, before: 0 } : fix,
  };
}

export function findRaces(trials: Trials, trial: CheckedTrial): FoundRace[] {
  if (!trial.suspects.plain) return [];
  const conflicts = trials.explain(trial).conflicts.filter((conflict) => !isBetweenAtomics(conflict));
  const harmfulSites = new Set(
    conflicts.flatMap(({ harmful, parties }) => (harmful ? parties : [])).map(({ site }) => site),
  );
  // Stores of one value are not harmless if they are also part of a race; that race is the finding.
  const kept = conflicts.filter(
    ({ harmful, parties }) => harmful || !parties.some(({ site }) => harmfulSites.has(site)),
  );
  // An example across workgroups shows that a barrier cannot be the fix.
  const rank = ({ harmful, parties: [a, b] }: Conflict): number =>
    2 * Number(harmful) + Number(a.workgroup !== b.workgroup);
  return [...new Set(kept.map(({ tally }) => tally))].map((tally) => {
    const group = conflicts.filter((conflict) => conflict.tally === tally).sort((a, b) => rank(b) - rank(a));
    return { finding: findingFor(trials, group), trial, conflicts: group };
  });
}
