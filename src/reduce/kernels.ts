// The shipped WGSL, and the binding numbers that it declares.

/** The text of each file in kernels/, by its path in the package. Assembled shaders hold these texts unchanged. */
export { KERNEL_FILES } from './kernel-files.generated.js';

/** In group 0 of a reduction's last dispatch, and of no other, this binding covers exactly the f32 results. */
export const RESULT_BINDING = 100;
export const CHUNK_BINDING = 101;
export const SUMS_BINDING = 102;
export const PEAK_BINDING = 103;

/** The bits of the nearest f32, as a WGSL literal. */
export function bitsLiteral(value: number): string {
  return `0x${new Uint32Array(Float32Array.of(value).buffer)[0].toString(16)}u`;
}
