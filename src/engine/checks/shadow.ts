// The fast pass: shadow memory that notices every cell on which two accesses conflict, but not which two they are.
//
// An epoch is what one workgroup does between two barriers of one address space. It owns a range of tokens: its base,
// which stands for "several of its invocations", then one for each invocation. A shadow word holds the token of all
// who have made one class of access to a cell. Tokens only grow, so words below the floor are empty and nothing is
// cleared between runs. The floor itself stands for "several workgroups".
import { UnsupportedError } from '../../base/errors.js';
import type { AddressSpace } from '../../base/launch-findings.js';
import { type Code, HOST, type Hooks, LANE, type MemoryAccess, SLOT, type TextureAccess, WORKGROUP } from '../hooks.js';
import { type Census, classesConflict, isWeakExchange, type Region, SPACE_ORDERED_BY } from './census.js';

/** Suspects are remembered by blocks of 2^6 cells. */
export const BLOCK_SHIFT = 6;
const LAST_TOKEN = 2 ** 31 - 2 ** 12;
const MOST_WORDS = 2 ** 31 - 1;
const NO_CELLS = new Int32Array(0);

/** Where one run saw conflicts. */
export interface Suspects {
  /** By region id: 1 for each block that holds one. */
  blocks: (Uint8Array | undefined)[];
  /** Whether a plain access was among them, and whether an atomic was. */
  plain: boolean;
  atomic: boolean;
}

/** The state of a running workgroup: the base of its epoch in each space, and the shadow of its own memory. */
type Resident = Record<AddressSpace, number> & { cells: Int32Array };

/** The shadow of storage and textures. One serves all kernels, since only one runs at a time. */
const shared = { cells: NO_CELLS, nextToken: 1 };

function tooLarge(): Error {
  return new UnsupportedError(
    'A dispatch is too large to race-check: it needs over 8 GiB of shadow memory, or has about a billion invocations. Check a smaller one.',
  );
}

export class Shadow {
  cells = NO_CELLS;
  floor = 0;
  /** What the last run needed for storage and textures. */
  byteLength = 0;
  /** By region id: the first word of its shadow. */
  readonly starts: Int32Array;
  readonly residents: Resident[] = [];
  suspects: Suspects = { blocks: [], plain: false, atomic: false };
  private readonly census: Census;
  private readonly spacesWithBarrier: ReadonlySet<AddressSpace>;
  /** An epoch has 2^shift tokens. */
  private readonly shift: number;
  /** The workgroup of each epoch since the floor. Kept only if a barrier orders storage or textures. */
  private readonly owners: number[] | undefined;
  private cellCounts: readonly number[] = [];
  private workgroupWords = 0;

  constructor(census: Census, workgroupSize: number) {
    this.census = census;
    this.starts = new Int32Array(census.regions.length);
    this.shift = 32 - Math.clz32(workgroupSize);
    this.spacesWithBarrier = new Set(
      census.sequence.flatMap((step) => ('name' in step ? SPACE_ORDERED_BY[step.name] : [])),
    );
    this.owners = this.spacesWithBarrier.has('storage') || this.spacesWithBarrier.has('texture') ? [] : undefined;
  }

  /** Starts a run, given each region's number of cells. */
  begin(cellCounts: readonly number[]): void {
    const words = { own: 0, shared: 0 };
    for (const { id, space, planes } of this.census.regions) {
      const pool = space === 'workgroup' ? 'own' : 'shared';
      this.starts[id] = words[pool];
      words[pool] += cellCounts[id] * planes.length;
    }
    if (words.shared > MOST_WORDS) throw tooLarge();
    if (words.shared > shared.cells.length || shared.nextToken > LAST_TOKEN / 16) {
      shared.cells = new Int32Array(words.shared);
      shared.nextToken = 1;
    }
    this.cells = shared.cells;
    this.byteLength = 4 * words.shared;
    this.workgroupWords = words.own;
    this.cellCounts = cellCounts;
    this.suspects = { blocks: [], plain: false, atomic: false };
    if (this.owners) this.owners.length = 0;
    this.floor = shared.nextToken;
    this.newEpoch(-1);
  }

  /** Lets go of the shared memory, so that a cached kernel does not keep an outgrown copy alive. */
  end(): Suspects {
    this.cells = NO_CELLS;
    return this.suspects;
  }

  startWorkgroup(slot: number, workgroup: number): void {
    this.residents[slot] ??= { storage: 0, texture: 0, workgroup: 0, cells: new Int32Array(this.workgroupWords) };
    const resident = this.residents[slot];
    resident.storage = resident.texture = this.newEpoch(workgroup);
    this.orderWorkgroupMemory(resident);
  }

  orderWorkgroupMemory(resident: Resident): void {
    resident.workgroup += 1 << this.shift;
    if (resident.workgroup < LAST_TOKEN) return;
    resident.cells.fill(0);
    resident.workgroup = 1;
  }

