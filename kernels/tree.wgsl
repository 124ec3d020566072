// Joins workgroups in a fixed order: each stores its f32 sum in a place of its own, and a later dispatch adds them.

// A row for each term, padded with zeros to a multiple of 4.
@group(0) @binding(102) var<storage, read_write> reduce_partials: array<f32>;

fn reduce_row_length() -> u32 {
  return arrayLength(&reduce_partials) / reduce_TERMS;
}

fn reduce_deliver(term: u32, group: u32, sum: f32) {
  reduce_partials[term * reduce_row_length() + group] = sum;
}

fn reduce_conclude_sum(lane: u32, term: u32) {
  let row_length = reduce_row_length();
  var sum = 0.0f;
  for (var at = term * row_length + lane * 4u; at < (term + 1u) * row_length; at += 4u * reduce_SIZE) {
    sum += (reduce_partials[at] + reduce_partials[at + 1u]) + (reduce_partials[at + 2u] + reduce_partials[at + 3u]);
  }
  reduce_leaves[lane] = sum;
  let total = reduce_fold(lane, 1u);
  if lane == 0u {
    reduce_store(term, total);
  }
}
