// Feeds the accumulators with the values of the user's `term`.

fn reduce_term(index: u32) -> u32 {
  let value: f32 = term(reduce_chunk.begin + index);
  return bitcast<u32>(value);
}

fn reduce_scan(invocation: u32) {
  let step = reduce_chunk.invocations;
  var index = invocation;
  // Four at a time, so that their loads are in flight together.
  for (; index + 3u * step < reduce_chunk.width; index += 4u * step) {
    let bits = vec4u(
      reduce_term(index),
      reduce_term(index + step),
      reduce_term(index + 2u * step),
      reduce_term(index + 3u * step),
    );
    reduce_take(bits, bits);
  }
  for (; index < reduce_chunk.width; index += step) {
    let bits = reduce_term(index);
    reduce_take(vec4u(bits, vec3u()), vec4u(bits, vec3u(reduce_NEUTRAL)));
  }
}
