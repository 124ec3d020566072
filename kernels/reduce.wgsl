// The entry points of every reduction. src/reduce/shader.ts adds a source of values, the accumulators, and the
// constants and short functions that join them. Values travel as bits, because floats may lose subnormals and NaN.

// The part of the input that one dispatch covers.
struct reduce_Chunk {
  // Any beyond these only help to fold.
  invocations: u32,
  // How many workgroups the chunks before this one have.
  first_group: u32,
  // The first element within the first buffer's binding, or an expression's first index.
  begin: u32,
  // Elements in a row, or an expression's number of indices.
  width: u32,
  quads_per_row: u32,
  rows_per_plane: u32,
  // In elements, with a component for each buffer.
  start: vec2u,
  end: vec2u,
  row_pitch: vec2u,
  plane_pitch: vec2u,
  step: vec2u,
}

@group(0) @binding(100) var<storage, read_write> reduce_results: array<u32>;
@group(0) @binding(101) var<uniform> reduce_chunk: reduce_Chunk;

var<private> reduce_lane: u32;

fn reduce_tile(lane: u32, group: u32) {
  reduce_lane = lane;
  let invocation = group * reduce_SIZE + lane;
  if invocation < reduce_chunk.invocations {
    reduce_scan(invocation);
  }
  reduce_publish(lane, reduce_chunk.first_group + group);
}

@compute @workgroup_size(reduce_SIZE)
fn reduce_accumulate(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u) {
  reduce_tile(lane, group.x);
}

// One workgroup for each term. It leaves the accumulators ready for the next recording.
@compute @workgroup_size(reduce_SIZE)
fn reduce_finish(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u) {
  reduce_conclude(lane, group.x);
}

// Both steps at once, for one term of an input that fits one workgroup.
@compute @workgroup_size(reduce_SIZE)
fn reduce_whole(@builtin(local_invocation_index) lane: u32) {
  reduce_tile(lane, 0u);
  storageBarrier();
  workgroupBarrier();
  reduce_conclude(lane, 0u);
}
