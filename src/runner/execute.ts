// Running a scenario once, on a traced device.
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../base/errors.js';
import { randomStream } from '../base/random.js';
import { unknownName } from '../base/suggest.js';
import { InvariantChecker } from '../compare/invariants.js';
import { cpuControls } from '../device/cpu/controls.js';
import type { OpenedDevice } from '../device/open.js';
import { HangError } from '../engine/types.js';
import { digestBytes } from '../numeric/digest.js';
import { fieldOf } from '../numeric/elements.js';
import type { Field } from '../numeric/field.js';
import { createReducer } from '../reduce/index.js';
import type { LoadedScenario } from '../scenario/load.js';
import type { HostContext, Params } from '../scenario/types.js';
import { guarded } from '../scenario/user-error.js';
import { Tracer, type Value } from '../trace/tracer.js';
import type { Trace } from '../trace/types.js';
import { OutputReader } from './outputs.js';
import { byteLengthOf, type PendingValues, StepKeeper, settled } from './step-keeper.js';
import {
  fieldsOf,
  forbidsNaN,
  type Notes,
  type RunRecord,
  type RunRequest,
  runDigest,
  type Values,
} from './subject.js';

const INVARIANT_BYTES = 2 ** 30;
const GROWTH_BYTES = 2 ** 26;

export interface RunSettings {
  /** Seeds the scenario's `random`. */
  seed: number;
  timeoutSeconds: number;
  stress?: boolean;
}

export async function executeScenario(
  scenario: LoadedScenario,
  opened: OpenedDevice,
  settings: RunSettings,
  request: RunRequest,
): Promise<RunRecord> {
  cpuControls(opened.device)?.beginRun({
    seed: request.seed,
    deadline: Date.now() + (request.cpuSeconds ?? settings.timeoutSeconds) * 1000,
  });
  const tracer = new Tracer(opened.device, {
    ...request.trace,
    stressSeed: settings.stress ? request.seed : undefined,
  });
  const run = new ScenarioRun(scenario, tracer, settings.seed, request);
  const [outcome] = await Promise.allSettled([run.record()]);
  try {
    await tracer.close();
  } catch (error) {
    if (!(error instanceof HangError && request.trace?.stepwise)) throw error;
    return { ...(await tracer.collect()), digest: 'hung', usedReduce: run.usedReduce, adapter: opened.description };
  }
  if (outcome.status === 'rejected') throw outcome.reason;
  return { ...outcome.value, adapter: opened.description };
}

export async function executeReference(
  scenario: LoadedScenario,
  seed: number,
): Promise<{ fields: Field[]; notes: Notes }> {
  const notes: Notes = {};
  const expected = await guarded('The reference threw', () =>
    scenario.definition.reference?.(hostContext(scenario.params, seed, notes)),
  );
  const fields = Object.entries(expected ?? {}).map(([name, values]) => fieldOf(name, values));
  if (fields.length === 0) throw new InputError('The reference returned no values.');
  return { fields, notes };
}

function hostContext(params: Params, seed: number, notes: Notes): HostContext<Params> {
  return {
    params,
    random: randomStream(seed, 'scenario'),
    note(name, value): void {
      notes[name] = value;
    },
  };
}

class ScenarioRun {
  usedReduce = false;
  private readonly notes: Notes = {};
  private readonly reader: OutputReader;
  private readonly invariants?: { checker: InvariantChecker; steps: StepKeeper };
  private readonly growth?: StepKeeper;
  private readonly lastCheckpointed = new Map<string, { step: number; value: Value }>();
  private readonly paramsRead = new Set<string | symbol>();

  constructor(
    private readonly scenario: LoadedScenario,
    private readonly tracer: Tracer,
    private readonly seed: number,
    private readonly request: RunRequest,
  ) {
    this.reader = new OutputReader(tracer, scenario.outputs);
    if (request.keepSteps) this.growth = new StepKeeper(tracer, GROWTH_BYTES, () => true);
    if (request.trace?.survey && scenario.invariants.length > 0) {
      const checker = new InvariantChecker(scenario.invariants);
      this.invariants = { checker, steps: new StepKeeper(tracer, INVARIANT_BYTES, (name) => checker.needs(name)) };
    }
  }

