// Assembles a reduction's shader: the user's expression, whole files from kernels/, and the few lines that join them.
import { addTerms, type BinLayout, layOutBins } from './bins.js';
import type { Source } from './inputs.js';
import { bitsLiteral, KERNEL_FILES } from './kernels.js';
import { EXACT_FORMATS, OPERATIONS, type OperationSpec } from './operations.js';
import type { Plan } from './plan.js';
import type { Operation, ReductionMode } from './types.js';

function constants(values: Record<string, number | boolean | string>): string {
  return Object.entries(values)
    .map(([name, value]) => `const reduce_${name} = ${value}${typeof value === 'number' ? 'u' : ''};`)
    .join('\n');
}

function declare(signature: string, body: (string | undefined)[]): string {
  return [`fn reduce_${signature} {`, ...body.flatMap((line) => (line ? [`  ${line}`] : [])), '}'].join('\n');
}

function bufferSource({ extent, views }: Source): string[] {
  const load = KERNEL_FILES['kernels/load.wgsl'];
  const paired = views.length === 2;
  return [
    KERNEL_FILES['kernels/scan-buffers.wgsl'],
    load,
    paired ? load.replaceAll('reduce_first_', 'reduce_second_') : '',
    constants({ HAS_ROWS: extent[1] * extent[2] > 1, first_BINDING: '0', second_BINDING: '2' }),
    declare('other(first: vec4u, start: u32, count: u32) -> vec4u', [
      paired ? 'return reduce_second_load(start, count);' : 'return first;',
    ]),
  ];
}

function expressionSource(operation: Operation, terms: number, layout: BinLayout | undefined): string[] {
  const body =
    operation === 'sums'
      ? [`let values: array<f32, ${terms}> = terms(index);`, ...addTerms(terms, layout ?? { copies: 1, shuffle: 1 })]
      : ['let value: f32 = term(index);', 'reduce_take(bitcast<u32>(value), bitcast<u32>(value));'];
  return [KERNEL_FILES['kernels/scan-expression.wgsl'], declare('evaluate(index: u32)', body)];
}

function sumAccumulator(
  mode: ReductionMode,
  { sum, root = false }: OperationSpec,
  layout: BinLayout | undefined,
): string[] {
  if (!sum) return [];
  const joining = [KERNEL_FILES[`kernels/${mode}.wgsl`], constants({ ROOT: root })];
  if (!layout) return [KERNEL_FILES['kernels/float-sum.wgsl'], ...joining];
  const { bins, digits, unitExponent } = EXACT_FORMATS[sum];
  return [
    KERNEL_FILES['kernels/round.wgsl'],
    KERNEL_FILES['kernels/square-root.wgsl'],
    ...joining,
    constants({
      BINS: bins,
      DIGITS: digits,
      UNIT_EXPONENT: `${unitExponent}i`,
      COPIES: layout.copies,
      COLUMNS: layout.columns,
    }),
  ];
}

function peakAccumulator({ peak }: OperationSpec): string[] {
  if (!peak) return [];
  // The minimum is the maximum with signs flipped.
  return [KERNEL_FILES['kernels/peak.wgsl'], constants({ FLIP: bitsLiteral(peak.of === 'min' ? -0 : 0) })];
}

export function assembleShader(mode: ReductionMode, operation: Operation, source: Source, plan: Plan): string {
  const spec = OPERATIONS[operation];
  const { sum, peak } = spec;
  const layout = sum && mode === 'exact' ? layOutBins(source.terms, EXACT_FORMATS[sum].bins, plan.small) : undefined;
  return [
    // First, so that its directives are legal and its line numbers hold in error messages.
    ...(source.expression ? [source.expression.wgsl] : []),
    KERNEL_FILES['kernels/reduce.wgsl'],
    ...sumAccumulator(mode, spec, layout),
    ...peakAccumulator(spec),
    ...(source.expression ? expressionSource(operation, source.terms, layout) : bufferSource(source)),
    constants({ SIZE: plan.workgroupSize, TERMS: sum ? source.terms : 0, NEUTRAL: bitsLiteral(peak?.neutral ?? 0) }),
    declare('take(a: u32, b: u32)', [spec.take]),
    declare('publish(lane: u32, group: u32)', [
      sum && 'reduce_publish_sums(lane, group);',
      peak && 'reduce_publish_peak(lane);',
    ]),
    declare('conclude(lane: u32, term: u32)', [
      sum && 'reduce_conclude_sum(lane, term);',
      peak && 'reduce_conclude_peak(lane);',
    ]),
  ].join('\n');
}
