// Boxes of cells, and where two lists of them overlap.
import { groupBy } from '../../base/collections.js';

/** Inclusive bounds on three axes. Axes that a plotfile lacks run from 0 to 0. */
export interface Box {
  lo: number[];
  hi: number[];
}

const AXES = [0, 1, 2];

export function extent(box: Box, axis: number): number {
  return box.hi[axis] - box.lo[axis] + 1;
}

export function shapeOf(box: Box): number[] {
  return AXES.map((axis) => extent(box, axis));
}

export function volume(box: Box): number {
  return extent(box, 0) * extent(box, 1) * extent(box, 2);
}

export function sameBox(a: Box, b: Box): boolean {
  return AXES.every((axis) => a.lo[axis] === b.lo[axis] && a.hi[axis] === b.hi[axis]);
}

/** The position of a cell among those of a box, x fastest. */
export function offsetIn(box: Box, [x, y, z]: readonly number[]): number {
  return x - box.lo[0] + extent(box, 0) * (y - box.lo[1] + extent(box, 1) * (z - box.lo[2]));
}

/** How many values lie from a region's first cell to its last, where `stored` is laid out whole. */
export function spanIn(stored: Box, region: Box): number {
  return offsetIn(stored, region.hi) - offsetIn(stored, region.lo) + 1;
}

/** Calls `visit` with the position in `stored` of each row of `region`. */
export function forEachRow(stored: Box, region: Box, visit: (offset: number, row: number) => void): void {
  let row = 0;
  for (let z = region.lo[2]; z <= region.hi[2]; z++) {
    for (let y = region.lo[1]; y <= region.hi[1]; y++) visit(offsetIn(stored, [region.lo[0], y, z]), row++);
  }
}

/** The parts of a box before `index` on one axis, and from it on. */
function cut({ lo, hi }: Box, axis: number, index: number): [Box, Box] {
  return [
    { lo, hi: hi.with(axis, index - 1) },
    { lo: lo.with(axis, index), hi },
  ];
}

/** Cuts a region, in storage order, into slabs that span at most `maxSpan` values in each of the stored boxes. */
export function* slabsOf(region: Box, stored: readonly Box[], maxSpan: number): Generator<Box> {
  if (stored.every((box) => spanIn(box, region) <= maxSpan)) {
    yield region;
    return;
  }
  const axis = AXES.findLastIndex((each) => extent(region, each) > 1);
  for (const half of cut(region, axis, region.lo[axis] + Math.floor(extent(region, axis) / 2))) {
    yield* slabsOf(half, stored, maxSpan);
  }
}

export function meets(a: Box, b: Box): boolean {
  for (let axis = 0; axis < 3; axis++) if (a.lo[axis] > b.hi[axis] || b.lo[axis] > a.hi[axis]) return false;
  return true;
}

/** Splits `box` into the part that lies in `other`, which it must meet, and the rest. */
export function carve(box: Box, other: Box): { inside: Box; outside: Box[] } {
  const outside: Box[] = [];
  let inside = box;
  for (const axis of [2, 1, 0]) {
    if (inside.lo[axis] < other.lo[axis]) {
      const [below, rest] = cut(inside, axis, other.lo[axis]);
      outside.push(below);
      inside = rest;
    }
    if (inside.hi[axis] > other.hi[axis]) {
      const [rest, above] = cut(inside, axis, other.hi[axis] + 1);
      outside.push(above);
      inside = rest;
    }
  }
  return { inside, outside };
}

/** Part of one box, and the index of the box in the other list that also holds it. */
export interface Overlap {
  region: Box;
  other: number;
}

/**
 * For each box, disjoint regions that `others` also hold, and whether those cover all of the boxes. Nodal boxes
 * share their faces, so coverage cannot be told from volumes.
 */
export function overlapsOf(boxes: readonly Box[], others: readonly Box[]): { overlaps: Overlap[][]; covered: boolean } {
  const nearby = indexBoxes(others);
  let covered = true;
  const overlaps = boxes.map((box) => {
    const found: Overlap[] = [];
    const remaining = [box];
    for (const other of nearby(box)) {
      for (let at = remaining.length - 1; at >= 0; at--) {
        if (!meets(remaining[at], others[other])) continue;
        const { inside, outside } = carve(remaining[at], others[other]);
        remaining.splice(at, 1, ...outside);
        found.push({ region: inside, other });
      }
    }
    covered &&= remaining.length === 0;
    return found;
  });
  return { overlaps, covered };
}

/** Files each box under its low corner, on a lattice as coarse as the largest box, to find those that may meet another. */
function indexBoxes(boxes: readonly Box[]): (box: Box) => number[] {
  const pitch = AXES.map((axis) => boxes.reduce((largest, box) => Math.max(largest, extent(box, axis)), 1));
  const bucketOf = (cell: readonly number[]): number[] => cell.map((index, axis) => Math.floor(index / pitch[axis]));
  const buckets = groupBy(boxes.keys(), (index) => bucketOf(boxes[index].lo).join());
  return (box) => {
    const [from, to] = [bucketOf(box.lo.map((index, axis) => index - pitch[axis] + 1)), bucketOf(box.hi)];
    const found: number[] = [];
    for (let z = from[2]; z <= to[2]; z++) {
      for (let y = from[1]; y <= to[1]; y++) {
        for (let x = from[0]; x <= to[0]; x++) {
          for (const index of buckets.get(`${x},${y},${z}`) ?? []) found.push(index);
        }
      }
    }
    return found;
  };
}
