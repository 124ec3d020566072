// One reduction's buffers and dispatches.
import { InputError } from '../base/errors.js';
import { roundUp } from '../numeric/multiples.js';
import { BINDING_ALIGNMENT, type ByteRange, createRecords, nameOf, readRanges, USAGE } from './buffers.js';
import { checkInteger, checkStorage, isBuffer, resolveSource, type Source } from './inputs.js';
import { CHUNK_BINDING, PEAK_BINDING, RESULT_BINDING, SUMS_BINDING } from './kernels.js';
import { EXACT_FORMATS, OPERATIONS } from './operations.js';
import { roundPartial, totalOf } from './partial.js';
import { type Chunk, planReduction } from './plan.js';
import { assembleShader } from './shader.js';
import type { PartialResult, PreparedReduction, Reduction, ReductionMode } from './types.js';

export type PipelineSource = (label: string, code: string, entryPoint: string) => GPUComputePipeline;

interface Dispatch {
  pipeline: GPUComputePipeline;
  bindGroup: GPUBindGroup;
  workgroups: number;
}

const QUAD_BYTES = 16;

function givenResult(result: NonNullable<Reduction['result']>, size: number): ByteRange {
  const { buffer, byteOffset } = isBuffer(result) ? { buffer: result, byteOffset: 0 } : result;
  checkStorage(buffer);
  if (byteOffset % BINDING_ALIGNMENT !== 0) {
    throw new InputError(`A reduction's result needs an offset that is a multiple of 256 bytes, not ${byteOffset}.`);
  }
  if (size > buffer.size) {
    throw new InputError(`The results need ${size} bytes, but ${nameOf(buffer)} has ${buffer.size}.`);
  }
  return { buffer, offset: checkInteger('byteOffset', byteOffset, 0, buffer.size - size), size };
}

function inputEntries({ expression }: Source, { ranges }: Chunk, records: GPUBuffer): GPUBindGroupEntry[] {
  // Less than one quad cannot be bound as quads, and the kernel then reads none.
  const resources = expression
    ? (expression.bindings ?? []).map((resource) => ('mapAsync' in resource ? { buffer: resource } : resource))
    : ranges.flatMap((range) => [range, range.size < QUAD_BYTES ? { buffer: records } : range]);
  return resources.map((resource, binding) => ({ binding, resource }));
}

function bindsBuffer(entries: GPUBindGroupEntry[], buffer: GPUBuffer): boolean {
  return entries.some(({ resource }) => 'buffer' in resource && resource.buffer === buffer);
}

