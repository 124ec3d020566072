// Feeds the accumulators with the values of the user's expression.

fn reduce_scan(first_slot: u32) {
  let end = min(first_slot + reduce_chunk.rounds * reduce_SIZE, reduce_chunk.slots);
  for (var slot = first_slot; slot < end; slot += reduce_SIZE) {
    reduce_evaluate(reduce_chunk.first_index + slot);
  }
}
