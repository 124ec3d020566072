// Cuts an input into dispatches that fit the device's bindings, and into the tiles that workgroups take.
import { ALIGNMENT_WORDS, type ByteRange, roundDown } from './buffers.js';
import { offsetOf, type Source, type View, volume } from './inputs.js';
import type { Triple } from './types.js';

/** Beyond this an exact bin could overflow. It also bounds the run of additions in a `tree` leaf. */
const MAX_WORKGROUP_VALUES = 2 ** 15;
const MAX_WORKGROUPS = 65535;
/** Enough to fill a large GPU several times. */
const WANTED_WORKGROUPS = 2048;
const MIN_ROUNDS = 4;
/** Inputs of up to this many slots get small workgroups, which cost less to start and to fold. */
const SMALL_SLOTS = 2 ** 14;

export interface Chunk {
  workgroups: number;
  /** The kernels' `reduce_Chunk`. */
  record: number[];
  ranges: ByteRange[];
}

export interface Plan {
  small: boolean;
  workgroupSize: number;
  /** Over all chunks. */
  workgroups: number;
  chunks: Chunk[];
}

/** The aligned range of a view's buffer that holds the elements. */
function rangeOf({ buffer, start, pitches }: View, [x, y, z]: Triple): ByteRange {
  const offset = roundDown(start, ALIGNMENT_WORDS) * 4;
  const end = (start + offsetOf([x - 1, y - 1, z - 1], pitches) + 1) * 4;
  return { buffer, offset, size: end - offset };
}

function slotsPerRow(extent: Triple, [view]: View[]): number {
  if (!view) return extent[0];
  const rowsAlignAlike = [1, 2].every((axis) => extent[axis] === 1 || view.pitches[axis] % 4 === 0);
  return Math.ceil((extent[0] + (rowsAlignAlike ? view.start % 4 : 3)) / 4);
}

function slotCount(extent: Triple, views: View[]): number {
  return slotsPerRow(extent, views) * extent[1] * extent[2];
}

export function planReduction(source: Source, maxBindingBytes: number): Plan {
  const totalSlots = slotCount(source.extent, source.views);
  const small = totalSlots <= SMALL_SLOTS;
  const workgroupSize = small ? 64 : 256;
  const maxRounds = MAX_WORKGROUP_VALUES / workgroupSize / (source.expression ? 1 : 4);
  const wantedRounds = Math.ceil(totalSlots / workgroupSize / WANTED_WORKGROUPS / MIN_ROUNDS) * MIN_ROUNDS;
  const rounds = Math.min(wantedRounds, maxRounds);
  const plan: Plan = { small, workgroupSize, workgroups: 0, chunks: [] };

  function cover(origin: Triple, extent: Triple): void {
    const views = source.views.map((view) => ({ ...view, start: view.start + offsetOf(origin, view.pitches) }));
    const ranges = views.map((view) => rangeOf(view, extent));
    const slots = slotCount(extent, views);
    const workgroups = Math.ceil(slots / rounds / workgroupSize);
    if (workgroups > MAX_WORKGROUPS || ranges.some(({ size }) => size > maxBindingBytes)) {
      const axis = extent.findLastIndex((length) => length > 1);
      const half = Math.ceil(extent[axis] / 2);
      const along = (triple: Triple, value: number): Triple => triple.with(axis, value) as unknown as Triple;
      cover(origin, along(extent, half));
      cover(along(origin, origin[axis] + half), along(extent, extent[axis] - half));
      return;
    }
    const header = [slots, rounds, plan.workgroups, origin[0], extent[0], extent[1], slotsPerRow(extent, views), 0];
    const viewWords = views.flatMap(({ start, pitches }, index) => {
      return [start % ALIGNMENT_WORDS, pitches[1], pitches[2], ranges[index].size / 4];
    });
    plan.chunks.push({ workgroups, record: [...header, ...viewWords], ranges });
    plan.workgroups += workgroups;
  }

  if (volume(source.extent) > 0) cover([0, 0, 0], source.extent);
  return plan;
}
