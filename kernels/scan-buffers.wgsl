// Feeds the accumulators with a range or a box of one or two buffers. Each row is cut where the first buffer is
// aligned, so loads are 16 bytes wide; values that such a load takes from outside the row are replaced by neutral ones.

struct reduce_Slot {
  first: vec4u,
  second: vec4u,
  // The place of the first value in its row. Before the row's start it wraps around.
  column: u32,
}

fn reduce_fetch(slot: u32) -> reduce_Slot {
  var along = slot;
  var place = vec3u(1u, 0u, 0u);
  if reduce_HAS_ROWS {
    let row = slot / reduce_chunk.slots_per_row;
    let plane = row / reduce_chunk.rows_per_plane;
    along = slot - row * reduce_chunk.slots_per_row;
    place = vec3u(1u, row - plane * reduce_chunk.rows_per_plane, plane);
  }
  let row_start = dot(place, reduce_chunk.views[0].xyz);
  let column = along * 4u - row_start % 4u;
  let first = reduce_first_load(row_start + column, reduce_chunk.views[0].w);
  let second = reduce_other(first, dot(place, reduce_chunk.views[1].xyz) + column, reduce_chunk.views[1].w);
  return reduce_Slot(first, second, select(reduce_chunk.width, column, slot < reduce_chunk.slots));
}

fn reduce_take_slot(slot: reduce_Slot) {
  var first = slot.first;
  var second = slot.second;
  if slot.column >= max(reduce_chunk.width, 3u) - 3u {
    let inside = vec4u(slot.column) + vec4u(0u, 1u, 2u, 3u) < vec4u(reduce_chunk.width);
    first = select(vec4u(), first, inside);
    second = select(vec4u(reduce_NEUTRAL), second, inside);
  }
  reduce_take(first.x, second.x);
  reduce_take(first.y, second.y);
  reduce_take(first.z, second.z);
  reduce_take(first.w, second.w);
}

fn reduce_scan(first_slot: u32) {
  let end = min(first_slot + reduce_chunk.rounds * reduce_SIZE, reduce_chunk.slots);
  for (var slot = first_slot; slot < end; slot += 4u * reduce_SIZE) {
    // All loads come first, so that they are in flight together.
    let a = reduce_fetch(slot);
    let b = reduce_fetch(slot + reduce_SIZE);
    let c = reduce_fetch(slot + 2u * reduce_SIZE);
    let d = reduce_fetch(slot + 3u * reduce_SIZE);
    reduce_take_slot(a);
    reduce_take_slot(b);
    reduce_take_slot(c);
    reduce_take_slot(d);
  }
}