  async record(): Promise<Omit<RunRecord, 'adapter'>> {
    const { tracer, request } = this;
    const returned = await guarded('The scenario threw', () => this.start());
    const outputs = this.reader.read(returned ?? {}, 'What `run` returns');
    tracer.setOutputs(outputs);
    const trace = await tracer.collect();
    const digest = runDigest(trace);
    const { unless = [digest], mostBytes = Infinity } = request.keepOutputs ?? {};
    const keepsOutputs = !unless.includes(digest) && byteLengthOf(Object.values(outputs)) <= mostBytes;
    const values = keepsOutputs || this.invariants ? await this.readBack(outputs) : {};
    if (request.trace?.survey) {
      await this.awaitStragglers();
      this.checkNames(trace);
    }
    return {
      ...trace,
      digest,
      usedReduce: this.usedReduce,
      notes: this.notes,
      layouts: request.trace?.survey ? this.reader.layouts : undefined,
      invariants: this.judgeInvariants(trace, values),
      outputValues: keepsOutputs ? values : undefined,
      checkpointedFloats: request.trace?.survey ? await this.checkpointedFloats(trace) : undefined,
      stepValues: this.growth?.steps(),
    };
  }

  private start(): unknown {
    const { scenario, tracer } = this;
    const reducer = createReducer(tracer.device, { mode: this.request.reduction });
    return scenario.definition.run({
      ...hostContext(
        watched({ ...scenario.params }, (name) => this.paramsRead.add(name)),
        this.seed,
        this.notes,
      ),
      device: tracer.device,
      reduce: watched(reducer, () => {
        this.usedReduce = true;
      }),
      checkpoint: (given = {}) => {
        const values = this.reader.read(given, "`checkpoint`'s argument");
        const { step } = tracer.timeline.position;
        tracer.checkpoint(values);
        for (const [name, value] of Object.entries(values)) this.lastCheckpointed.set(name, { step, value });
        this.growth?.offer(step, values);
        this.invariants?.steps.offer(step, values);
      },
    });
  }

  /** Gives code that `run` did not await its turn, so that the tracer can refuse what it submits. */
  private async awaitStragglers(): Promise<void> {
    await this.tracer.device.queue.onSubmittedWorkDone();
    await sleep(1);
  }

  private async readBack(outputs: Record<string, Value>): Promise<Record<string, Uint8Array>> {
    const pending: PendingValues = Object.entries(outputs).map(([name, value]) => [name, this.tracer.snapshot(value)]);
    await this.tracer.probe.settle();
    return settled(pending);
  }

  /** Copying at every checkpoint would be dear, so they are read at the end, and kept if their digests still fit. */
  private async checkpointedFloats({ steps, outputs }: Trace): Promise<Values> {
    const wanted = [...this.lastCheckpointed].filter(
      ([name, { value }]) =>
        !Object.hasOwn(outputs, name) && forbidsNaN(this.reader.layouts[name]) && this.tracer.canSnapshot(value),
    );
    const values = await this.readBack(Object.fromEntries(wanted.map(([name, { value }]) => [name, value])));
    for (const [name, { step }] of wanted) if (digestBytes(values[name]) !== steps[step - 1][name]) delete values[name];
    return values;
  }

  private checkNames({ outputs }: Trace): void {
    if (Object.keys(outputs).length > 0) this.reader.checkSpecNames();
    const { definition, params } = this.scenario;
    const unread = definition.params ? undefined : Object.keys(params).find((name) => !this.paramsRead.has(name));
    if (unread !== undefined) throw new InputError(unknownName('parameter', unread, [...this.paramsRead].map(String)));
  }

  private judgeInvariants({ finalStep }: Trace, outputs: Record<string, Uint8Array>): RunRecord['invariants'] {
    if (!this.invariants) return undefined;
    const { checker } = this.invariants;
    const steps = [...this.invariants.steps.steps(), { step: finalStep, values: outputs }];
    for (const { step, values } of steps) checker.check(step, fieldsOf(values, this.reader.layouts));
    const stepsChecked = this.invariants.steps.skipped ? new Set(steps.map(({ step }) => step)).size : finalStep;
    return { violations: checker.finish(Object.keys(this.reader.layouts)), stepsChecked };
  }
}

function watched<Target extends object>(target: Target, onRead: (key: string | symbol) => void): Target {
  return new Proxy(target, {
    get(real, key): unknown {
      onRead(key);
      const value = Reflect.get(real, key);
      return typeof value === 'function' ? value.bind(real) : value;
    },
  });
}
