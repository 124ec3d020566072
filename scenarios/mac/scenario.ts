// The reductions of a MAC-grid pressure solver, over a block inside ghost cells. Only `exact` meets a tolerance of 1e-9.
import { createKit, defineScenario, readWgsl } from 'detcheck';
import { blockOf, GHOST_LAYERS, shapeOf } from './block.ts';

const WORKGROUP_SIZE = 256;
const MAX_WORKGROUPS = 65535;

const innerCells = (cells: number, axis: string) => ({
  default: cells,
  min: 1,
  max: 640,
  integer: true,
  description: `inner cells along ${axis}`,
});

export default defineScenario({
  params: { nx: innerCells(20, 'x'), ny: innerCells(16, 'y'), nz: innerCells(12, 'z') },

  outputs: (params) => ({ centred: { type: 'f32', shape: shapeOf(params) } }),

  async run({ device, reduce, params }) {
    const kit = createKit(device);
    const block = blockOf(shapeOf(params));
    const a = kit.buffer('a', block.a);
    const innerA = { buffer: a, shape: block.shape, ghost: GHOST_LAYERS };
    const innerB = { ...innerA, buffer: kit.buffer('b', block.b) };
    const [sum, max, dot] = await Promise.all([reduce.sum(innerA), reduce.maxAbs(innerA), reduce.dot(innerA, innerB)]);

    // Divided on the host, because adapters round a division differently.
    const mean = kit.buffer('mean', Float32Array.of(sum / (params.nx * params.ny * params.nz)));
    const shader = kit.shader('mac', readWgsl(import.meta.url, ['subtract.wgsl'], { WORKGROUP_SIZE }));
    kit.submit(
      shader('subtractMean', Math.min(Math.ceil(block.a.length / WORKGROUP_SIZE), MAX_WORKGROUPS), { a, mean }),
    );
    return { sum, max, dot, centred: a, centredSum: await reduce.sum(innerA) };
  },

  reference: ({ params }) => ({ ...blockOf(shapeOf(params)).expected, centredSum: 0 }),

  tolerances({ nx, ny, nz }, reduction) {
    const cells = nx * ny * nz;
    // Rounding errors of random sign, in partial sums that grow as the root of the count, with a wide margin.
    const roundOff = reduction === 'exact' ? 0 : 2 ** -17 * Math.sqrt(cells);
    return {
      default: { absolute: 1e-9 + roundOff, relative: 1e-9 },
      fields: {
        max: { absolute: 0 },
        // The cells are f32, so each subtraction rounds in any mode, and many round the same way.
        centredSum: { absolute: 2 ** -23 * cells + 2 * roundOff },
      },
    };
  },
});
