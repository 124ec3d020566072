// A worker thread that holds one scenario and a device of its own.
import { workerData } from 'piscina';
import { getOrCreate } from '../base/collections.js';
import { RunError } from '../base/errors.js';
import { awaitedLater } from '../base/promises.js';
import type { Tolerances } from '../compare/tolerances.js';
import { installGlobals } from '../device/dawn.js';
import { type EngineChoice, type OpenedDevice, type OpenOptions, openDevice } from '../device/open.js';
import type { ReductionMode } from '../reduce/index.js';
import { loadScenario } from '../scenario/load.js';
import type { ParamValues } from '../scenario/params.js';
import { STRESS_TOGGLES } from '../stress/stress.js';
import { watchShaderFiles } from '../trace/shader-files.js';
import { executeReference, executeScenario, type RunSettings } from './execute.js';
import type { RunRecord, RunRequest } from './subject.js';
import { taskHandler } from './task.js';

export interface ScenarioSetup extends RunSettings, OpenOptions {
  file: string;
  settings: ParamValues;
}

export interface ScenarioDescription {
  name: string;
  params: ParamValues;
  hasReference: boolean;
  onGpu: boolean;
}

const setup: ScenarioSetup = workerData;

installGlobals();
watchShaderFiles();
// Node itself calls `exit` after an uncaught error, and must get the real one.
const { exit } = process;
process.on('uncaughtExceptionMonitor', () => Object.assign(process, { exit }));
process.exit = (code): never => {
  throw new RunError(`The scenario called process.exit(${code ?? ''}).`);
};
// WebGPU rejects with a DOMException, which would reach the pool's thread as an empty object.
process.on('unhandledRejection', (reason) => {
  if (process.listenerCount('unhandledRejection') > 1) return;
  if (!(reason instanceof DOMException)) throw reason;
  throw new Error(`a WebGPU call that nothing awaited was rejected. Is an \`await\` missing? ${reason.message}`);
});

const devices = new Map<EngineChoice | undefined, Promise<OpenedDevice>>();
let onDeviceLost: (error: RunError) => void;

function deviceFor(engine: EngineChoice | undefined): Promise<OpenedDevice> {
  const toggles = setup.stress ? STRESS_TOGGLES : undefined;
  return getOrCreate(devices, engine, () => openDevice({ ...setup, engine, toggles }).then(watchForLoss));
}

function watchForLoss(opened: OpenedDevice): OpenedDevice {
  opened.device.lost.then(({ message }) => {
    const error = new RunError(`The device was lost: ${message}`);
    for (const engine of devices.keys()) devices.set(engine, awaitedLater(Promise.reject(error)));
    onDeviceLost?.(error);
  });
  return opened;
}

// Both start with the thread. A failure is reported by the first task that needs them.
awaitedLater(deviceFor(setup.engine));
const loading = awaitedLater(loadScenario(setup.file, setup.settings));

const tasks = {
  async describe(): Promise<ScenarioDescription> {
    const { name, params, definition } = await loading;
    const { description } = await deviceFor(setup.engine);
    return { name, params, hasReference: definition.reference !== undefined, onGpu: description.engine === 'gpu' };
  },
  async run(request: RunRequest, engine = setup.engine): Promise<RunRecord> {
    const [scenario, opened] = await Promise.all([loading, deviceFor(engine)]);
    const settings = { ...setup, stress: setup.stress && engine === setup.engine };
    return new Promise((resolve, reject) => {
      onDeviceLost = reject;
      executeScenario(scenario, opened, settings, request).then(resolve, reject);
    });
  },
  reference: async (): ReturnType<typeof executeReference> => executeReference(await loading, setup.seed),
  tolerances: async (reduction: ReductionMode | null): Promise<Tolerances | undefined> =>
    (await loading).tolerances(reduction),
};

export type ScenarioTasks = typeof tasks;

export default taskHandler(({ name, args }: { name: keyof ScenarioTasks; args: unknown[] }) =>
  Reflect.apply(tasks[name], undefined, args),
);
