// The inclusive prefix sums of each block of 256 values, by Hillis and Steele's method.

@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
var<workgroup> running: array<u32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  var sum = values[id.x];
  for (var reach = 1u; reach < 256u; reach <<= 1u) {
    running[lane] = sum;
    workgroupBarrier();
    if (lane >= reach) { sum += running[lane - reach]; }
    workgroupBarrier();
  }
  sums[id.x] = sum;
}
