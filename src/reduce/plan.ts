// Cuts an input into dispatches that fit the device's bindings, and shares each out among invocations.

import { floorPowerOfTwo, roundDown, roundUp } from '../numeric/multiples.js';
import { ALIGNMENT_WORDS, type ByteRange, maxBindingBytes } from './buffers.js';
import { byAxis, offsetOf, type Source, type View, volume } from './inputs.js';
import type { ReductionMode, Triple } from './types.js';

const MAX_WORKGROUPS = 65535;
/** With the cap on a binding's size, this keeps the kernels' indices inside 32 bits. */
const MAX_CHUNK_VALUES = 2 ** 30;
/** The kernels' fast paths take four items at a time. */
const UNROLL = 4;
/** Steps of whole cache lines keep every round's loads as well aligned as the first's. */
const LINE_VALUES = 32;
/** Inputs of up to this many items get small workgroups, which cost less to start and to fold. */
const SMALL_ITEMS = 2 ** 14;

/**
 * By mode: the size and number of workgroups to aim for, and the most values that one may take. More than 2^15 could
 * overflow an exact bin, and would lengthen a tree's runs of additions. Naive workgroups queue for one word, so few are
 * best. Only `exact` goes past the default size limit, because there a device's limits cannot change the result.
 */
const SHARES = {
  naive: { size: 256, workgroups: 256, maxValues: 2 ** 20 },
  tree: { size: 256, workgroups: 512, maxValues: 2 ** 15 },
  exact: { size: 512, workgroups: 1024, maxValues: 2 ** 15 },
} as const;

export interface Chunk {
  workgroups: number;
  /** The kernels' `reduce_Chunk`. */
  record: number[];
  ranges: ByteRange[];
}

export interface Plan {
  small: boolean;
  /** False for an input of consecutive elements. */
  hasRows: boolean;
  workgroupSize: number;
  /** Over all chunks. */
  workgroups: number;
  chunks: Chunk[];
}

/** A chunk's share of `reduce_Chunk`: all but `first_group`. */
interface Walk {
  invocations: number;
  fields: number[];
}

function maxWorkgroupSize({ limits }: GPUDevice): number {
  return floorPowerOfTwo(Math.min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX));
}

/** The aligned range of a view's buffer that holds the elements. */
function rangeOf({ buffer, start, pitches }: View, [x, y, z]: Triple): ByteRange {
  const offset = roundDown(start, ALIGNMENT_WORDS) * 4;
  const end = (start + offsetOf([x - 1, y - 1, z - 1], pitches) + 1) * 4;
  return { buffer, offset, size: end - offset };
}

function walkIndices(begin: number, count: number, rounds: number): Walk {
  return { invocations: roundUp(count / rounds, LINE_VALUES), fields: [begin, count] };
}

/** Views start within their bindings, whose lengths in elements are `ends`. */
function walkBox([width, rows, planes]: Triple, views: View[], begin: number, ends: number[], rounds: number): Walk {
  const { start, pitches } = views[0];
  const rowsAlignAlike = pitches[1] % 4 === 0 && pitches[2] % 4 === 0;
  const quadsPerRow = Math.ceil((width + (rowsAlignAlike ? start % 4 : 3)) / 4);
  // A step must be a multiple of four elements, or an invocation's quads would not stay aligned.
  const quadMultiple = views.every((view) => view.pitches[2] % 4 === 0) ? 1 : 4;
  const planesPerStep = roundUp(planes / rounds, roundUp(LINE_VALUES / pitches[2], quadMultiple));
  const pair = (field: (view: View, end: number) => number): number[] =>
    [0, views.length - 1].map((index) => field(views[index], ends[index]));
  return {
    invocations: quadsPerRow * rows * Math.min(planesPerStep, planes),
    fields: [
      ...[begin, width, quadsPerRow, rows],
      ...pair((view) => view.start),
      ...pair((_, end) => end),
      ...pair((view) => view.pitches[1]),
      ...pair((view) => view.pitches[2]),
      ...pair((view, end) => Math.min(planesPerStep * view.pitches[2], roundUp(end, 4))),
    ],
  };
}

/** Brings the input to a box with many planes, since invocations step from plane to plane. */
function walkBuffers([x, y, z]: Triple, views: View[], ranges: ByteRange[], hasRows: boolean, rounds: number): Walk {
  const ends = ranges.map(({ size }) => size / 4);
  const begin = views[0].start % ALIGNMENT_WORDS;
  const lead = hasRows ? 0 : begin % 4;
  const reshaped = views.map(({ buffer, start, pitches }): View => {
    const planePitch = hasRows ? pitches[z > 1 ? 2 : 1] : 4;
    return { buffer, start: (start % ALIGNMENT_WORDS) - lead, pitches: [1, z > 1 ? pitches[1] : 0, planePitch] };
  });
  if (!hasRows) return walkBox([4, 1, Math.ceil((lead + x) / 4)], reshaped, begin, ends, rounds);
  return walkBox(z > 1 ? [x, y, z] : [x, 1, y], reshaped, begin, ends, rounds);
}

export function planReduction(source: Source, mode: ReductionMode, device: GPUDevice): Plan {
  const share = SHARES[mode];
  // An item is what an invocation takes in one round: a quad of a buffer, or one index of an expression.
  const itemValues = source.expression ? 1 : 4;
  const items = Math.ceil(source.extent[0] / itemValues) * source.extent[1] * source.extent[2];
  const small = items <= SMALL_ITEMS;
  const workgroupSize = Math.min(small ? 64 : share.size, maxWorkgroupSize(device));
  const wantedRounds = roundUp(items / workgroupSize / share.workgroups, UNROLL);
  const rounds = Math.min(wantedRounds, share.maxValues / workgroupSize / itemValues);
  const hasRows = source.extent[1] * source.extent[2] > 1;
  const plan: Plan = { small, hasRows, workgroupSize, workgroups: 0, chunks: [] };

  function cover(origin: Triple, extent: Triple): void {
    const views = source.views.map((view) => ({ ...view, start: view.start + offsetOf(origin, view.pitches) }));
    const ranges = views.map((view) => rangeOf(view, extent));
    const { invocations, fields } = source.expression
      ? walkIndices(origin[0], extent[0], rounds)
      : walkBuffers(extent, views, ranges, hasRows, rounds);
    const workgroups = Math.ceil(invocations / workgroupSize);
    const bindable = ranges.every(({ size }) => size <= maxBindingBytes(device));
    if (bindable && workgroups <= MAX_WORKGROUPS && volume(extent) <= MAX_CHUNK_VALUES) {
      plan.chunks.push({ workgroups, record: [invocations, plan.workgroups, ...fields], ranges });
      plan.workgroups += workgroups;
      return;
    }
    const axis = extent.findLastIndex((length) => length > 1);
    const half = Math.ceil(extent[axis] / 2);
    const along = (triple: Triple, value: number): Triple => byAxis((each) => (each === axis ? value : triple[each]));
    cover(origin, along(extent, half));
    cover(along(origin, origin[axis] + half), along(extent, extent[axis] - half));
  }

  if (items > 0) cover([0, 0, 0], source.extent);
  return plan;
}
