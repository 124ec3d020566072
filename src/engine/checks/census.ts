// A kernel's accesses to memory that invocations share and write, and the shape of the shadow memory that they need.
import type { AddressSpace, BarrierName } from '../../base/launch-findings.js';
import type { Span } from '../../base/source.js';
import { type AtomicName, childrenOf, type Program, type Statement, type Variable, walk } from '../../wgsl/tree.js';
import type { MemoryAccess, TextureAccess } from '../hooks.js';
import { DEFAULT_SUBGROUP_SIZE } from '../kernel.js';
import { lowerProgram } from '../lower/program.js';

/** Accesses of one class can run in any order with no effect, unless it is `exclusive`. */
export type AccessClass = 'read' | 'exclusive' | 'add' | 'min' | 'max' | 'and' | 'or' | 'xor';

export interface AccessSite {
  /** Index into `Census.sites`, which are in program order. */
  id: number;
  variable: Variable;
  span: Span;
  class: AccessClass;
  atomic?: { name: AtomicName; resultUsed: boolean };
  /** What it reads or writes. A texel counts as `TEXEL_BYTES`. */
  byteLength: number;
  /** What it may touch: the whole vector, for a store to one component. */
  reachBytes: number;
}

/** A variable on which two accesses could conflict. */
export interface Region {
  /** Index into `Census.regions`. */
  id: number;
  variable: Variable;
  space: AddressSpace;
  sites: AccessSite[];
  /** The largest unit that no access splits. */
  cellBytes: number;
  /** Each cell has one word of shadow memory for each of these. Other classes count as `exclusive`. */
  planes: AccessClass[];
}

export interface BarrierSite {
  name: BarrierName;
  span: Span;
}

export interface Census {
  sites: AccessSite[];
  regions: Region[];
  /** Every access and barrier in program order, with functions inlined. */
  sequence: (AccessSite | BarrierSite)[];
  written: Set<Variable>;
  /** Undefined for an access that can conflict with no other. */
  locate(access: MemoryAccess | TextureAccess): { site: AccessSite; region: Region } | undefined;
}

/** Texels are whole locations whatever their format, so they are addressed as if each took one word. */
export const TEXEL_BYTES = 4;

export const SPACE_ORDERED_BY: Record<BarrierName, AddressSpace> = {
  workgroupBarrier: 'workgroup',
  workgroupUniformLoad: 'workgroup',
  storageBarrier: 'storage',
  textureBarrier: 'texture',
};

const COMMUTING: Partial<Record<AtomicName, AccessClass>> = {
  atomicAdd: 'add',
  atomicSub: 'add',
  atomicMin: 'min',
  atomicMax: 'max',
  atomicAnd: 'and',
  atomicOr: 'or',
  atomicXor: 'xor',
};

export function classesConflict(a: AccessClass, b: AccessClass): boolean {
  return a !== b || a === 'exclusive';
}

export const isWeakExchange = ({ atomic }: AccessSite): boolean => atomic?.name === 'atomicCompareExchangeWeak';
export const isExchange = (site: AccessSite): boolean => isWeakExchange(site) || site.atomic?.name === 'atomicExchange';

/** A vector of three is aligned like one of four. */
export function alignmentOf(byteLength: number): number {
  return 2 ** Math.ceil(Math.log2(byteLength));
}

function describe(access: MemoryAccess | TextureAccess): Omit<AccessSite, 'id'> {
  const { variable, span } = access;
  const plain = access.kind === 'load' ? 'read' : 'exclusive';
  if ('texelIndex' in access) return { variable, span, class: plain, byteLength: TEXEL_BYTES, reachBytes: TEXEL_BYTES };
  const sizes = { byteLength: access.byteLength, reachBytes: (access.vector ?? access).byteLength };
  if (!access.atomic) return { variable, span, class: plain, ...sizes };
  const { name, resultUsed } = access.atomic;
  const update = (!resultUsed && COMMUTING[name]) || 'exclusive';
  return { variable, span, class: name === 'atomicLoad' ? 'read' : update, atomic: { name, resultUsed }, ...sizes };
}

function keyOf(site: Omit<AccessSite, 'id'>): string {
  return [site.variable.id, site.span.start, site.span.end, site.class, site.byteLength, site.reachBytes].join();
}

function regionOf(id: number, variable: Variable, sites: AccessSite[]): Region {
  const cellBytes = Math.min(...sites.map(({ reachBytes }) => alignmentOf(reachBytes)));
  const classes = new Set(sites.map((site) => site.class));
  // At most four bytes of shadow for each byte. Merging classes can only add suspects, which the replay clears.
  const planes = classes.size <= Math.min(cellBytes, 4) ? [...classes] : (['read', 'exclusive'] as AccessClass[]);
  const space = variable.space === 'handle' ? 'texture' : (variable.space as AddressSpace);
  return { id, variable, space, sites, cellBytes, planes };
}

export function takeCensus(program: Program): Census {
  const byKey = new Map<string, AccessSite>();
  const sequence: Census['sequence'] = [];
  const record = (access: MemoryAccess | TextureAccess): undefined => {
    const described = describe(access);
    const site = byKey.get(keyOf(described)) ?? { id: byKey.size, ...described };
    byKey.set(keyOf(site), site);
    sequence.push(site);
  };
  // The barrier hook is called in a later pass, which would not tell where barriers lie among the accesses.
  const recordBarriers = (statement: Statement): undefined => {
    for (const expression of childrenOf(statement).filter((child) => 'type' in child)) {
      walk(expression, (node) => {
        if (node.kind === 'barrier') sequence.push(node);
        if (node.kind === 'uniformLoad') sequence.push({ name: 'workgroupUniformLoad', span: node.span });
      });
    }
  };
  lowerProgram(
    program,
    { hooks: { access: record, texture: record, statement: recordBarriers } },
    DEFAULT_SUBGROUP_SIZE,
  );

  const sites = [...byKey.values()];
  const written = new Set(sites.filter((site) => site.class !== 'read').map(({ variable }) => variable));
  const regions: Region[] = [];
  for (const variable of written) {
    const own = sites.filter((site) => site.variable === variable);
    if (own.some((site) => classesConflict(site.class, own[0].class))) {
      regions.push(regionOf(regions.length, variable, own));
    }
  }
  return {
    sites,
    regions,
    sequence,
    written,
    locate(access) {
      const site = byKey.get(keyOf(describe(access)));
      const region = regions.find(({ variable }) => variable === access.variable);
      return site && region && { site, region };
    },
  };
}
