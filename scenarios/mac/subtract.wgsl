// Subtracts the inner cells' mean from every cell, ghost cells included.

@group(0) @binding(0) var<storage, read_write> a: array<f32>;
@group(0) @binding(1) var<uniform> mean: f32;

@compute @workgroup_size(WORKGROUP_SIZE)
fn subtractMean(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  for (var cell = id.x; cell < arrayLength(&a); cell += groups.x * WORKGROUP_SIZE) {
    a[cell] -= mean;
  }
}
