// The slow pass: replays a run, watching only suspect cells, to learn which sites and invocations conflict there.
//
// Each cell has a record for each site, of two accesses: the latest, and an earlier one by another workgroup or else by
// another invocation. If any access from that site is unordered with a new one, then one of these two is.

import { getOrCreate } from '../../base/collections.js';
import type { AddressSpace } from '../../base/launch-findings.js';
import type { Span } from '../../base/source.js';
import { type Code, HOST, type Hooks, LANE, type MemoryAccess, SLOT, type TextureAccess, WORKGROUP } from '../hooks.js';
import {
  type AccessClass,
  type AccessSite,
  alignmentOf,
  type BarrierSite,
  type Census,
  classesConflict,
  type Region,
  SPACE_ORDERED_BY,
  TEXEL_BYTES,
} from './census.js';
import { BLOCK_SHIFT, type Suspects } from './shadow.js';

export interface Party {
  site: AccessSite;
  workgroup: number;
  lane: number;
  byteOffset: number;
}

/** All unordered pairs of accesses from two sites of one variable. */
export interface Conflict {
  region: Region;
  /** An example, in the order in which it ran. It is harmful if any pair is. */
  parties: [Party, Party];
  /** A barrier that ran between the example's accesses. */
  barrier: BarrierSite | undefined;
  /** False if every pair is two plain stores of one value. */
  harmful: boolean;
  withinWorkgroup: boolean;
  acrossWorkgroups: boolean;
  tally: Tally;
}

/** How many accesses had an earlier rival. Conflicts on one pair of lines share a tally. */
export interface Tally {
  count: number;
  lastCounted: number;
}

/** What the atomics of one site wrote, which bounds the round-off of a float sum. */
export interface Updates {
  mostOnOneCell: number;
  /** The largest finite magnitude, with the bits read as f32. */
  peak: number;
}

export interface Replayed {
  conflicts: Conflict[];
  updates: Map<AccessSite, Updates>;
  /** How many accesses were watched. */
  accessCount: number;
}

// The words of a record. An access is its workgroup plus one (0 for none), the barriers that the workgroup had passed,
// and a word that holds its lane, its place within 16 bytes and, for the latest, the flags below.
const LATEST = 0;
const EARLIER = 3;
const PASSED = 1;
const DETAIL = 2;
/** A hash of the latest plain store, or a count of atomic writes. */
const VALUE = 6;
const RECORD_WORDS = 7;
const LANE_MASK = 0xffff;
const PLACE_SHIFT = 16;
const VARIED_IN_EPOCH = 1 << 20;
const VARIED_EVER = 1 << 21;

/** For a running workgroup, how many barriers it has passed: in all, and up to the last that ordered each space. */
type Resident = Record<AddressSpace | 'passed', number> & { lastBarrier?: BarrierSite; records?: Int32Array };

interface Access extends Party {
  region: Region;
  resident: Resident;
  records: Int32Array;
  value: number;
}

const floatBits = new Int32Array(1);
const floatValue = new Float32Array(floatBits.buffer);

export class Replay {
  /** By region id and block: the first word of the block's records, or -1 if this pass does not watch it. */
  watched: Int32Array[] = [];
  private readonly census: Census;
  private readonly lineOf: (span: Span) => number;
  private readonly barriers: BarrierSite[] = [];
  /** By site id: its place among its region's sites, and the places of those that it can conflict with. */
  private readonly plans: { region: Region; place: number; rivals: number[] }[] = [];
  private residents: Resident[] = [];
  /** The barrier that some workgroup reached after passing this many. */
  private barrierAfter: BarrierSite[] = [];
  private records: Int32Array = new Int32Array(0);
  private workgroupWords = 0;
  private conflicts = new Map<number, Conflict>();
  private tallies = new Map<string, Tally>();
  private updates = new Map<AccessSite, Updates>();
  private accessCount = 0;
  /** Hashes the bytes that a texel holds now. */
  private texelHash: (region: Region, texelIndex: number) => number = () => 0;

  constructor(census: Census, lineOf: (span: Span) => number) {
    this.census = census;
    this.lineOf = lineOf;
    for (const region of census.regions) {
      const rivalsByClass = new Map<AccessClass, number[]>();
      for (const [place, site] of region.sites.entries()) {
        const rivals =
          rivalsByClass.get(site.class) ??
          region.sites.flatMap((rival, index) => (classesConflict(site.class, rival.class) ? [index] : []));
        rivalsByClass.set(site.class, rivals);
        this.plans[site.id] = { region, place, rivals };
      }
    }
  }

