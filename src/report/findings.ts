// The words for every kind of finding, as plain text that every report format shares.
import { unreachable } from '../base/errors.js';
import { shellWord } from '../base/shell.js';
import type { Site } from '../base/source.js';
import { isRoundOffPattern } from '../compare/comparison.js';
import { placesOf } from '../diagnose/assemble.js';
import type {
  ChangedFinding,
  CheckedFinding,
  Finding,
  HostFinding,
  NaiveSumFinding,
  Reach,
  UnexplainedFinding,
  WrongFinding,
} from '../diagnose/report.js';
import type { UploadFinding } from '../trace/types.js';
import {
  describeComparison,
  describePattern,
  describeTolerance,
  describeViolation,
  formatFigure,
} from './comparison.js';
import { describeEnvelope, isUnbounded } from './envelope.js';
import { filesWords } from './file-findings.js';
import { describeUpgrades } from './gate.js';
import { describeLaunchFinding, type FindingWords } from './launch-findings.js';
import { counted, describeCallSite, describeDispatch, firstFew, listed } from './wording.js';

const FIELDS_LISTED = 8;

export function describeFinding(finding: Finding): FindingWords {
  const words = wordsOf(finding);
  return { ...words, details: [...words.details, ...suppressionWords(finding), ...reproducerWords(finding)] };
}

function reproducerWords(finding: Finding): string[] {
  if (!('reproducer' in finding && finding.reproducer)) return [];
  const seed = 'witness' in finding ? finding.witness?.seed : undefined;
  return [`Reproducer: detcheck check ${shellWord(finding.reproducer)}${seed ? ` --seed ${seed}` : ''}`];
}

export function labelledPlaces(finding: Finding): { site: Site; label: string }[] {
  const { siteLabels } = wordsOf(finding);
  return placesOf(finding).map((site, index) => ({ site, label: siteLabels[index] ?? '' }));
}

function suppressionWords({ suppression, overruled }: Finding): string[] {
  return overruled ? [`It is suppressed ("${suppression}"), but no suppression excuses runs that differ.`] : [];
}

function wordsOf(finding: Finding): FindingWords {
  if ('naiveSum' in finding) return naiveSumWords(finding);
  if ('context' in finding) return launchWords(finding);
  switch (finding.kind) {
    case 'host':
      return hostWords(finding);
    case 'unexplained':
      return finding.origin === 'files' ? filesWords(finding) : unexplainedWords(finding);
    case 'wrong':
      return wrongWords(finding);
    case 'changed':
      return changedWords(finding);
    case 'never-written':
    case 'overwritten-upload':
      return uploadWords(finding);
    default:
      return unreachable(finding);
  }
}

function launchWords(finding: CheckedFinding): FindingWords {
  const words = describeLaunchFinding(finding);
  const others =
    finding.launches > 1
      ? `, and in ${counted(finding.launches - 1, 'other checked launch', 'other checked launches')}`
      : '';
  return {
    ...words,
    details: [
      ...words.details,
      `Seen at ${describeDispatch(finding.at)}${others}.`,
      ...reachWords(finding.reach, isUnbounded(finding)),
    ],
  };
}

function reachWords(reach: Reach | undefined, unbounded = false): string[] {
  if (!reach) return [];
  if (reach.outcome === 'intermediate') {
    const { launches = 1 } = reach;
    return [
      `In a rerun with each of the two results${launches > 1 ? `, for ${launches} of these launches` : ''}, no output changed.`,
    ];
  }
  if (reach.outcome === 'undecided') {
    return ['Whether it reaches an output is undecided: reruns differed for other reasons too.'];
  }
  if (!reach.field) return ['The difference reaches the outputs.'];
  const { name, relative } = reach.field;
  return [
    `In a rerun with each of the two results, ${name} moved by ${formatFigure(relative.linf)} (relative L∞): ${describePattern(reach.field)}.`,
    ...(reach.envelope ? [describeEnvelope('That', reach.envelope, unbounded)] : []),
  ];
}

function naiveSumWords({ at, reach }: NaiveSumFinding): FindingWords {
  return {
    headline: 'The naive reduction adds floats in the order in which its workgroups arrive, so its round-off varies',
    siteLabels: ['each workgroup adds its partial sum here'],
    details: [`Seen at ${describeDispatch(at)}.`, ...reachWords(reach)],
    fix: 'Use the tree reduction (the same bits on one adapter) or the exact one (the same bits everywhere).',
  };
}

function hostWords({ runs, call }: HostFinding): FindingWords {
  const subject =
    call &&
    `${call.name}${call.target ? ` into "${call.target}"` : ''}${call.callSite ? ` at ${describeCallSite(call.callSite)}` : ''}`;
  const detail = call
    ? `The first is in step ${call.step}: ${subject} ${call.what === 'data' ? 'sent other data' : 'was not the same call, or had other sizes or bindings'}.`
    : 'It did not happen again in further runs, so the call is not known.';
  const pair = runs[0] === runs[1] ? 'two reruns' : `runs ${listed(runs)}`;
  return {
    headline: `The host sent different uploads or commands in ${pair}, although it had read back the same`,
    siteLabels: [],
    details: [detail],
    fix: "Look for Math.random, clocks, and state that outlives a run. A scenario's `random` is the same in every repeat.",
  };
}

