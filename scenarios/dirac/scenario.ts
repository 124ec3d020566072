// openQCD's even-odd Wilson-Dirac operator, with three ways to update the even sites.
import { createKit, defineScenario, type Kit, readWgsl } from 'detcheck';
import { openDumps } from './dumps.ts';
import { type Fields, freeFields, freeFieldValue, neighbourTable, noise, randomFields, volumeOf } from './fields.ts';
import { applyOnHost } from './reference.ts';

type Form = 'gather' | 'atomic' | 'scatter';

/** Uploads the links, clover term and geometry, and returns the operator that they make. */
function createOperator(kit: Kit, form: Form, fields: Fields): (input: Float32Array, mass: number) => Promise<Applied> {
  const half = volumeOf(fields) / 2;
  const files = form === 'gather' ? ['operator.wgsl'] : ['operator.wgsl', 'scatter.wgsl'];
  const shader = kit.shader('dirac', readWgsl(import.meta.url, files, { HALF_VOLUME: half }));
  const workgroups = Math.ceil(half / 64);
  const links = kit.buffer('links', fields.links);
  const clover = kit.buffer('clover', fields.clover);
  const neighbours = kit.buffer('neighbours', neighbourTable(fields));

  return async (input, mass) => {
    const spinors = kit.buffer('spinors', input);
    const [even, odd] = ['even', 'odd'].map((label) => kit.buffer(label, 24 * half));
    const local = { spinors, clover, twistedMass: kit.buffer('twisted mass', Float32Array.of(mass)) };
    const hops = { spinors, links, neighbours };

    const work = [shader('gatherOdd', workgroups, { ...local, ...hops, odd })];
    if (form === 'gather') work.push(shader('gatherEven', workgroups, { ...local, ...hops, even }));
    else work.push(shader('startEven', workgroups, { ...local, even }));
    if (form === 'scatter') work.push(shader('scatter', workgroups, { ...hops, even }));
    if (form === 'atomic') work.push(shader('scatterAtomically', workgroups, { ...hops, evenBits: even }));
    kit.submit(...work);

    const values = new Float32Array(input.length);
    values.set(new Float32Array(await kit.read(even)));
    values.set(new Float32Array(await kit.read(odd)), 24 * half);
    return { even, odd, values };
  };
}

interface Applied {
  even: GPUBuffer;
  odd: GPUBuffer;
  values: Float32Array;
}

const gamma5 = (field: Float32Array): Float32Array => field.map((value, index) => (index % 24 < 12 ? value : -value));

/** The real and imaginary parts of the sum of conj(a) b. */
function innerProduct(a: Float32Array, b: Float32Array): [number, number] {
  let [re, im] = [0, 0];
  for (let index = 0; index < a.length; index += 2) {
    re += a[index] * b[index] + a[index + 1] * b[index + 1];
    im += a[index] * b[index + 1] - a[index + 1] * b[index];
  }
  return [re, im];
}

const normSquared = (field: Float32Array): number => innerProduct(field, field)[0];

export default defineScenario({
  params: {
    form: { default: 'gather', choices: ['gather', 'atomic', 'scatter'], description: 'how even sites are updated' },
    size: { default: 8, choices: [4, 6, 8, 12, 16, 24, 32], description: 'sites along each of the 4 axes' },
    dumps: { default: '', description: 'a folder of openQCD dumps, in place of random fields' },
    diagonal: { default: 0, description: 'with dumps, a constant clover term in place of sp-m' },
  },

  outputs({ size, dumps }) {
    // Real or imaginary part, colour, spin, site.
    const shape = [2, 3, 4, (dumps ? openDumps(dumps).volume : size ** 4) / 2];
    return { even: { type: 'f32', shape }, odd: { type: 'f32', shape } };
  },

  async run({ device, params: { form, size, dumps, diagonal }, random }) {
    const kit = createKit(device);
    const fields = dumps ? openDumps(dumps).fields(diagonal) : randomFields(size, random);
    const dirac = createOperator(kit, form, fields);
    const { even, odd, values } = await dirac(fields.spinors, fields.twistedMass);

    // <a, D(mu) s> = <g5 D(-mu) g5 a, s> for any a. Errors of random sign leave a defect the size of a relative error.
    const probe = noise(values.length, random);
    const adjoint = await dirac(gamma5(probe), -fields.twistedMass);
    const [left, right] = [innerProduct(probe, values), innerProduct(gamma5(adjoint.values), fields.spinors)];
    const hermiticity = Math.hypot(left[0] - right[0], left[1] - right[1]) / Math.sqrt(normSquared(values));

    const free = freeFields(size);
    const wave = await createOperator(kit, form, free)(free.spinors, 0);
    return { even, odd, hermiticity, freeField: normSquared(wave.values) / normSquared(free.spinors) };
  },

  reference({ params: { size, dumps }, random }) {
    const result = dumps ? openDumps(dumps).result() : applyOnHost(randomFields(size, random));
    const half = result.length / 2;
    return { even: result.subarray(0, half), odd: result.subarray(half), freeField: freeFieldValue(size) };
  },

  // A component is some 100 products of size 1, summed to at most about 20, where an ULP is 2e-6.
  tolerances: { default: { absolute: 1e-5 }, fields: { freeField: { relative: 2e-6 } } },

  invariants: [{ kind: 'range', field: 'hermiticity', max: 2e-6 }],
});