export function prepareReduction(
  device: GPUDevice,
  mode: ReductionMode,
  reduction: Reduction,
  pipelineFor: PipelineSource,
): PreparedReduction {
  const { operation } = reduction;
  if (!Object.hasOwn(OPERATIONS, operation)) {
    throw new InputError(`There is no reduction "${operation}". Use one of: ${Object.keys(OPERATIONS).join(', ')}.`);
  }
  const { sum, peak } = OPERATIONS[operation];
  const source = resolveSource(reduction);
  const plan = planReduction(source, mode, device);
  const kernelLabel = `detcheck.reduce.${mode}.${operation}`;
  const label = reduction.label ?? operation;
  const sumCount = sum ? source.terms : 0;
  const { digits } = EXACT_FORMATS[sum ?? 'values'];

  const owned: GPUBuffer[] = [];
  function allocate(name: string, size: number, usage = 0): ByteRange {
    const buffer = device.createBuffer({ label: name, size, usage: USAGE.storage | USAGE.copySource | usage });
    owned.push(buffer);
    return { buffer, offset: 0, size };
  }

  const resultBytes = 4 * (sumCount + (peak ? 1 : 0));
  const result = reduction.result
    ? givenResult(reduction.result, resultBytes)
    : allocate(label, resultBytes, USAGE.uniform);
  const wordsPerSum = { naive: 1, tree: roundUp(Math.max(1, plan.workgroups), 4), exact: 2 * (digits + 1) }[mode];
  const sums = sum && allocate(`${label} partial sums`, 4 * wordsPerSum * sumCount);
  const scratchEntries = [
    ...(sums ? [{ binding: SUMS_BINDING, resource: sums }] : []),
    ...(peak ? [{ binding: PEAK_BINDING, resource: allocate(`${label} partial peak`, 4) }] : []),
  ];

  function planDispatches(): Dispatch[] {
    const code = assembleShader(mode, operation, source, plan);
    const dispatch = (entryPoint: string, workgroups: number, entries: GPUBindGroupEntry[]): Dispatch => {
      const pipeline = pipelineFor(kernelLabel, code, entryPoint);
      const layout = pipeline.getBindGroupLayout(0);
      return {
        pipeline,
        workgroups,
        bindGroup: device.createBindGroup({ label, layout, entries: [...entries, ...scratchEntries] }),
      };
    };
    const resultEntry = { binding: RESULT_BINDING, resource: result };
    const finish = (): Dispatch => dispatch('reduce_finish', source.terms, [resultEntry]);
    if (plan.chunks.length === 0) return [finish()];

    const records = createRecords(
      device,
      `${label} plan`,
      plan.chunks.map(({ record }) => record),
    );
    owned.push(records);
    const chunkEntries = plan.chunks.map((chunk, index) => [
      ...inputEntries(source, chunk, records),
      {
        binding: CHUNK_BINDING,
        resource: { buffer: records, offset: index * BINDING_ALIGNMENT, size: BINDING_ALIGNMENT },
      },
    ]);
    // One dispatch may not both read and write a buffer.
    if (plan.workgroups === 1 && source.terms === 1 && !bindsBuffer(chunkEntries[0], result.buffer)) {
      return [dispatch('reduce_whole', 1, [...chunkEntries[0], resultEntry])];
    }
    return [
      ...plan.chunks.map(({ workgroups }, index) => dispatch('reduce_accumulate', workgroups, chunkEntries[index])),
      finish(),
    ];
  }

  const dispatches = planDispatches();
  let recorded = false;

  function record(target: GPUCommandEncoder | GPUComputePassEncoder): void {
    const pass = 'beginComputePass' in target ? target.beginComputePass({ label }) : target;
    for (const { pipeline, bindGroup, workgroups } of dispatches) {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, bindGroup);
      pass.dispatchWorkgroups(workgroups);
    }
    if (pass !== target) pass.end();
    recorded = true;
  }

  function readBack(ranges: ByteRange[]): Promise<ArrayBuffer> {
    if (!recorded) throw new InputError(`Record and submit the reduction "${label}" before reading it.`);
    if (ranges.includes(result) && !(result.buffer.usage & USAGE.copySource)) {
      throw new InputError(`Reading a reduction's results needs COPY_SRC usage on ${nameOf(result.buffer)}.`);
    }
    return readRanges(device, `${label} read-back`, ranges);
  }

  async function readPartial(): Promise<PartialResult> {
    if (mode !== 'exact') throw new InputError(`Only exact reductions have partial results; this one is ${mode}.`);
    const bytes = await readBack([...(sums ? [sums] : []), ...(peak ? [result] : [])]);
    const totals = Array.from({ length: sumCount }, (_, term) => {
      const finished = new Int32Array(bytes, 4 * (term * wordsPerSum + digits + 1), digits + 1);
      return totalOf(finished.subarray(0, digits), 8, finished[digits]);
    });
    return { operation, sums: totals, peaks: peak ? [...new Float32Array(bytes.slice(-4))] : [] };
  }

  return {
    result: result.buffer,
    record,
    readPartial,
    async read() {
      return mode === 'exact' ? roundPartial(await readPartial()) : [...new Float32Array(await readBack([result]))];
    },
    destroy() {
      for (const buffer of owned) buffer.destroy();
    },
  };
}
