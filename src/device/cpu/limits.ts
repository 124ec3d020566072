// What the CPU engine offers: a desktop GPU's features and limits, on top of the defaults of Dawn's null backend.
import { operationError } from '../call-arguments.js';

export type LimitName = Exclude<keyof GPUSupportedLimits, '__brand'>;
export type Limits = Record<LimitName, number>;

export const FEATURES = [
  'core-features-and-limits',
  'shader-f16',
  'subgroups',
  'subgroup-size-control',
  'timestamp-query',
  'float32-filterable',
  'bgra8unorm-storage',
  'texture-formats-tier1',
  'texture-formats-tier2',
];

/** The null backend knows only the defaults, so the engine checks these itself. */
export const RAISED_LIMITS: Partial<Limits> = {
  maxBufferSize: 2 ** 31,
  maxStorageBufferBindingSize: 2 ** 30,
  maxStorageBuffersPerShaderStage: 16,
  maxComputeWorkgroupStorageSize: 48 * 1024,
  maxComputeInvocationsPerWorkgroup: 1024,
  maxComputeWorkgroupSizeX: 1024,
  maxComputeWorkgroupSizeY: 1024,
};

/** Dawn's refusals of what only a raised limit allows. */
export const BEYOND_DEFAULT_LIMITS =
  /^(The number of storage buffers|The total number of workgroup invocations|The total use of workgroup storage|Entry-point uses workgroup_size.* exceeds)/;

export function limitsOf(supported: GPUSupportedLimits): Limits {
  const limits: Record<string, number> = {};
  for (const name in supported) {
    const value = supported[name as LimitName];
    if (typeof value === 'number') limits[name] = value;
  }
  return limits as Limits;
}

/** The limits of a device that asks for `required`. Asking for less than the default gives the default. */
export function grantLimits(defaults: Limits, offered: Limits, required: Record<string, number | undefined>): Limits {
  const granted = { ...defaults };
  for (const [name, value] of Object.entries(required) as [LimitName, number | undefined][]) {
    if (value === undefined) continue;
    const isAlignment = name.startsWith('min');
    if (!(isAlignment ? value >= offered[name] : value <= offered[name])) {
      const message = `The required ${name} is ${value}, but the CPU engine offers ${offered[name] ?? 'no such limit'}.`;
      throw operationError(message);
    }
    if (!isAlignment) granted[name] = Math.max(granted[name], value);
  }
  return granted;
}