function unexplainedWords({ origin, checked, divergence }: UnexplainedFinding): FindingWords {
  const { buffer, kernel, step } = divergence;
  const [detail, fix] = {
    dispatch: [
      `Kernel "${kernel}" gave different results from equal inputs, and ${checked ? 'checking that launch found no fault' : 'was not race-checked'}.`,
      checked
        ? 'Try --races all, in case only part of the launch was checked; then suspect the driver or the hardware.'
        : 'Run it again with race checks on.',
    ],
    host: [
      'No dispatch accounts for it: the value differs on the host.',
      'Look for Math.random, clocks, timestamps, and state that outlives a run.',
    ],
    unknown: [
      'It did not happen again in further runs, so the dispatch is not known.',
      'Raise --repeat, and try --races all.',
    ],
    shards: [
      'Shards on like adapters gave different results.',
      'Run it without --shard to find the dispatch. If all runs then agree, look for what differs between the machines.',
    ],
  }[origin];
  return {
    headline: `Runs differ in ${buffer} at step ${step}, and no cause was found`,
    siteLabels: [],
    details: [detail],
    fix,
  };
}

function wrongWords(finding: WrongFinding): FindingWords {
  const words = (headline: string, details: string[], fix: string): FindingWords => ({
    headline,
    siteLabels: [],
    details,
    fix,
  });
  switch (finding.cause) {
    case 'reference': {
      const { fields, source, envelope } = finding;
      const shown = fields
        .slice(0, FIELDS_LISTED)
        .map(
          (field) =>
            `${describeComparison(field)}; ${counted(field.mismatches, 'mismatch', 'mismatches')} (${describeTolerance(field.tolerance)})`,
        );
      const more = fields.length > FIELDS_LISTED ? [`… and ${fields.length - FIELDS_LISTED} more.`] : [];
      const roundOff = envelope ? envelope.factor <= 1 : fields.every(({ pattern }) => isRoundOffPattern(pattern));
      const fix = roundOff
        ? 'This looks like round-off. `detcheck sensitivity` measures what tolerance it needs.'
        : 'This is more than round-off. Check the inputs first, then the worst zone.';
      return words(
        `${counted(fields.length, 'field differs', 'fields differ')} from ${source} beyond tolerance`,
        [...shown, ...more, ...(envelope ? [describeEnvelope('The difference', envelope)] : [])],
        fix,
      );
    }
    case 'invariant':
      return words(describeViolation(finding.violation), [], 'Look at what that step does to that element.');
    case 'nan':
      return words(
        `${finding.output} holds ${counted(finding.count, 'NaN')}, first at ${finding.element}`,
        [],
        'If that is intended, set `allowNaN` for the output, or give `exec --outputs` the flag --allow-nan.',
      );
    default:
      return unreachable(finding);
  }
}

function changedWords({ baseline, digests, first, outputs, upgrades, fields }: ChangedFinding): FindingWords {
  const place = first ? `, first in ${first.name} at step ${first.step}` : '';
  const sizes = fields
    ?.slice(0, FIELDS_LISTED)
    .map((field) => `${describeComparison(field)}; relative L∞ ${formatFigure(field.relative.linf)}`);
  const names = firstFew(outputs, FIELDS_LISTED);
  const advice = fields ? '' : ' With --baseline-outputs, the next change will be measured.';
  return {
    headline: `The outputs differ from the baseline${place}${upgrades.length > 0 ? ', after an upgrade' : ''}`,
    siteLabels: [],
    details: [
      `${baseline} has the digest ${digests[0]}, and this run gave ${digests[1]}.`,
      ...describeUpgrades(upgrades),
      outputs.length > 0 ? `Final outputs that changed: ${names}.` : 'The final outputs are the same.',
      ...(sizes ?? []),
    ],
    fix: `If the change is intended, run this again with --update-baseline, and commit the file.${advice}`,
  };
}

function uploadWords({ kind, buffer, variable, at, callSite }: UploadFinding): FindingWords {
  const place = callSite ? ` at ${describeCallSite(callSite)}` : '';
  const siteLabels = [`bound here, as ${variable}`];
  if (kind === 'never-written') {
    return {
      headline: `Buffer "${buffer}" is read, but nothing ever wrote it`,
      siteLabels,
      details: [`It was created${place}, and is first read at ${describeDispatch(at)}, where it holds only zeros.`],
      fix: 'Upload its contents first. If zeros are intended, clear it.',
    };
  }
  return {
    headline: `A writeBuffer${place} replaces data in "${buffer}" that a recorded dispatch has yet to read`,
    siteLabels,
    details: [`Writes take effect before the whole submit, so ${describeDispatch(at)} sees the later data.`],
    fix: 'Submit before writing again, or give each dispatch a range of its own.',
  };
}
