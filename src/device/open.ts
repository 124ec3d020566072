// Choosing between Dawn and the CPU engine, and opening a device with everything that its adapter offers.
import { InputError } from '../base/errors.js';
import { checkChoice, unknownName } from '../base/suggest.js';
import { adapterAdvice } from './advice.js';
import { limitsOf } from './cpu/limits.js';
import { type DawnToggles, dawnAdapterNames, dawnInstance, dawnVersion, installGlobals } from './dawn.js';

/** `auto` is a hardware GPU, else the CPU engine. `gpu` is Dawn, on a software adapter if need be. */
export type EngineChoice = 'auto' | 'gpu' | 'cpu';

export interface OpenOptions {
  /** Defaults to `auto`. */
  engine?: EngineChoice;
  /** Part of the name of one of Dawn's adapters. With `auto`, it is used even if it is a software adapter. */
  adapter?: string;
  toggles?: DawnToggles;
}

export interface AdapterDescription {
  engine: 'gpu' | 'cpu';
  name: string;
  vendor: string;
  driver: string;
  software: boolean;
  /** The least and the greatest. */
  subgroupSizes: [number, number];
  /** The version of the `webgpu` package. */
  dawn: string;
}

export interface OpenedGpu {
  gpu: GPU;
  /** Good for one device; ask `gpu` for another. */
  adapter: GPUAdapter;
  description: AdapterDescription;
}

export interface OpenedDevice {
  device: GPUDevice;
  description: AdapterDescription;
}

/** Also defines `GPUBufferUsage` and the other WebGPU globals. */
export async function openGpu({ engine = 'auto', adapter, toggles }: OpenOptions = {}): Promise<OpenedGpu> {
  checkChoice('engine', engine, ['auto', 'gpu', 'cpu']);
  installGlobals();
  if (engine === 'cpu') return openCpu();
  const flags = adapter === undefined ? [] : [`adapter=${await fullAdapterName(adapter)}`];
  const opened = await open('gpu', dawnInstance(flags, toggles));
  if (engine === 'auto' && adapter === undefined) return opened?.description.software === false ? opened : openCpu();
  if (!opened) throw noAdapter();
  return opened;
}

/** Opens a device with every feature and limit that the adapter offers. */
export async function openDevice(options: OpenOptions = {}): Promise<OpenedDevice> {
  const { adapter, description } = await openGpu(options);
  return { device: await adapter.requestDevice(everythingOffered(adapter)), description };
}

function everythingOffered(adapter: GPUAdapter): GPUDeviceDescriptor {
  return { requiredFeatures: [...adapter.features] as GPUFeatureName[], requiredLimits: limitsOf(adapter.limits) };
}

/** Dawn's adapters. The CPU engine is always there, and is not listed. */
export async function listAdapters(): Promise<AdapterDescription[]> {
  const descriptions: AdapterDescription[] = [];
  for (const name of await dawnAdapterNames()) {
    const opened = await open('gpu', dawnInstance([`adapter=${name}`]));
    if (opened) descriptions.push(opened.description);
  }
  return descriptions;
}

async function openCpu(): Promise<OpenedGpu> {
  const { createCpuGpu } = await import('./cpu/gpu.js');
  return (await open('cpu', createCpuGpu())) as OpenedGpu;
}

async function open(engine: 'gpu' | 'cpu', gpu: GPU): Promise<OpenedGpu | undefined> {
  const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) return undefined;
  const { info } = adapter;
  const description: AdapterDescription = {
    engine,
    name: slug(info.device),
    vendor: info.vendor,
    driver: info.description,
    software: info.isFallbackAdapter,
    subgroupSizes: [info.subgroupMinSize ?? 4, info.subgroupMaxSize ?? 128],
    dawn: dawnVersion(),
  };
  return { gpu, adapter, description };
}

async function fullAdapterName(part: string): Promise<string> {
  const names = await dawnAdapterNames();
  if (names.length === 0) throw noAdapter();
  const name = names.find((candidate) => slug(candidate).includes(slug(part)));
  if (name === undefined) throw new InputError(unknownName('adapter', part, names.map(slug)));
  return name;
}

function slug(name: string): string {
  return (name.toLowerCase().match(/[a-z0-9]+/g) ?? []).join('-');
}

function noAdapter(): InputError {
  return new InputError(`Dawn found no adapter. The CPU engine (--engine cpu) needs none.\n${adapterAdvice()}`);
}
