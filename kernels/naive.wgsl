// Joins workgroups as simulation codes do: each adds its f32 sum to the total whenever it happens to finish.

@group(0) @binding(102) var<storage, read_write> reduce_totals: array<atomic<u32>>;

fn reduce_deliver(term: u32, group: u32, sum: f32) {
  var seen = atomicLoad(&reduce_totals[term]);
  loop {
    let attempt = atomicCompareExchangeWeak(&reduce_totals[term], seen, bitcast<u32>(bitcast<f32>(seen) + sum));
    if attempt.exchanged {
      return;
    }
    seen = attempt.old_value;
  }
}

fn reduce_conclude_sum(lane: u32, term: u32) {
  if lane == 0u {
    reduce_store(term, bitcast<f32>(atomicLoad(&reduce_totals[term])));
    atomicStore(&reduce_totals[term], 0u);
  }
}
