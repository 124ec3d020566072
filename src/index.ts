// The public API.
export { DetcheckError, InputError, RunError, UnsupportedError } from './base/errors.js';
export type { Launch } from './base/launch.js';
export type { FindingKind, Verdict } from './base/verdict.js';
export { type AdapterDescription, type EngineChoice, type OpenOptions, openDevice } from './device/open.js';
export * from './reduce/index.js';
export { createKit, type Dispatcher, type Kit, type Recordable, readWgsl } from './scenario/kit.js';
export { defineScenario, type Outputs, type Params, type RunContext, type Scenario } from './scenario/types.js';
