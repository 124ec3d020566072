// Measures how far round-off alone moves a subject's outputs, and where that comes from.
import { InputError } from '../base/errors.js';
import { unknownName } from '../base/suggest.js';
import { secondsSince } from '../base/time.js';
import { VERSION } from '../base/version.js';
import type { Progress } from '../diagnose/investigation.js';
import { FREEDOMS } from '../engine/variation.js';
import { isFloat } from '../numeric/field.js';
import type { Subject } from '../runner/subject.js';
import { ALL_OUTPUTS } from '../runner/subject.js';
import type { ParamValues } from '../scenario/params.js';
import { isRoundingReduction } from '../trace/nudges.js';
import { checkEnvelope, sensitivityOf, spreadOf, tolerancesOf } from './digits.js';
import { type Changes, Ensemble } from './ensemble.js';
import { growthOf } from './growth.js';
import { FloatPlaces } from './sites.js';
import { findSources } from './sources.js';
import type { MeasureOptions, OutputSensitivity, SensitivityReport } from './types.js';

/** The same scenario with some parameters changed. */
export interface Rival {
  subject: Subject;
  params: ParamValues;
}

export async function measureSensitivity(
  subject: Subject,
  options: MeasureOptions,
  progress: Progress,
  rival?: Rival,
): Promise<SensitivityReport> {
  const started = performance.now();
  const { seed, reduction, top } = options;
  const ensemble = await Ensemble.open(subject, { seed, reduction, keepSteps: true }, progress);
  const { plain, fields } = ensemble;
  if (plain.dispatches === 0) throw new InputError('No dispatch was submitted, so there is nothing to measure.');
  const floatNames = fields.filter(({ type }) => isFloat(type)).map(({ name }) => name);
  if (floatNames.length === 0) {
    throw new InputError(
      "No output holds floats. Return some from `run`, or give their type in the scenario's `outputs`.",
    );
  }
  if (options.output !== undefined && !floatNames.includes(options.output)) {
    throw new InputError(unknownName('float output', options.output, floatNames));
  }

  const changes = changesFor(ensemble, options);
  const [[unchanged], members] = await Promise.all([
    changes.arithmetic ? ensemble.members(1, { arithmetic: { freedoms: [], tally: true }, nudged: [] }) : [],
    ensemble.members(options.members, changes, true),
  ]);
  const outputs = fields.map((field) => sensitivityOf(field, members));
  const target = outputs.find(({ name }) => name === options.output) ?? leastAccurate(outputs);
  const spread = spreadOf(members, target.name);
  const places = new FloatPlaces(plain, unchanged?.floats);
  const sources = await findSources({ ensemble, places, changes, target, spread, top: spread > 0 ? top : 0 });

  const rivalRun = await rival?.subject.run({ seed, reduction, keepOutputs: ALL_OUTPUTS });
  const differences = rivalRun ? ensemble.compare(rivalRun) : fields;
  if (differences.length < fields.length) {
    throw new InputError(
      'With the parameters of --versus, the outputs have other names or sizes, so they cannot be compared.',
    );
  }
  const method = changes.arithmetic ? 'arithmetic' : 'nudges';
  return {
    schema: 1,
    detcheck: VERSION,
    name: subject.name,
    path: subject.path,
    params: subject.params,
    seed,
    workers: subject.concurrency,
    seconds: secondsSince(started),
    adapter: plain.adapter,
    reduction: plain.usedReduce ? reduction : null,
    members: members.length,
    varied: [...(changes.arithmetic?.freedoms ?? [])],
    nudged: changes.nudged,
    outputs,
    untyped: Object.entries(plain.layouts ?? {}).flatMap(([name, { untyped }]) => (untyped ? [name] : [])),
    target: spread > 0 ? target.name : null,
    growth: growthOf(members.flatMap(({ steps }) => steps)),
    ...sources,
    cancellations: places.cancellations(members),
    flips: places.flips(members),
    tolerances: tolerancesOf(outputs),
    versus: rival && { params: rival.params, envelope: checkEnvelope(differences, outputs, method) },
  };
}

function changesFor({ plain, kernelNames }: Ensemble, { vary, nudge }: MeasureOptions): Changes {
  const onCpu = plain.adapter.engine === 'cpu';
  const byDefault = vary === undefined && nudge === undefined;
  const freedoms = vary ?? (byDefault && onCpu ? FREEDOMS : []);
  if (freedoms.length > 0 && !onCpu) throw new InputError('Only the CPU engine can vary arithmetic. Add --engine cpu.');

  const groups: Record<string, string[]> = { all: kernelNames, reductions: kernelNames.filter(isRoundingReduction) };
  const nudged = (nudge ?? (byDefault ? [onCpu ? 'reductions' : 'all'] : [])).flatMap((name) => {
    if (kernelNames.includes(name)) return [name];
    if (Object.hasOwn(groups, name)) return groups[name];
    throw new InputError(unknownName('kernel', name, [...kernelNames, ...Object.keys(groups)]));
  });
  if (freedoms.length + nudged.length === 0) {
    throw new InputError('There is nothing to change: the scenario makes no reduction that rounds. Try --nudge all.');
  }
  return { arithmetic: freedoms.length > 0 ? { freedoms, tally: true } : undefined, nudged: [...new Set(nudged)] };
}

/** Among those with no digit lost, the one that moved most. */
function leastAccurate(outputs: readonly OutputSensitivity[]): OutputSensitivity {
  const floats = outputs.filter(({ type }) => isFloat(type));
  return floats.sort((a, b) => b.digitsLost - a.digitsLost || b.relative.l2 - a.relative.l2)[0];
}
