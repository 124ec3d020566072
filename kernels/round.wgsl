// From the bits of an f32 to integers, and from a long integer back to the nearest f32. No float arithmetic is used.

const reduce_INFINITY = 0x7f800000u;

// Flags that override a sum. NaN counts as both infinities.
const reduce_ABOVE = 1i;
const reduce_BELOW = 2i;

fn reduce_flags_for(sign: i32, is_nan: bool) -> i32 {
  return select(select(reduce_ABOVE, reduce_BELOW, sign < 0), reduce_ABOVE | reduce_BELOW, is_nan);
}

// A finite value is sign * significand * 2^(shift - 149).
struct reduce_Parts {
  sign: i32,
  significand: u32,
  shift: u32,
  // The bits without the sign.
  magnitude: u32,
}

fn reduce_split(bits: u32) -> reduce_Parts {
  let magnitude = bits & 0x7fffffffu;
  let shift = max(magnitude >> 23u, 1u) - 1u;
  return reduce_Parts((i32(bits) >> 31u) | 1, magnitude - shift * 0x800000u, shift, magnitude);
}

// The highest word so far that is not zero, and what lies below it.
struct reduce_Leading {
  // That word, the two below it, and all the others joined by `|`.
  words: vec4u,
  count: u32,
}

// A two's complement integer that arrives lowest word first. Its sign comes last, so its negation is followed too.
struct reduce_Integer {
  recent: vec4u,
  recent_negated: vec4u,
  count: u32,
  leading: reduce_Leading,
  leading_negated: reduce_Leading,
}

fn reduce_append(integer: ptr<function, reduce_Integer>, word: u32) {
  let below = (*integer).recent;
  let below_negated = (*integer).recent_negated;
  let negated = ~word + u32(all(below == vec4u()));
  (*integer).recent = vec4u(word, below.xy, below.z | below.w);
  (*integer).recent_negated = vec4u(negated, below_negated.xy, below_negated.z | below_negated.w);
  (*integer).count++;
  if word != 0u {
    (*integer).leading = reduce_Leading((*integer).recent, (*integer).count);
  }
  if negated != 0u {
    (*integer).leading_negated = reduce_Leading((*integer).recent_negated, (*integer).count);
  }
}

// 64 bits whose highest is set, unless all are zero. The lowest is also set when any that were cut off is.
struct reduce_Wide {
  negative: bool,
  high: u32,
  low: u32,
  // Of the highest bit.
  exponent: i32,
}

fn reduce_normalize(integer: reduce_Integer, negative: bool, unit_exponent: i32) -> reduce_Wide {
  let words = select(integer.leading.words, integer.leading_negated.words, negative);
  let count = select(integer.leading.count, integer.leading_negated.count, negative);
  let zeros = countLeadingZeros(words.x) % 32u;
  // Shifting right in two steps allows a distance of 32.
  let top = (words.xy << vec2u(zeros)) | ((words.yz >> vec2u(1u)) >> vec2u(31u - zeros));
  let sticky = u32(((words.z << zeros) | words.w) != 0u);
  return reduce_Wide(negative, top.x, top.y | sticky, unit_exponent + i32(32u * count - zeros) - 1);
}

// To the nearest f32, ties to even.
fn reduce_round(value: reduce_Wide, flags: i32) -> u32 {
  if flags != 0 {
    return select(select(0x7fc00000u, 0xff800000u, flags == reduce_BELOW), reduce_INFINITY, flags == reduce_ABOVE);
  }
  let sign = u32(value.negative) << 31u;
  if value.high == 0u || value.exponent < -150 {
    return sign;
  }
  if value.exponent > 127 {
    return sign | reduce_INFINITY;
  }
  let exponent = max(value.exponent, -126);
  let cut = u32(7 + exponent - value.exponent);
  let halves = value.high >> cut;
  let inexact = u32((halves << cut) != value.high || value.low != 0u);
  let kept = halves >> 1u;
  // The significand's leading bit, and any carry out of it, raise the exponent field.
  return sign | ((u32(exponent + 126) << 23u) + kept + (halves & (kept | inexact) & 1u));
}
