// c = a b for n by n matrices, in tiles of 16 by 16.

struct Params { n: u32 }

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> a: array<f32>;
@group(0) @binding(2) var<storage, read> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;
var<workgroup> tileA: array<f32, 256>;
var<workgroup> tileB: array<f32, 256>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
  let n = params.n;
  var sum = 0.0;
  for (var start = 0u; start < n; start += 16u) {
    tileA[16u * local.y + local.x] = a[n * id.y + start + local.x];
    tileB[16u * local.y + local.x] = b[n * (start + local.y) + id.x];
    workgroupBarrier();
    for (var k = 0u; k < 16u; k++) { sum += tileA[16u * local.y + k] * tileB[16u * k + local.x]; }
    workgroupBarrier();
  }
  c[n * id.y + id.x] = sum;
}