  /** Calls `rerun` as often as it takes to watch every suspect block within `budgetBytes` of records. */
  watch(suspects: Suspects, budgetBytes: number, texelHash: Replay['texelHash'], rerun: () => void): Replayed {
    const pending = this.census.regions.map(({ id }) => suspects.blocks[id]?.slice() ?? new Uint8Array(0));
    this.texelHash = texelHash;
    this.conflicts = new Map();
    this.tallies = new Map();
    this.updates = new Map();
    this.accessCount = 0;
    try {
      while (pending.some((blocks) => blocks.includes(1))) {
        this.beginPass(pending, budgetBytes / 4);
        rerun();
      }
    } finally {
      this.records = new Int32Array(0);
      this.texelHash = () => 0;
    }
    return { conflicts: [...this.conflicts.values()], updates: this.updates, accessCount: this.accessCount };
  }

  private beginPass(pending: Uint8Array[], budgetWords: number): void {
    const words = { own: 0, shared: 0 };
    this.watched = this.census.regions.map(({ id, space, sites }) => {
      const pool = space === 'workgroup' ? 'own' : 'shared';
      const blockWords = (sites.length * RECORD_WORDS) << BLOCK_SHIFT;
      return Int32Array.from(pending[id], (suspect, block) => {
        const full = pool === 'shared' && words.shared > 0 && words.shared + blockWords > budgetWords;
        if (!suspect || full) return -1;
        pending[id][block] = 0;
        words[pool] += blockWords;
        return words[pool] - blockWords;
      });
    });
    this.records = words.shared > this.records.length ? new Int32Array(words.shared) : this.records.fill(0);
    this.workgroupWords = words.own;
    this.residents = [];
    this.barrierAfter = [];
  }

  startWorkgroup(slot: number): void {
    this.residents[slot] = { passed: 0, storage: 0, texture: 0, workgroup: 0, records: this.residents[slot]?.records };
  }

  passBarrier(slot: number, barrierId: number): void {
    const resident = this.residents[slot];
    const barrier = this.barriers[barrierId];
    resident.lastBarrier = this.barrierAfter[resident.passed++] = barrier;
    resident[SPACE_ORDERED_BY[barrier.name]] = resident.passed;
  }

  /** `bits` is a hash of what a store wrote, or the word that an atomic left. */
  access(siteId: number, byteOffset: number, bits: number, slot: number, workgroup: number, lane: number): void {
    const site = this.census.sites[siteId];
    const { region, place, rivals } = this.plans[siteId];
    const resident = this.residents[slot];
    let { records } = this;
    if (region.space === 'workgroup') records = resident.records ??= new Int32Array(this.workgroupWords);
    // Stores count as alike only if they also have one address and length.
    let value = bits ^ (byteOffset * 31 + site.byteLength);
    if (region.space === 'texture' && site.class !== 'read') value = this.texelHash(region, byteOffset / TEXEL_BYTES);
    const access: Access = { site, workgroup, lane, byteOffset, region, resident, records, value };
    this.accessCount++;

    const firstCell = (byteOffset & -alignmentOf(site.reachBytes)) / region.cellBytes;
    const blockStart = this.watched[region.id][firstCell >> BLOCK_SHIFT];
    for (let cell = firstCell; cell < firstCell + site.reachBytes / region.cellBytes; cell++) {
      const cellStart = blockStart + (cell & ((1 << BLOCK_SHIFT) - 1)) * region.sites.length * RECORD_WORDS;
      for (const rival of rivals) {
        const record = cellStart + rival * RECORD_WORDS;
        if (isUnordered(access, record + LATEST)) this.noteConflict(access, region.sites[rival], record, LATEST);
        if (isUnordered(access, record + EARLIER)) this.noteConflict(access, region.sites[rival], record, EARLIER);
      }
      const record = cellStart + place * RECORD_WORDS;
      remember(access, record);
      if (site.atomic && site.class !== 'read') this.noteUpdate(site, ++records[record + VALUE], bits);
    }
  }

  private noteConflict(access: Access, rival: AccessSite, record: number, which: number): void {
    const { site, workgroup, lane, byteOffset, region, resident, records } = access;
    const at = record + which;
    const across = records[at] !== workgroup + 1;
    const varied = records[record + DETAIL] & (across ? VARIED_EVER : VARIED_IN_EPOCH);
    const harmful = site.class !== rival.class || varied !== 0 || records[record + VALUE] !== access.value;
    const key = Math.min(site.id, rival.id) * this.plans.length + Math.max(site.id, rival.id);
    let conflict = this.conflicts.get(key);
    if (!conflict || (harmful && !conflict.harmful)) {
      const passed = records[at + PASSED];
      const between = across ? this.barrierAfter[Math.min(passed, resident.passed)] : resident.lastBarrier;
      const earlier: Party = {
        site: rival,
        workgroup: records[at] - 1,
        lane: records[at + DETAIL] & LANE_MASK,
        byteOffset: (byteOffset & -16) + ((records[at + DETAIL] >> PLACE_SHIFT) & 15),
      };
      conflict = {
        ...(conflict ?? { region, tally: this.tallyOf(site, rival), withinWorkgroup: false, acrossWorkgroups: false }),
        harmful,
        barrier: passed === resident.passed ? undefined : between,
        parties: [earlier, { site, workgroup, lane, byteOffset }],
      };
      this.conflicts.set(key, conflict);
    }
    if (across) conflict.acrossWorkgroups = true;
    else conflict.withinWorkgroup = true;
    if (conflict.tally.lastCounted !== this.accessCount) conflict.tally.count++;
    conflict.tally.lastCounted = this.accessCount;
  }

