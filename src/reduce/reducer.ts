// A Reducer: prepares reductions on one device, and runs them for callers who only want the number.

import { getOrCreate } from '../base/collections.js';
import { InputError } from '../base/errors.js';
import { type PipelineSource, prepareReduction } from './prepared.js';
import {
  type PreparedReduction,
  REDUCTION_MODES,
  type ReduceInput,
  type Reducer,
  type Reduction,
  type ReductionMode,
  type UnaryOperation,
} from './types.js';

function cachedPipelines(device: GPUDevice): PipelineSource {
  const shaders = new Map<string, { module: GPUShaderModule; pipelines: Map<string, GPUComputePipeline> }>();
  return (label, code, entryPoint) => {
    const { module, pipelines } = getOrCreate(shaders, label + code, () => ({
      module: device.createShaderModule({ label, code }),
      pipelines: new Map(),
    }));
    return getOrCreate(pipelines, entryPoint, () =>
      device.createComputePipeline({ label, layout: 'auto', compute: { module, entryPoint } }),
    );
  };
}

/** Touches the device only when a reduction is first prepared. */
export function createReducer(device: GPUDevice, { mode = 'exact' }: { mode?: ReductionMode } = {}): Reducer {
  if (!REDUCTION_MODES.includes(mode)) {
    throw new InputError(`There is no reduction mode "${mode}". Use one of: ${REDUCTION_MODES.join(', ')}.`);
  }
  const pipelineFor = cachedPipelines(device);
  const prepare = (reduction: Reduction): PreparedReduction => prepareReduction(device, mode, reduction, pipelineFor);

  /** Invalid work is skipped in silence and would read as zero, so validation errors are caught and thrown. */
  async function run<Result>(
    reduction: Reduction,
    read: (done: PreparedReduction) => Promise<Result>,
  ): Promise<Result> {
    let prepared: PreparedReduction | undefined;
    let validation: Promise<GPUError | null>;
    try {
      device.pushErrorScope('validation');
      try {
        prepared = prepare(reduction);
        const encoder = device.createCommandEncoder();
        prepared.record(encoder);
        device.queue.submit([encoder.finish()]);
      } finally {
        validation = device.popErrorScope();
      }
      const [error, result] = await Promise.all([validation, read(prepared)]);
      if (error) throw new InputError(`The device rejected the reduction "${reduction.operation}": ${error.message}`);
      return result;
    } finally {
      prepared?.destroy();
    }
  }

  const results = (reduction: Reduction): Promise<number[]> => run(reduction, (done) => done.read());
  const scalar = (operation: UnaryOperation) => async (input: ReduceInput) => (await results({ operation, input }))[0];

  return {
    mode,
    prepare,
    sum: scalar('sum'),
    min: scalar('min'),
    max: scalar('max'),
    maxAbs: scalar('maxAbs'),
    norm1: scalar('norm1'),
    norm2: scalar('norm2'),
    dot: async (input, other) => (await results({ operation: 'dot', input, other }))[0],
    sums: (input) => results({ operation: 'sums', input }),
    async sumMax(input) {
      const [sum, max] = await results({ operation: 'sumMax', input });
      return { sum, max };
    },
    partial: (reduction) => run(reduction, (done) => done.readPartial()),
  };
}