  newEpoch(workgroup: number): number {
    const base = shared.nextToken;
    if (base > LAST_TOKEN) throw tooLarge();
    shared.nextToken += 1 << this.shift;
    this.owners?.push(workgroup);
    return base;
  }

  /** Whether a token is from an earlier epoch of this workgroup. */
  precedes(token: number, base: number, workgroup: number): boolean {
    return token < base && this.owners?.[(token - this.floor) >> this.shift] === workgroup;
  }

  /** The token for the invocation `own` together with those of another token. */
  merge(token: number, own: number, base: number, workgroup: number): number {
    if (this.precedes(token, base, workgroup)) return own;
    return token >= base && token < base + (1 << this.shift) ? base : this.floor;
  }

  suspect(regionId: number, cell: number, atomic: boolean): void {
    const { suspects } = this;
    suspects.blocks[regionId] ??= new Uint8Array((this.cellCounts[regionId] >> BLOCK_SHIFT) + 1);
    suspects.blocks[regionId][cell >> BLOCK_SHIFT] = 1;
    if (atomic) suspects.atomic = true;
    else suspects.plain = true;
  }

  /** The hooks of a kernel whose host has this object as `shadow`. */
  hooks(): Hooks {
    const { regions } = this.census;
    if (regions.length === 0) return {};
    const resident = `${HOST}.shadow.residents[${SLOT}]`;
    const spaces = [...new Set(regions.map(({ space }) => space))];
    const access = (made: MemoryAccess | TextureAccess): Code | undefined => this.accessCode(made);
    return {
      workgroupStart: () => `${HOST}.shadow.startWorkgroup(${SLOT}, ${WORKGROUP});`,
      barrier: ({ name }) =>
        SPACE_ORDERED_BY[name] === 'workgroup'
          ? `${HOST}.shadow.orderWorkgroupMemory(${resident});`
          : `${resident}.${SPACE_ORDERED_BY[name]} = ${HOST}.shadow.newEpoch(${WORKGROUP});`,
      sweepStart: () =>
        [
          `const $shadow = ${HOST}.shadow, $resident = ${resident};`,
          'const $cells = $shadow.cells, $ownCells = $resident.cells, $floor = $shadow.floor | 0;',
          ...spaces.map((space) => `const $${space}Base = $resident.${space} | 0;`),
          ...regions.map(({ id }) => `const $start${id} = $shadow.starts[${id}];`),
        ].join('\n'),
      access,
      texture: access,
    };
  }

  private accessCode(access: MemoryAccess | TextureAccess): Code | undefined {
    const located = this.census.locate(access);
    if (!located) return undefined;
    const { site, region } = located;
    const { id, space, planes, cellBytes } = region;
    const cells = space === 'workgroup' ? '$ownCells' : '$cells';
    const base = `$${space}Base`;
    // Nothing from before the current epoch can conflict in workgroup memory.
    const floor = space === 'workgroup' ? base : '$floor';
    const epochs = space !== 'workgroup' && this.spacesWithBarrier.has(space);
    const other = (plane: number): Code => `($token = ${cells}[$at + ${plane} | 0]) >= ${floor} && $token !== $own`;
    const unordered = (plane: number): Code =>
      epochs ? `${other(plane)} && !$shadow.precedes($token, ${base}, ${WORKGROUP})` : other(plane);

    const kind = planes.includes(site.class) ? site.class : 'exclusive';
    const plane = planes.indexOf(kind);
    const tests = planes.flatMap((against, index) => (classesConflict(kind, against) ? [unordered(index)] : []));
    // A weak exchange may fail on its own, so its outcome is in doubt even with no rival.
    const conflict = isWeakExchange(site) ? 'true' : tests.join(' || ');
    const merged = epochs ? `$shadow.merge($token, $own, ${base}, ${WORKGROUP})` : floor;
    const token = kind === 'exclusive' ? '$own' : `${other(plane)} ? ${merged} : $own`;
    const checks = Array.from(
      { length: Math.ceil(site.reachBytes / cellBytes) },
      (_, step) => `
        $at = $start${id} + Math.imul($cell + ${step} | 0, ${planes.length}) | 0;
        if (${conflict}) $shadow.suspect(${id}, $cell, ${site.atomic !== undefined});
        ${cells}[$at + ${plane} | 0] = ${token};`,
    );
    return `{
      const $cell = ${firstCell(access, region)}, $own = ${base} + 1 + ${LANE} | 0;
      let $at = 0, $token = 0;${checks.join('')}
    }`;
  }
}

function firstCell(access: MemoryAccess | TextureAccess, { cellBytes }: Region): Code {
  if ('texelIndex' in access) return access.texelIndex;
  const reach = access.vector ?? access;
  return cellBytes === 2 ? reach.offset(2) : `(${reach.offset(4)}) >> ${Math.log2(cellBytes / 4)}`;
}
