// A cube of carbon-burning zones, with density along x, temperature along y and composition along z.
import { createKit, defineScenario, readWgsl } from 'detcheck';
import { burnGrid, compositionOf, DT } from './reference.ts';

const SPECIES = ['carbon-12', 'oxygen-16', 'magnesium-24'];

export default defineScenario({
  params: {
    size: { default: 16, choices: [4, 8, 16, 32, 64, 128, 192], description: 'zones along an edge' },
    upload: { default: true, description: 'false leaves the composition on the host' },
  },

  outputs({ size }) {
    const scalar = { type: 'f32', shape: [size, size, size] } as const;
    const species = { ...scalar, components: SPECIES };
    return { density: scalar, temperature: scalar, Xnew: species, Xold: species, wdot: species, rho_Hnuc: scalar };
  },

  run({ device, params: { size, upload } }) {
    const kit = createKit(device);
    const zones = size ** 3;
    const fractions = new Float32Array(3 * zones);
    for (let zone = 0; zone < zones; zone++) fractions.set(compositionOf(Math.floor(zone / size ** 2), size), 3 * zone);
    const composition = kit.buffer('composition', 3 * zones);
    if (upload) device.queue.writeBuffer(composition, 0, fractions);

    const outputs = {
      density: kit.buffer('density', zones),
      temperature: kit.buffer('temperature', zones),
      Xnew: kit.buffer('Xnew', 3 * zones),
      Xold: kit.buffer('Xold', 3 * zones),
      wdot: kit.buffer('wdot', 3 * zones),
      rho_Hnuc: kit.buffer('rho_Hnuc', zones),
    };
    const shader = kit.shader('react', readWgsl(import.meta.url, ['react.wgsl'], { SIZE: size, DT }));
    const tiles = Math.ceil(size / 8);
    kit.submit(shader('burn', [tiles, tiles, size], { composition, ...outputs }));
    return outputs;
  },

  reference: ({ params }) => burnGrid(params.size),

  // WGSL allows these calls of `pow` about 25 ULP, or 3e-6. The rate's exponent of up to 228 inherits as much, which
  // makes 7e-4, and screening adds 2e-4. At most 3e-5 of the mass burns. Rates below the range of f32 are 0.
  tolerances: {
    default: { relative: 3e-6 },
    fields: {
      Xold: { ulps: 0 },
      Xnew: { relative: 2.4e-7, absolute: 3e-8 },
      wdot: { relative: 1e-3, absolute: 2e-38 },
      rho_Hnuc: { relative: 1e-3 },
    },
  },

  invariants: [
    { kind: 'conserved', field: 'Xnew', perCell: true, value: 1, absolute: 2.4e-7 },
    { kind: 'conserved', field: 'wdot', perCell: true, value: 0 },
  ],
});
