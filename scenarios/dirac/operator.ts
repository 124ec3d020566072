// The operator on the device.
import { type Kit, readWgsl } from 'detcheck';
import { type Fields, neighbourTable, volumeOf } from './fields.ts';

export const FORMS = ['gather', 'atomic', 'scatter'] as const;

export interface Applied {
  even: GPUBuffer;
  odd: GPUBuffer;
  /** Both halves, read back. */
  values: Float32Array;
}

/** `name` labels the buffers of one application. */
export type Operator = (name: string, input: Float32Array, twistedMass: number) => Promise<Applied>;

/** Uploads the links, clover term and geometry, and returns the operator that they make. */
export function createOperator(kit: Kit, form: (typeof FORMS)[number], fields: Fields): Operator {
  const half = volumeOf(fields) / 2;
  const files = form === 'gather' ? ['operator.wgsl'] : ['operator.wgsl', 'scatter.wgsl'];
  const shader = kit.shader('dirac', readWgsl(import.meta.url, files, { HALF_VOLUME: half }));
  const workgroups = Math.ceil(half / 64);
  const links = kit.buffer('links', fields.links);
  const clover = kit.buffer('clover', fields.clover);
  const neighbours = kit.buffer('neighbours', neighbourTable(fields));

  return async (name, input, twistedMass) => {
    const spinors = kit.buffer(`${name} input`, input);
    const even = kit.buffer(`${name} even`, 24 * half);
    const odd = kit.buffer(`${name} odd`, 24 * half);
    const local = { spinors, clover, twistedMass: kit.buffer('twisted mass', Float32Array.of(twistedMass)) };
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
