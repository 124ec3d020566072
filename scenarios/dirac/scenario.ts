// openQCD's even-odd Wilson-Dirac operator, with three ways to update the even sites.
import { createKit, defineScenario, InputError } from 'detcheck';
import { openDumps } from './dumps.ts';
import { freeFields, freeFieldValue, randomFields } from './fields.ts';
import { gain, hermiticityRatio } from './identities.ts';
import { createOperator, FORMS } from './operator.ts';
import { applyOnHost } from './reference.ts';

export default defineScenario({
  params: {
    form: { default: 'gather', choices: FORMS, description: 'how even sites are updated' },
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
    if (diagonal && !dumps) throw new InputError('diagonal replaces the sp-m of a dump, so it needs dumps too.');
    const kit = createKit(device);
    const fields = dumps ? openDumps(dumps).fields(diagonal) : randomFields(size, random);
    const dirac = createOperator(kit, form, fields);
    const { even, odd, values } = await dirac('result', fields.spinors, fields.twistedMass);

    const hermiticity = await hermiticityRatio(dirac, fields, values);
    const free = freeFields(size);
    return { even, odd, hermiticity, freeField: await gain(createOperator(kit, form, free), free) };
  },

  reference({ params: { size, dumps }, random }) {
    const result = dumps ? openDumps(dumps).result() : applyOnHost(randomFields(size, random));
    const half = result.length / 2;
    return { even: result.subarray(0, half), odd: result.subarray(half), freeField: freeFieldValue(size) };
  },

  // A component is some 100 products of size 1, summed to at most about 20, where an ULP is 2e-6.
  tolerances: { default: { absolute: 1e-5 }, fields: { freeField: { relative: 2e-6 } } },

  invariants: [{ kind: 'range', field: 'hermiticity', min: 1 - 1e-6, max: 1 + 1e-6 }],
});
