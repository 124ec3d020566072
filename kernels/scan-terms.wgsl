// Feeds the accumulators with the values of the user's `terms`.

fn reduce_scan(invocation: u32) {
  for (var index = invocation; index < reduce_chunk.width; index += reduce_chunk.invocations) {
    reduce_add_terms(reduce_chunk.begin + index);
  }
}
