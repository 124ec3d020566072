// A scenario as a subject: its runs go to a pool of worker threads.
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { displayPath } from '../base/paths.js';
import { awaitedLater } from '../base/promises.js';
import { ownFile } from '../base/version.js';
import { readToleranceFile } from '../compare/tolerances.js';
import type { Field } from '../numeric/field.js';
import type { ReductionMode } from '../reduce/index.js';
import { Pool } from './pool.js';
import type { ScenarioSetup, ScenarioTasks } from './scenario-worker.js';
import { ALL_OUTPUTS, type Expectation, fieldsOf, type Subject } from './subject.js';

export interface SubjectOptions {
  /** By default, one for each core, but only a few for a GPU. */
  workers?: number;
  /** No more workers than this are started by default. */
  repeat?: number;
  /** `cpu`, or the path of stored outputs. */
  against?: string;
  /** The path of a file that replaces the scenario's own tolerances. */
  tolerances?: string;
}

type Ask = <Name extends keyof ScenarioTasks>(
  name: Name,
  ...args: Parameters<ScenarioTasks[Name]>
) => ReturnType<ScenarioTasks[Name]>;

/** More only queue up for one GPU, and each costs a device's start-up. */
const GPU_WORKERS = 4;

/** The threads live until the process ends. */
export async function openScenario(setup: ScenarioSetup, options: SubjectOptions): Promise<Subject> {
  const fileTolerances = options.tolerances === undefined ? undefined : readToleranceFile(options.tolerances);
  const cores = Math.min(availableParallelism(), options.repeat ?? Infinity);
  const limit = pLimit(options.workers ?? Math.min(cores, GPU_WORKERS));
  const pool = new Pool(ownFile('runner/scenario-worker'), limit.concurrency, setup);
  const ask = ((name, ...args) => limit(() => pool.run({ name, args }, setup.timeoutSeconds))) as Ask;
  const { name, params, hasReference, onGpu } = await ask('describe');
  if (!onGpu) limit.concurrency = options.workers ?? cores;

  const expecting = (source: string, load: Expectation['load']): Expectation => ({
    source,
    load: async (reduction) => ({
      ...(await load(reduction)),
      tolerances: fileTolerances ?? (await ask('tolerances', reduction)),
    }),
  });
  const expectations: Expectation[] = [];
  if (hasReference) {
    const reference = awaitedLater(ask('reference'));
    expectations.push(expecting('the host reference', () => reference));
  }
  const { against } = options;
  if (against === 'cpu') expectations.push(expecting('the CPU engine', (reduction) => onCpuEngine(ask, reduction)));
  else if (against !== undefined) expectations.push(expecting(against, (reduction) => stored(against, reduction)));

  return {
    name,
    path: displayPath(setup.file),
    params,
    concurrency: limit.concurrency,
    expectations,
    run: (request) => ask('run', request, request.cpuSeconds === undefined ? setup.engine : 'cpu'),
  };
}

async function onCpuEngine(ask: Ask, reduction: ReductionMode | null): Promise<{ fields: Field[] }> {
  const request = { seed: 0, reduction: reduction ?? 'exact', trace: { survey: true }, keepOutputs: ALL_OUTPUTS };
  const { outputValues = {}, layouts } = await ask('run', request, 'cpu');
  return { fields: fieldsOf(outputValues, layouts) };
}

/** `--save` gives each of several variants a folder of its own. */
async function stored(path: string, reduction: ReductionMode | null): Promise<{ fields: Field[] }> {
  const { loadFields } = await import('../formats/fields.js');
  const own = join(path, reduction ?? '');
  return { fields: await loadFields(reduction && existsSync(own) ? own : path) };
}
