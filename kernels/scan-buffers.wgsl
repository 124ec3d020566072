// Feeds the accumulators with a box of one or two buffers. A range is a box whose planes hold four values each.
//
// Rows are cut into quads where the first buffer is aligned, so that loads are 16 bytes wide. An invocation takes the
// same quad of every few planes, so it works out once where that is, and which of its values lie outside the row.

const reduce_QUAD = vec4u(0u, 1u, 2u, 3u);

struct reduce_Quads {
  first: vec4u,
  second: vec4u,
}

fn reduce_take_inside(quads: reduce_Quads, inside: vec4<bool>) {
  reduce_take(select(vec4u(), quads.first, inside), select(vec4u(reduce_NEUTRAL), quads.second, inside));
}

fn reduce_scan(invocation: u32) {
  let row = invocation / reduce_chunk.quads_per_row;
  let plane = row / reduce_chunk.rows_per_plane;
  let row_in_plane = row - plane * reduce_chunk.rows_per_plane;
  let row_start = reduce_chunk.start + row_in_plane * reduce_chunk.row_pitch + plane * reduce_chunk.plane_pitch;
  // Before the row's start this wraps around, and so counts as outside.
  let column = (invocation - row * reduce_chunk.quads_per_row) * 4u - row_start.x % 4u;
  let in_row = (vec4u(column) + reduce_QUAD < vec4u(reduce_chunk.width)) | vec4(!reduce_HAS_ROWS);
  let step = reduce_chunk.step;
  let end = reduce_chunk.end;
  var at = row_start + column;

  while at.x < end.x {
    if at.y % 4u == 0u && at.x >= reduce_chunk.begin && all(at + 3u * step + 4u <= end) {
      // All loads come first, so that they are in flight together.
      let a = reduce_load(at / 4u);
      let b = reduce_load((at + step) / 4u);
      let c = reduce_load((at + 2u * step) / 4u);
      let d = reduce_load((at + 3u * step) / 4u);
      reduce_take_inside(a, in_row);
      reduce_take_inside(b, in_row);
      reduce_take_inside(c, in_row);
      reduce_take_inside(d, in_row);
      at += 4u * step;
    } else {
      let first = vec4u(at.x) + reduce_QUAD;
      let quads = reduce_gather(min(first, vec4u(end.x - 1u)), min(vec4u(at.y) + reduce_QUAD, vec4u(end.y - 1u)));
      reduce_take_inside(quads, in_row & (first >= vec4u(reduce_chunk.begin)) & (first < vec4u(end.x)));
      at += step;
    }
  }
}
