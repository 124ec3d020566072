// The words for what checking a launch finds, as plain text that every report format shares.
import { unreachable } from '../base/errors.js';
import type {
  Difference,
  HangFinding,
  InvocationId,
  LaunchFinding,
  OrderDependentFinding,
  OrderEffect,
  OutOfBoundsFinding,
  RaceFinding,
  RacingAccess,
  SameValueFinding,
  SubgroupSizeFinding,
  Witness,
} from '../base/launch-findings.js';
import { counted } from './wording.js';

export interface FindingWords {
  headline: string;
  /** One label for each of the finding's `sites`, then one for each place in its `context`. */
  siteLabels: string[];
  details: string[];
  fix: string;
}

type AnyRace = RaceFinding | SameValueFinding;

export function describeLaunchFinding(finding: LaunchFinding): FindingWords {
  const words = describeKind(finding);
  if (finding.subgroupSize) words.details.push(`This happens with subgroups of ${finding.subgroupSize}.`);
  return words;
}

function describeKind(finding: LaunchFinding): FindingWords {
  switch (finding.kind) {
    case 'out-of-bounds':
      return describeOutOfBounds(finding);
    case 'race':
    case 'same-value':
      return describeRace(finding);
    case 'hang':
      return describeHang(finding);
    case 'order-dependent':
      return describeOrder(finding);
    case 'subgroup-size':
      return describeSubgroupSize(finding);
    default:
      return unreachable(finding);
  }
}

/** `5` for one dimension, `(5, 2)` for more; trailing zeros are left out. */
function idText(id: readonly number[]): string {
  const used = id.slice(0, Math.max(1, id.findLastIndex((value) => value !== 0) + 1));
  return used.length === 1 ? `${used[0]}` : `(${used.join(', ')})`;
}

function invocationText({ local, workgroup }: InvocationId): string {
  return `invocation ${idText(local)} of workgroup ${idText(workgroup)}`;
}

function differenceText({ element, values, differing, maxRelative }: Difference): string {
  const size = maxRelative === null ? '' : `, by up to ${maxRelative.toPrecision(2)} of their magnitude`;
  return `${element} is ${values[0]} or ${values[1]}; ${counted(differing, 'value differs', 'values differ')}${size}`;
}

function witnessText({ difference }: Witness): string {
  return `Under two schedules, ${differenceText(difference)}.`;
}

function outOfBoundsEffect({ access, texture, difference, severity }: OutOfBoundsFinding): string {
  if (access === 'store') {
    return texture ? 'The store is lost.' : 'An adapter may drop the store, or put it anywhere in that memory.';
  }
  if (severity === 'warning' && !difference) return 'The value changed no result.';
  const effect = difference ? differenceText(difference) : 'it decides whether a loop ends';
  return `The value matters, and adapters disagree on it: ${effect}.`;
}

function describeOutOfBounds(finding: OutOfBoundsFinding): FindingWords {
  const { access, variable, texture, index, length, invocation, count } = finding;
  const wrapped = index >= 2 ** 31 ? ` (${index | 0}, wrapped round)` : '';
  const place = `${texture ? 'coordinate' : 'index'} ${index}${wrapped} is outside a length of ${length}`;
  return {
    headline: `${access === 'store' ? 'Store' : 'Load'} outside ${variable ?? 'the value that is indexed'}`,
    siteLabels: [`${place}, in ${invocationText(invocation)}`],
    details: [`${counted(count, `${access} was`, `${access}s were`)} out of bounds.`, outOfBoundsEffect(finding)],
    fix: 'Guard the access with an if on the index (select evaluates both sides), or make the array larger.',
  };
}

function accessText({ access, component, invocation }: RacingAccess): string {
  const written = component ? 'one component written' : 'written';
  const verb = access === 'load' ? 'read' : written;
  return `${verb} by ${invocationText(invocation)}`;
}

function barrierText({ barrier, space }: AnyRace): string[] {
  if (!barrier) return [];
  const reason =
    barrier.reason === 'other-workgroup' ? 'no barrier orders two workgroups' : `it does not order ${space} memory`;
  return [`${barrier.name}() does not help: ${reason}`];
}

