// The f32 sums of one workgroup, in a fixed order. `naive` and `tree` differ only in how they join workgroups.

// Terms are folded a batch at a time, so that any number of them fits in workgroup memory.
const reduce_BATCH = min(reduce_TERMS, 2048u / reduce_SIZE);
const reduce_BRANCHES = reduce_SIZE / 16u;

var<private> reduce_sums: array<f32, reduce_TERMS>;
var<workgroup> reduce_leaves: array<f32, reduce_BATCH * reduce_SIZE>;
var<workgroup> reduce_branches: array<f32, reduce_BATCH * reduce_BRANCHES>;

fn reduce_add(term: u32, bits: u32) {
  reduce_sums[term] += bitcast<f32>(bits);
}

fn reduce_add_four(terms: vec4u, bits: vec4u) {
  reduce_add(terms.x, bits.x);
  reduce_add(terms.y, bits.y);
  reduce_add(terms.z, bits.z);
  reduce_add(terms.w, bits.w);
}

fn reduce_add_products(a: vec4u, b: vec4u) {
  reduce_sums[0] += dot(bitcast<vec4f>(a), bitcast<vec4f>(b));
}

// Adds up each of the first `rows` rows of leaves. Lane `i` gets the total of row `i`.
fn reduce_fold(lane: u32, rows: u32) -> f32 {
  workgroupBarrier();
  for (var branch = lane; branch < rows * reduce_BRANCHES; branch += reduce_SIZE) {
    let first = branch / reduce_BRANCHES * reduce_SIZE + branch % reduce_BRANCHES;
    var sum = 0.0f;
    for (var leaf = 0u; leaf < 16u; leaf++) {
      sum += reduce_leaves[first + leaf * reduce_BRANCHES];
    }
    reduce_branches[branch] = sum;
  }
  workgroupBarrier();
  var total = 0.0f;
  if lane < rows {
    for (var branch = 0u; branch < reduce_BRANCHES; branch++) {
      total += reduce_branches[lane * reduce_BRANCHES + branch];
    }
  }
  return total;
}

fn reduce_publish_sums(lane: u32, group: u32) {
  // Only this copy is indexed at run time, so the sums themselves can stay in registers.
  let sums = reduce_sums;
  for (var first = 0u; first < reduce_TERMS; first += reduce_BATCH) {
    let rows = min(reduce_BATCH, reduce_TERMS - first);
    for (var row = 0u; row < rows; row++) {
      reduce_leaves[row * reduce_SIZE + lane] = sums[first + row];
    }
    let total = reduce_fold(lane, rows);
    if lane < rows {
      reduce_deliver(first + lane, group, total);
    }
  }
}

fn reduce_store(term: u32, total: f32) {
  if reduce_ROOT {
    reduce_results[term] = bitcast<u32>(sqrt(total));
  } else {
    reduce_results[term] = bitcast<u32>(total);
  }
}
