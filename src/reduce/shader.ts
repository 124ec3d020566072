// Assembles a reduction's shader: the user's expression, whole files from kernels/, and the few lines that join them.
import type { Source } from './inputs.js';
import { KERNEL_FILES } from './kernels.js';
import { EXACT_FORMATS, OPERATIONS, type OperationSpec } from './operations.js';
import type { Plan } from './plan.js';
import type { Operation, ReductionMode } from './types.js';

/** The least that a device offers, and so the most that can be used without lowering occupancy on a large GPU. */
const WORKGROUP_STORAGE_BYTES = 16384;

function bitsOf(value: number): string {
  return `0x${new Uint32Array(Float32Array.of(value).buffer)[0].toString(16)}u`;
}

function constants(values: Record<string, number | boolean | string>): string[] {
  return Object.entries(values).map(([name, value]) => {
    return `const reduce_${name} = ${value}${typeof value === 'number' ? 'u' : ''};`;
  });
}

function bufferSource({ extent, views }: Source): string[] {
  const load = KERNEL_FILES['kernels/load.wgsl'];
  const paired = views.length === 2;
  return [
    KERNEL_FILES['kernels/scan-buffers.wgsl'],
    load,
    paired ? load.replaceAll('reduce_first_', 'reduce_second_') : '',
    ...constants({ HAS_ROWS: extent[1] * extent[2] > 1, first_BINDING: '0', second_BINDING: '2' }),
    'fn reduce_other(first: vec4u, start: u32, count: u32) -> vec4u {',
    `  return ${paired ? 'reduce_second_load(start, count)' : 'first'};`,
    '}',
  ];
}

function expressionSource(operation: Operation, terms: number): string[] {
  // Written out term by term, because indexing at run time would move the values out of registers.
  const adds = Array.from({ length: terms }, (_, term) => `  reduce_add(${term}u, bitcast<u32>(values[${term}]));`);
  const body =
    operation === 'sums'
      ? [`  let values: array<f32, ${terms}> = terms(index);`, ...adds]
      : ['  let value: f32 = term(index);', '  reduce_take(bitcast<u32>(value), bitcast<u32>(value));'];
  return [KERNEL_FILES['kernels/scan-expression.wgsl'], 'fn reduce_evaluate(index: u32) {', ...body, '}'];
}

function sumAccumulator(
  mode: ReductionMode,
  { sum, root = false }: OperationSpec,
  terms: number,
  plan: Plan,
): string[] {
  if (!sum) return [];
  if (mode !== 'exact') {
    return [KERNEL_FILES['kernels/float-sum.wgsl'], KERNEL_FILES[`kernels/${mode}.wgsl`], ...constants({ ROOT: root })];
  }
  const { digits, unitExponent } = EXACT_FORMATS[sum];
  const fitting = 2 ** Math.floor(Math.log2(WORKGROUP_STORAGE_BYTES / (terms * digits * 4)));
  const copies = Math.max(1, Math.min(fitting, plan.small ? 4 : 32));
  return [
    KERNEL_FILES['kernels/exact.wgsl'],
    KERNEL_FILES['kernels/round.wgsl'],
    KERNEL_FILES['kernels/square-root.wgsl'],
    ...constants({ ROOT: root, DIGITS: digits, UNIT_EXPONENT: `${unitExponent}i`, COPIES: copies }),
  ];
}

function peakAccumulator({ peak }: OperationSpec): string[] {
  // The minimum is the maximum with signs flipped.
  return peak ? [KERNEL_FILES['kernels/peak.wgsl'], ...constants({ FLIP: bitsOf(peak.of === 'min' ? -0 : 0) })] : [];
}

export function assembleShader(mode: ReductionMode, operation: Operation, source: Source, plan: Plan): string {
  const spec = OPERATIONS[operation];
  const forEach = (sum: string, peak: string): string => [spec.sum && sum, spec.peak && peak].join(' ').trim();
  return [
    // First, so that its directives are legal and its line numbers hold in error messages.
    ...(source.expression ? [source.expression.wgsl] : []),
    KERNEL_FILES['kernels/reduce.wgsl'],
    ...sumAccumulator(mode, spec, source.terms, plan),
    ...peakAccumulator(spec),
    ...(source.expression ? expressionSource(operation, source.terms) : bufferSource(source)),
    ...constants({
      SIZE: plan.workgroupSize,
      TERMS: spec.sum ? source.terms : 0,
      NEUTRAL: bitsOf(spec.peak?.neutral ?? 0),
    }),
    `fn reduce_take(a: u32, b: u32) { ${spec.take} }`,
    `fn reduce_publish(lane: u32, group: u32) { ${forEach('reduce_publish_sums(lane, group);', 'reduce_publish_peak(lane);')} }`,
    `fn reduce_conclude(lane: u32, term: u32) { ${forEach('reduce_conclude_sum(lane, term);', 'reduce_conclude_peak(lane);')} }`,
    '',
  ].join('\n');
}
