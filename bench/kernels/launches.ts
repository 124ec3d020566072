// The six kernels on which the engine and the race check are timed, as launches of any size.
import { type Launch, readWgsl } from 'detcheck';
import seedrandom from 'seedrandom';

export interface BenchKernel {
  name: string;
  /** A launch of about this many invocations, with fresh buffers. The last binding is the output. */
  launch(invocations: number): Launch & { invocations: number };
  /** A size at which the CPU engine takes some tens of milliseconds. */
  usualInvocations: number;
}

function floats(length: number, low = -1, high = 1): Float32Array {
  const random = seedrandom.alea(`${length}`);
  return new Float32Array(length).map(() => low + (high - low) * random());
}

const nearestMultiple = (value: number, step: number): number => step * Math.max(1, Math.round(value / step));

/** `buffers` are by binding number, in group 0. */
function launchOf(
  file: string,
  invocations: number,
  workgroups: number[],
  buffers: Record<number, ArrayBufferView>,
  { code = readWgsl(import.meta.url, [file]), entryPoint = 'main' } = {},
): ReturnType<BenchKernel['launch']> {
  const [x, y = 1, z = 1] = workgroups;
  const bindings = Object.entries(buffers).map(([binding, { buffer }]) => ({
    group: 0,
    binding: Number(binding),
    resource: { kind: 'buffer' as const, bytes: new Uint8Array(buffer) },
  }));
  return { code, file, entryPoint, constants: {}, workgroups: [x, y, z], bindings, invocations };
}

export const BENCH_KERNELS: BenchKernel[] = [
  {
    name: 'element-wise',
    usualInvocations: 2 ** 22,
    launch(invocations) {
      const count = nearestMultiple(invocations, 256);
      const params = Uint32Array.of(0, count);
      new Float32Array(params.buffer)[0] = 1.5;
      return launchOf('element-wise.wgsl', count, [count / 256], [params, floats(count), floats(count, 0)]);
    },
  },
  {
    name: 'stencil',
    usualInvocations: 2 ** 21,
    launch(invocations) {
      const n = nearestMultiple(Math.cbrt(invocations), 8);
      const buffers = [Uint32Array.of(n), floats(n ** 3), new Float32Array(n ** 3)];
      return launchOf('stencil.wgsl', n ** 3, [n / 8, n / 8, n / 4], buffers);
    },
  },
  {
    name: 'tree sum',
    usualInvocations: 2 ** 20,
    launch(invocations) {
      const count = nearestMultiple(invocations, 256);
      return launchOf('tree-sum.wgsl', count, [count / 256], [floats(count), new Float32Array(count / 256)]);
    },
  },
  {
    name: 'matrix product',
    usualInvocations: 2 ** 16,
    launch(invocations) {
      const n = nearestMultiple(Math.sqrt(invocations), 16);
      const buffers = [Uint32Array.of(n), floats(n * n), floats(n * n, 0), new Float32Array(n * n)];
      return launchOf('matrix-product.wgsl', n * n, [n / 16, n / 16], buffers);
    },
  },
  {
    name: 'scan',
    usualInvocations: 2 ** 19,
    launch(invocations) {
      const count = nearestMultiple(invocations, 256);
      return launchOf(
        'scan.wgsl',
        count,
        [count / 256],
        [Uint32Array.from(floats(count, 0, 100)), new Uint32Array(count)],
      );
    },
  },
  {
    name: 'flux',
    usualInvocations: 2 ** 18,
    launch(invocations) {
      const n = nearestMultiple(Math.cbrt(invocations), 8);
      // wgsl_reflect needs constants to come before their uses.
      const files = ['grid', 'hydro'].map((name) => `../../scenarios/collapse/${name}.wgsl`);
      const code = `const SIZE = ${n}; const OFFSET = 0;\n${readWgsl(import.meta.url, files)}`;
      // Each cell has five values and fifteen slopes. The first and the fifth, density and pressure, stay positive.
      const profiles = floats(20 * n ** 3).map((value, index) => ([0, 4].includes(index % 20) ? 2 + value : value / 4));
      const buffers = { 3: profiles, 4: new Float32Array(15 * (n + 1) ** 3) };
      return launchOf('hydro.wgsl', n ** 3, [n / 8, n / 8, n], buffers, { code, entryPoint: 'solveFaces' });
    },
  },
];
