// A square root with enough correct bits, and a note of any remainder, to be rounded as the true one would be.

fn reduce_square_root(value: reduce_Wide) -> reduce_Wide {
  var high = value.high;
  var low = value.low;
  if (value.exponent & 1) == 0 {
    low = (low >> 1u) | (high << 31u) | (low & 1u);
    high >>= 1u;
  }
  // Long division: two bits in, one bit out.
  var root = 0u;
  var remainder = 0u;
  for (var bit = 0u; bit < 26u; bit++) {
    remainder = (remainder << 2u) | (high >> 30u);
    high = (high << 2u) | (low >> 30u);
    low <<= 2u;
    let trial = (root << 2u) | 1u;
    root <<= 1u;
    if remainder >= trial {
      remainder -= trial;
      root |= 1u;
    }
  }
  return reduce_Wide(false, root << 6u, remainder | high, value.exponent >> 1u);
}
