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

function scanner(operation: Operation, source: Source, plan: Plan, layout: BinLayout | undefined): string[] {
  if (operation === 'sums') {
    // The array is not passed as an argument, because that made 81 float sums seven times slower on NVIDIA.
    const body = [
      `let values: array<f32, ${source.terms}> = terms(index);`,
      ...addTerms(source.terms, layout ?? { copies: 1, shuffle: 1 }),
    ];
    return [KERNEL_FILES['kernels/scan-terms.wgsl'], declare('add_terms(index: u32)', body)];
  }
  const take = declare('take(a: vec4u, b: vec4u)', [OPERATIONS[operation].take]);
  if (source.expression) return [KERNEL_FILES['kernels/scan-expression.wgsl'], take];
  return [
    KERNEL_FILES['kernels/scan-buffers.wgsl'],
    KERNEL_FILES[source.views.length === 2 ? 'kernels/load-two.wgsl' : 'kernels/load-one.wgsl'],
    constants({ HAS_ROWS: plan.hasRows }),
    take,
  ];
}

function sumAccumulator(
  mode: ReductionMode,
  { sum, root = false }: OperationSpec,
  layout: BinLayout | undefined,
): string[] {
  if (!sum) return [];
  const joining = [KERNEL_FILES[`kernels/${mode}.wgsl`], constants({ ROOT: root })];
  if (!layout) return [KERNEL_FILES['kernels/float-sum.wgsl'], ...joining];
  const { limbs, bins, digits, unitExponent } = EXACT_FORMATS[sum];
  return [
    KERNEL_FILES['kernels/round.wgsl'],
    KERNEL_FILES['kernels/square-root.wgsl'],
    ...joining,
    constants({
      LIMBS: limbs,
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
    ...scanner(operation, source, plan, layout),
    constants({ SIZE: plan.workgroupSize, TERMS: sum ? source.terms : 0, NEUTRAL: bitsLiteral(peak?.neutral ?? 0) }),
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
