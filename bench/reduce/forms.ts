// The workloads that are more than a pass over a buffer: many sums from an expression, and a scatter.
import { type AccumulatorOptions, createAccumulator, type Kit, type Recordable, type TermsInput } from 'detcheck';

/** The moments of a cubic grid of masses: mass × x^i × y^j, for i and j below `order`. */
export function momentTerms(masses: GPUBuffer, side: number, order: number): TermsInput {
  const power = (name: string, exponent: number): string => ` * ${name}`.repeat(exponent);
  const moments = Array.from({ length: order ** 2 }, (_, term) => {
    return `masses[index]${power('x', Math.floor(term / order))}${power('y', term % order)}`;
  });
  const wgsl = `
    @group(0) @binding(0) var<storage, read> masses: array<f32>;
    fn terms(index: u32) -> array<f32, ${moments.length}> {
      let x = (f32(index % ${side}) + 0.5) * ${2 / side} - 1.0;
      let y = (f32(index / ${side} % ${side}) + 0.5) * ${2 / side} - 1.0;
      return array(${moments.join(', ')});
    }`;
  return { wgsl, count: side ** 3, terms: moments.length, bindings: [masses] };
}

const COMPARE_EXCHANGE_ADD = {
  bytesPerCell: 4,
  wgsl: `
    @group(0) @binding(1) var<storage, read_write> accumulate_cells: array<atomic<u32>>;
    fn accumulate_add(cell: u32, value: f32) {
      var seen = atomicLoad(&accumulate_cells[cell]);
      loop {
        let attempt = atomicCompareExchangeWeak(&accumulate_cells[cell], seen, bitcast<u32>(bitcast<f32>(seen) + value));
        if attempt.exchanged { return; }
        seen = attempt.old_value;
      }
    }`,
};

/** Adds `count` values into scattered cells: through an accumulator with these options, or else by compare-exchange. */
export function scatter(
  kit: Kit,
  values: GPUBuffer,
  count: number,
  cellCount: number,
  options?: Omit<AccumulatorOptions, 'binding'>,
): Recordable {
  const { wgsl, bytesPerCell } = options ? createAccumulator({ ...options, binding: 1 }) : COMPARE_EXCHANGE_ADD;
  const shader = kit.shader(
    'scatter',
    `${wgsl}
    @group(0) @binding(0) var<storage, read> values: array<f32>;
    @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
      let hash = id.x * 0x9e3779b1u;
      accumulate_add((((hash ^ (hash >> 15u)) * 0x85ebca6bu) >> 8u) % ${cellCount}, values[id.x]);
    }`,
  );
  return shader('main', count / 256, { values, accumulate_cells: kit.buffer('cells', (cellCount * bytesPerCell) / 4) });
}