  private tallyOf(...sites: AccessSite[]): Tally {
    const key = [...sites.map(({ span }) => this.lineOf(span)).sort(), sites[0].atomic !== undefined].join();
    return getOrCreate(this.tallies, key, () => ({ count: 0, lastCounted: 0 }));
  }

  private noteUpdate(site: AccessSite, countOnCell: number, bits: number): void {
    const updates = this.updates.get(site) ?? { mostOnOneCell: 0, peak: 0 };
    this.updates.set(site, updates);
    floatBits[0] = bits;
    updates.mostOnOneCell = Math.max(updates.mostOnOneCell, countOnCell);
    if (Number.isFinite(floatValue[0])) updates.peak = Math.max(updates.peak, Math.abs(floatValue[0]));
  }

  /** The hooks of a kernel whose host is this object. */
  hooks(): Hooks {
    const access = (made: MemoryAccess | TextureAccess): Code | undefined => {
      const located = this.census.locate(made);
      if (!located) return undefined;
      const { site, region } = located;
      const texture = 'texelIndex' in made;
      const byteOffset = texture ? `(${made.texelIndex}) * ${TEXEL_BYTES}` : made.offset(1);
      const bits = texture || site.class === 'read' ? '0' : made.bits.reduce(mix);
      const block = `(${byteOffset}) >> ${Math.log2(region.cellBytes) + BLOCK_SHIFT}`;
      return `if (${block} < $watched${region.id}.length && $watched${region.id}[${block}] >= 0)
        ${HOST}.access(${site.id}, ${byteOffset}, ${bits}, ${SLOT}, ${WORKGROUP}, ${LANE});`;
    };
    return {
      host: this,
      workgroupStart: () => `${HOST}.startWorkgroup(${SLOT});`,
      barrier: (barrier) => `${HOST}.passBarrier(${SLOT}, ${this.barriers.push(barrier) - 1});`,
      sweepStart: () => this.census.regions.map(({ id }) => `const $watched${id} = ${HOST}.watched[${id}];`).join('\n'),
      access,
      texture: access,
    };
  }
}

/** Whether the recorded access at `at` is unordered with this one. */
function isUnordered({ records, region, resident, workgroup, lane }: Access, at: number): boolean {
  // In workgroup memory, another workgroup's record is left over from one that has ended.
  if (records[at] !== workgroup + 1) return records[at] !== 0 && region.space !== 'workgroup';
  return records[at + PASSED] >= resident[region.space] && (records[at + DETAIL] & LANE_MASK) !== lane;
}

function remember(
  { site, records, region, resident, workgroup, lane, byteOffset, value }: Access,
  record: number,
): void {
  const sameWorkgroup = records[record] === workgroup + 1;
  if (region.space === 'workgroup' && !sameWorkgroup) records.fill(0, record, record + RECORD_WORDS);
  const earlierIsElsewhere = records[record + EARLIER] !== 0 && records[record + EARLIER] !== workgroup + 1;
  const otherLane = (records[record + DETAIL] & LANE_MASK) !== lane;
  if (!sameWorkgroup || (otherLane && !earlierIsElsewhere)) {
    for (let word = 0; word < EARLIER; word++) records[record + EARLIER + word] = records[record + word];
  }
  const newEpoch = sameWorkgroup && records[record + PASSED] < resident[region.space];
  const varied = newEpoch ? VARIED_EVER : VARIED_EVER | VARIED_IN_EPOCH;
  const flags = records[record] !== 0 && records[record + VALUE] !== value ? varied : records[record + DETAIL] & varied;
  records[record] = workgroup + 1;
  records[record + PASSED] = resident.passed;
  records[record + DETAIL] = lane | ((byteOffset & 15) << PLACE_SHIFT) | flags;
  if (!site.atomic) records[record + VALUE] = value;
}

/** The shift keeps changes to the high bits of two scalars, such as their signs, from cancelling. */
function mix(hash: Code, bits: Code): Code {
  return `(Math.imul(${hash}, 0x9e3779b1) + Math.imul((${bits}) ^ (${bits}) >>> 15, 0x85ebca6b) | 0)`;
}