function raceFixText({ fix, variable, sites, kind }: AnyRace): string {
  if (kind === 'same-value') return `Make the element atomic and use atomicStore, or let one invocation store it.`;
  switch (fix.action) {
    case 'add-barrier':
      if (sites.every(({ line }) => line === sites[0].line)) {
        return `Call ${fix.barrier}() between the two accesses: between the rounds of the loop, or after reading into a let and before storing.`;
      }
      return `Call ${fix.barrier}() between the two accesses: before line ${sites[fix.before].line}, where every invocation of the workgroup reaches it.`;
    case 'two-buffers':
      return `Read from one copy of ${variable} and write to another, and swap them between dispatches.`;
    case 'split-dispatch':
      return 'Split the kernel into two dispatches between these lines: only the end of a dispatch orders workgroups.';
    case 'use-atomics':
      return `Update ${variable} with integer atomics, or give each element one owner that gathers its terms. For a float sum, use the exact reduction.`;
    case 'one-writer':
      return `Let one invocation write each element of ${variable}, or choose the winner with atomicMin or atomicMax.`;
    case 'whole-vector':
      return `Let one invocation write the whole vector, or declare ${variable} with scalars in place of vectors.`;
    default:
      return unreachable(fix);
  }
}

function describeRace(finding: AnyRace): FindingWords {
  const { element, space, accesses, sites, count } = finding;
  const details = [`${counted(count, 'access', 'accesses')} raced with an earlier one.`];
  if (accesses.some(({ component }) => component)) details.push('A store to one component may touch the whole vector.');
  if (finding.kind === 'same-value') {
    details.push('Every store wrote the same value and nothing read it meanwhile, but WGSL still calls that a race.');
  } else if (finding.witness !== undefined) {
    details.push(
      finding.witness ? witnessText(finding.witness) : 'No effect seen under the schedules that were tried.',
    );
  }
  const labelOf = (index: number): string =>
    accesses
      .filter(({ site }) => site === index)
      .map(accessText)
      .join(', and ');
  return {
    headline: `${finding.kind === 'race' ? 'Data race on' : 'Racing stores of one value to'} ${element} in ${space} memory`,
    siteLabels: [...sites.map((_, index) => labelOf(index)), ...barrierText(finding)],
    details,
    fix: raceFixText(finding),
  };
}

function describeHang({ variable, invocation, endedBy, context }: HangFinding): FindingWords {
  const waits = endedBy === 'other';
  return {
    headline: variable ? `Wait on ${variable} that ${waits ? 'may never end' : 'never ends'}` : 'Loop that never ends',
    siteLabels: [`${invocationText(invocation)} repeats this unchanged`, ...context.map(() => 'in this loop')],
    details: [
      waits
        ? 'The wait ended only when another invocation was scheduled. WebGPU does not promise that one ever is.'
        : 'Nothing that is left to run can change its state.',
    ],
    fix: waits
      ? 'Split the kernel into dispatches (or use a barrier, within a workgroup), or bound the wait and compute the value when it runs out.'
      : "Check the loop's exit condition.",
  };
}

const ORDER_WORDS: Record<OrderEffect, { effect: string; fix: string }> = {
  'round-off': {
    effect: 'The effect is round-off: floating-point addition does not associate.',
    fix: 'Use the exact reduction, accumulate in fixed point with atomicAdd, or add partial sums in a fixed order.',
  },
  permutation: {
    effect: 'The effect is a permutation: the same values land in other places.',
    fix: 'Assign places with a prefix sum, or sort the result before it is used.',
  },
  'lost-update': {
    effect: 'The effect is a lost update: which values survive depends on who comes first.',
    fix: 'Make each update one commuting atomic (add, min, max, and, or, xor), or put a barrier or a new dispatch between the steps.',
  },
};

function describeOrder({ variable, operations, effect, witness }: OrderDependentFinding): FindingWords {
  return {
    headline: `The order of atomics on ${variable} changes the result`,
    siteLabels: operations.map((operation) => `${operation} runs in any order`),
    details: [ORDER_WORDS[effect].effect, witnessText(witness)],
    fix: ORDER_WORDS[effect].fix,
  };
}

function describeSubgroupSize({ sites, sizes, difference }: SubgroupSizeFinding): FindingWords {
  return {
    headline: 'The result depends on the subgroup size',
    siteLabels: sites.map(() => 'depends on the subgroup size'),
    details: [`With subgroups of ${sizes[0]} and of ${sizes[1]}, ${differenceText(difference)}.`],
    fix: 'Use the subgroup_size and subgroup_invocation_id built-ins, or subgroupElect(), in place of a fixed lane count.',
  };
}
