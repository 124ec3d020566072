// The public API.

export * from './api/commands.js';
export type { OutputOptions } from './api/exec-outputs.js';
export type { MergeOptions } from './api/merge.js';
export type { RunOptions } from './api/options.js';
export type { RunWatchers } from './api/run.js';
export type { SensitivityOptions } from './api/sensitivity.js';
export { DetcheckError, InputError, RunError, UnsupportedError } from './base/errors.js';
export type { Launch } from './base/launch.js';
export type { Random } from './base/random.js';
export type { FindingKind, Verdict } from './base/verdict.js';
export type { FieldComparison } from './compare/comparison.js';
export { compareFieldSets, compareFields } from './compare/fields.js';
export type { Invariant } from './compare/invariants.js';
export type { Tolerance, Tolerances } from './compare/tolerances.js';
export { cpuControls } from './device/cpu/controls.js';
export { createCpuGpu } from './device/cpu/gpu.js';
export { type AdapterDescription, type EngineChoice, type OpenOptions, openDevice } from './device/open.js';
export type { Finding, Report, ReportVerdict, ScenarioReport, VariantReport } from './diagnose/report.js';
export { checkLaunch } from './engine/checks/index.js';
export { loadFields, saveFields } from './formats/fields.js';
export { writePlotfile } from './formats/plotfile/writer.js';
export { readRawDump } from './formats/raw-dump.js';
export { fieldOf } from './numeric/elements.js';
export type { Field, FieldLayout } from './numeric/field.js';
export * from './reduce/index.js';
export { formatReportAs, type ReportFormat } from './report/formats.js';
export { formatReport } from './report/text.js';
export { createKit, type Dispatcher, type Kit, type Recordable, readWgsl } from './scenario/kit.js';
export {
  defineScenario,
  type HostContext,
  type Outputs,
  type Params,
  type RunContext,
  type Scenario,
} from './scenario/types.js';
export type { SensitivityReport } from './sensitivity/types.js';
