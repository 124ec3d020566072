// Times wgsl_reflect's interpreter. It runs each invocation to its end without stopping at barriers, so it does the same
// work as the others, but its results for kernels with barriers are not the same.
import type { BenchKernel } from '../kernels/launches.ts';
import { timeMs } from '../measure.ts';

// The package's main file does not load as the module that it claims to be.
const MODULE = 'wgsl_reflect/wgsl_reflect.module.js';
const { WgslExec, WgslParser } = await import(MODULE);

/** Million invocations a second, on a launch small enough to end soon. */
export async function interpreterRate(kernel: BenchKernel): Promise<number> {
  const { code, entryPoint, workgroups, bindings, invocations } = kernel.launch(kernel.usualInvocations / 512);
  const buffers = bindings.flatMap(({ binding, resource }) =>
    resource.kind === 'buffer' ? [[binding, resource.bytes.buffer]] : [],
  );
  const interpreter = new WgslExec(WgslParser.Parse(code));
  const run = (): void => interpreter.dispatchWorkgroups(entryPoint, workgroups, { 0: Object.fromEntries(buffers) });
  return invocations / (await timeMs(run, { samples: 3 })) / 1000;
}
