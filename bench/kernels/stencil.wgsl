// One step of the heat equation, by a 7-point stencil on a cube of n cells along an edge.

struct Params { n: u32 }

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> before: array<f32>;
@group(0) @binding(2) var<storage, read_write> after: array<f32>;

@compute @workgroup_size(8, 8, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let n = params.n;
  let i = id.x + n * (id.y + n * id.z);
  if (id.x == 0u || id.y == 0u || id.z == 0u || id.x == n - 1u || id.y == n - 1u || id.z == n - 1u) {
    after[i] = before[i];
    return;
  }
  let neighbours = before[i - 1u] + before[i + 1u] + before[i - n] + before[i + n] + before[i - n * n] + before[i + n * n];
  after[i] = before[i] + 0.125 * (neighbours - 6.0 * before[i]);
}
